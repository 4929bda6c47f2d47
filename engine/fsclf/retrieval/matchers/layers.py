"""What a matcher has learnt, as arrays that NumPy runs. Each layer takes the features of one photo or text."""

import re
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from fsclf.retrieval.encoders.encoding import unit

MAX_WORDS = 64
TEMPERATURE = 0.07  # training divides cosines by this to make them log odds
NEIGHBOURS, LONELY = 10, 0.25  # a vector no nearer than this to its neighbours is not discounted


def words_of(text: str) -> list[str]:
    return re.findall(r"[^\W_]+", text.casefold())


@dataclass(frozen=True)
class Dense:
    """An affine map of the last axis. On a feature map, that is a 1 x 1 convolution."""

    weight: np.ndarray
    bias: np.ndarray

    @classmethod
    def centring(cls, mean: np.ndarray, weight: np.ndarray) -> "Dense":
        return cls(weight.astype(np.float32), (-mean @ weight).astype(np.float32))

    def __call__(self, x: np.ndarray) -> np.ndarray:
        return x @ self.weight + self.bias


@dataclass(frozen=True)
class Vocabulary:
    words: tuple[str, ...]

    @cached_property
    def _numbers(self) -> dict[str, int]:
        return {word: number for number, word in enumerate(self.words, 1)}

    def numbers(self, text: str) -> list[int]:
        """The known words, counted from 1. A text with none is the single word 0."""
        return [self._numbers[word] for word in words_of(text) if word in self._numbers][:MAX_WORDS] or [0]


@dataclass(frozen=True)
class Reader:
    """A text to a row for each word: its vector, and beside that an LSTM's state."""

    vocabulary: Vocabulary
    vectors: np.ndarray
    from_word: Dense
    from_state: Dense

    def __call__(self, text: str) -> np.ndarray:
        words = self.vectors[self.vocabulary.numbers(text)]
        state = cell = np.zeros(len(self.from_state.weight), np.float32)
        states = []
        for word in self.from_word(words):
            gates = (word + self.from_state(state)).reshape(4, -1)
            input_gate, forget_gate, _, output_gate = (1 + np.tanh(gates / 2)) / 2  # the logistic function
            cell = forget_gate * cell + input_gate * np.tanh(gates[2])
            state = output_gate * np.tanh(cell)
            states.append(state)
        return np.hstack([words, states])


@dataclass(frozen=True)
class View:
    """One side of the autoencoder, up to the joint layer, and the label head on top of that.

    Its answer joins three parts, so that a cosine is a weighted sum of their agreements: the joint layer, the
    predicted labels, and its own input.
    """

    convolution: Dense
    dense: tuple[Dense, ...]
    joint: Dense
    label_head: tuple[Dense, ...]
    label_weight: float = 0.0
    given_weight: float = 0.0  # of the input; model files know it by this name

    def __call__(self, features: np.ndarray) -> np.ndarray:
        return self.blended(*self.parts(features))

    def parts(self, features: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        positions = np.atleast_2d(features)
        x = pooled = np.maximum(self.convolution(positions), 0).mean(axis=0)
        for layer in self.dense:
            x = np.maximum(layer(x), 0)
        inputs = positions.mean(axis=0)
        joint = self.joint(np.concatenate([x, pooled, inputs]))
        labels = np.empty(0, np.float32)
        if self.label_head:
            logits = self.label_head[1](np.maximum(self.label_head[0](joint), 0))
            labels = np.exp(logits - logits.max())
        return unit(joint), unit(labels), unit(inputs)

    def blended(self, joint: np.ndarray, labels: np.ndarray, inputs: np.ndarray) -> np.ndarray:
        weighted = ((joint, 1.0), (labels, self.label_weight), (inputs, self.given_weight))
        return unit(np.concatenate([part * weight**0.5 for part, weight in weighted if weight], axis=-1))


@dataclass(frozen=True)
class Discount:
    """Scores down a hub: a bland photo or caption that is near to many, and so crowds out the right answer.

    As in cross-domain similarity local scaling, nearness is the mean cosine to the nearest training `others`. The
    vector shrinks with it, and makes up its length on an axis of its own `side`, which the other side never uses.
    """

    others: np.ndarray
    side: int

    @cached_property
    def _others(self) -> np.ndarray:
        return self.others.astype(np.float32).T

    def __call__(self, x: np.ndarray) -> np.ndarray:
        nearness = np.sort(x @ self._others)[..., -NEIGHBOURS:].mean(axis=-1, keepdims=True)
        kept = LONELY / np.maximum(nearness, LONELY)
        return np.concatenate([x * np.sqrt(kept), np.sqrt(1 - kept) * np.eye(2, dtype=np.float32)[self.side]], axis=-1)
