"""Many small sigmoid networks, trained at once. They start alike and differ only in the inputs that they may see."""

from typing import NamedTuple

import numpy as np

from fsclf.learning.likelihood import log_losses, sigmoid
from fsclf.runtime.chunks import in_chunks
from fsclf.tables.dataset import Dataset

LEARNING_RATE, BETA_1, BETA_2 = 0.05, 0.9, 0.999  # of Adam
WEIGHT_DECAY = 0.001


class Rows(NamedTuple):
    inputs: np.ndarray  # features by rows, and a last row of ones for the bias
    targets: np.ndarray  # outputs by rows; two classes need one output
    weights: np.ndarray  # with a sum of 1, of which each class has the same share

    @classmethod
    def of(cls, data: Dataset) -> "Rows":
        inputs = np.vstack([data.X.T, np.ones(len(data.y))])
        weights = data.balancing_weights
        parts = inputs, data.scored_classes.T, weights / weights.sum()
        return cls(*(np.ascontiguousarray(part, np.float32) for part in parts))


class Layers(NamedTuple):
    """The parameters of all the networks, or their gradients. The first axis of each is the network."""

    hidden: np.ndarray  # hidden units by inputs
    output: np.ndarray  # outputs by hidden units
    output_bias: np.ndarray


def held_out_losses(train: Rows, test: Rows, masks: np.ndarray, hidden: int, epochs: int, seed: int) -> np.ndarray:
    """The log loss on the test rows of one network for each row of `masks`, which flags the features that it sees."""

    def train_and_test(masks: np.ndarray) -> np.ndarray:
        _, log_odds = forward(_train(train, masks, hidden, epochs, seed), test.inputs)
        losses = log_losses(log_odds, test.targets)
        return (losses @ test.weights).sum(axis=1)

    return in_chunks(train_and_test, masks, hidden * len(train.weights)).astype(float)


def forward(layers: Layers, inputs: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The hidden activity and the log-odds. The sigmoid is tanh, which differs only in scale and is faster."""
    networks, units, _ = layers.hidden.shape
    activity = (layers.hidden.reshape(networks * units, -1) @ inputs).reshape(networks, units, -1)
    np.tanh(activity, out=activity)
    return activity, layers.output @ activity + layers.output_bias


def gradients(layers: Layers, rows: Rows) -> Layers:
    """Those of the weighted log loss, by backpropagation."""
    activity, log_odds = forward(layers, rows.inputs)
    residuals = (sigmoid(log_odds) - rows.targets) * rows.weights
    for_output = residuals @ activity.transpose(0, 2, 1)

    errors = np.subtract(1, np.square(activity, out=activity), out=activity)  # the derivative of tanh, in place
    errors *= np.einsum("noh,nor->nhr", layers.output, residuals)
    for_hidden = (errors.reshape(-1, errors.shape[2]) @ rows.inputs.T).reshape(layers.hidden.shape)
    return Layers(for_hidden, for_output, residuals.sum(axis=2, keepdims=True))


def _train(rows: Rows, masks: np.ndarray, hidden: int, epochs: int, seed: int) -> Layers:
    input_masks = np.column_stack([masks, np.ones(len(masks))]).astype(np.float32)[:, None]
    start = _random_layers(input_masks, hidden, len(rows.targets), seed)

    # Adam updates one flat array, and the layers are views of it.
    parameters = np.concatenate(start, axis=None, dtype=np.float32)
    parts = np.split(parameters, np.cumsum([layer.size for layer in start])[:-1])
    layers = Layers(*(part.reshape(layer.shape) for part, layer in zip(parts, start)))
    mean, mean_square = np.zeros_like(parameters), np.zeros_like(parameters)
    for epoch in range(1, epochs + 1):
        for_hidden, *for_outputs = gradients(layers, rows)
        gradient = np.concatenate([for_hidden * input_masks, *for_outputs], axis=None) + WEIGHT_DECAY * parameters
        mean += (1 - BETA_1) * (gradient - mean)
        mean_square += (1 - BETA_2) * (gradient * gradient - mean_square)
        rate = LEARNING_RATE * (1 - BETA_2**epoch) ** 0.5 / (1 - BETA_1**epoch)
        parameters -= rate * mean / (np.sqrt(mean_square) + 1e-8)
    return layers


def _random_layers(input_masks: np.ndarray, hidden: int, outputs: int, seed: int) -> Layers:
    """The same random start for every network, but with zeros for the inputs that it may not see."""
    rng, (networks, _, inputs) = np.random.default_rng(seed), input_masks.shape
    first = rng.normal(0, (inputs - 1 + hidden) ** -0.5, (hidden, inputs))
    second = rng.normal(0, 0.3, (outputs, hidden))
    return Layers(first * input_masks, np.tile(second, (networks, 1, 1)), np.zeros((networks, outputs, 1)))
