"""Many small sigmoid networks, trained at once. They start alike and differ only in the inputs that they may see."""

from typing import NamedTuple

import numpy as np

from fsclf.runtime.chunks import in_chunks

STEP, MOMENTUM, SMOOTHING, DECAY = 0.05, 0.9, 0.999, 0.001  # of Adam, and the ridge on all weights


class Rows(NamedTuple):
    inputs: np.ndarray  # features by rows, and a last row of ones for the bias
    targets: np.ndarray  # outputs by rows; two classes need one output
    weights: np.ndarray  # equal in sum for each class

    @classmethod
    def of(cls, X: np.ndarray, y: np.ndarray, classes: int) -> "Rows":
        weights = 1 / np.bincount(y)[y]
        targets = np.eye(classes)[1 if classes == 2 else 0 :, y]
        parts = np.vstack([X.T, np.ones(len(X))]), targets, weights / weights.sum()
        return cls(*(np.ascontiguousarray(part, np.float32) for part in parts))


def held_out_losses(learning: Rows, judging: Rows, seen: np.ndarray, hidden: int, epochs: int, seed: int) -> np.ndarray:
    """The log loss on `judging` of one network per row of `seen`, which flags the features that it is given."""

    def train_and_judge(flags: np.ndarray) -> np.ndarray:
        scores = _forward(_train(learning, flags, hidden, epochs, seed), judging.inputs)[1]
        return ((np.logaddexp(0, scores) - judging.targets * scores) @ judging.weights).sum(axis=1)

    return in_chunks(train_and_judge, seen, hidden * len(learning.weights)).astype(float)


def _train(rows: Rows, seen: np.ndarray, hidden: int, epochs: int, seed: int) -> list[np.ndarray]:
    rng, (networks, features), outputs = np.random.default_rng(seed), seen.shape, len(rows.targets)
    mask = np.column_stack([seen, np.ones(networks)]).astype(np.float32)[:, None]
    starts = rng.normal(0, (features + hidden) ** -0.5, (hidden, features + 1)), rng.normal(0, 0.3, (outputs, hidden))
    shaped = [np.tile(start, (networks, 1, 1)) for start in (*starts, np.zeros((outputs, 1)))]
    shaped[0] *= mask
    weights = np.concatenate(shaped, axis=None, dtype=np.float32)  # one array for Adam; the layers are views of it
    parts = np.split(weights, np.cumsum([layer.size for layer in shaped])[:-1])
    layers = [part.reshape(layer.shape) for part, layer in zip(parts, shaped)]
    mean, square = np.zeros_like(weights), np.zeros_like(weights)
    for epoch in range(1, epochs + 1):
        slope = np.concatenate(_slopes(layers, rows, mask), axis=None) + DECAY * weights
        mean += (1 - MOMENTUM) * (slope - mean)
        square += (1 - SMOOTHING) * (slope * slope - square)
        weights -= STEP * (1 - SMOOTHING**epoch) ** 0.5 / (1 - MOMENTUM**epoch) * mean / (np.sqrt(square) + 1e-8)
    return layers


def _forward(layers: list[np.ndarray], inputs: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Hidden activity and output scores. The sigmoid is written as tanh, which differs only in scale and is faster."""
    first, second, bias = layers
    activity = (first.reshape(-1, len(inputs)) @ inputs).reshape(len(first), -1, inputs.shape[1])
    np.tanh(activity, out=activity)
    return activity, second @ activity + bias


def _slopes(layers: list[np.ndarray], rows: Rows, mask: np.ndarray) -> tuple[np.ndarray, ...]:
    activity, scores = _forward(layers, rows.inputs)
    excess = (np.tanh(scores / 2) / 2 + 0.5 - rows.targets) * rows.weights
    for_second = excess @ activity.transpose(0, 2, 1)
    np.subtract(1, np.square(activity, out=activity), out=activity)
    activity *= np.einsum("noh,nor->nhr", layers[1], excess)
    for_first = (activity.reshape(-1, activity.shape[2]) @ rows.inputs.T).reshape(layers[0].shape)
    return for_first * mask, for_second, excess.sum(axis=2, keepdims=True)
