"""A trained matcher: a frozen encoder's name, and the layers that were learnt on top of it."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from fsclf.errors import DataError
from fsclf.retrieval.encoders.encoding import unit
from fsclf.retrieval.encoders.pretrained import Pretrained
from fsclf.retrieval.inputs.pictures import Picture
from fsclf.retrieval.matchers.layers import TEMPERATURE, Reader
from fsclf.runtime import storage
from fsclf.runtime.files import PathLike

Layers: TypeAlias = tuple[Callable[[Any], np.ndarray], ...]


class Sides(NamedTuple):
    image: Layers
    text: Layers


@dataclass(frozen=True)
class Matcher(storage.Storable):
    recipe: str
    seed: int
    versions: dict[str, str]
    encoder: str
    weights: str
    fast: bool
    image_layers: Layers
    text_layers: Layers
    trained_on: np.ndarray  # the first eight bytes of each training photo's digest
    training: dict[str, Any]  # the data's name, digest and counts
    validation: dict[str, dict[str, float]]  # by recipe, then by measure

    @property
    def reader(self) -> Reader | None:
        """What reads its texts, if the frozen encoder does not."""
        return first if isinstance(first := self.text_layers[0], Reader) else None

    def on(self, pretrained: Pretrained) -> "TrainedEncoder":
        return TrainedEncoder(self, pretrained)

    def count_seen(self, digests: Iterable[bytes]) -> int:
        return int(np.isin(short_digests(digests), self.trained_on).sum())

    def describe(self) -> dict[str, Any]:
        keys = ("recipe", "seed", "encoder", "weights", "fast", "training", "validation", "versions")
        return {"kind": "matcher", "format": storage.FORMAT} | {key: getattr(self, key) for key in keys}


@dataclass(frozen=True)
class TrainedEncoder:
    matcher: Matcher
    pretrained: Pretrained

    @property
    def batch(self) -> int:
        return self.pretrained.batch

    @property
    def side(self) -> int:
        return self.pretrained.side

    @property
    def logit_scale(self) -> float:
        return 1 / TEMPERATURE

    def pixels(self, picture: Picture) -> np.ndarray:
        return self.pretrained.pixels(picture)

    def images(self, pixels: Sequence[np.ndarray]) -> np.ndarray:
        return through(self.matcher.image_layers, map(as_input, self.pretrained.images(pixels)))

    def texts(self, texts: Sequence[str]) -> np.ndarray:
        return through(self.matcher.text_layers, texts if self.matcher.reader else unit(self.pretrained.texts(texts)))

    def understands(self, text: str) -> bool:
        reader = self.matcher.reader
        return any(reader.vocabulary.numbers(text)) if reader else self.pretrained.understands(text)


def as_input(features: np.ndarray) -> np.ndarray:
    """SigLIP's vector at length one; a ResNet's map as a matrix with a row for each position."""
    return unit(features) if features.ndim == 1 else features.reshape(len(features), -1).T


def through(layers: Layers, inputs: Iterable[Any]) -> np.ndarray:
    """A unit vector for each input, from passing it through the layers in turn."""
    vectors = []
    for value in inputs:
        for layer in layers:
            value = layer(value)
        vectors.append(value)
    return unit(np.array(vectors))


def short_digests(digests: Iterable[bytes]) -> np.ndarray:
    return np.frombuffer(b"".join(digest[:8] for digest in digests), "<u8")


def as_matcher(model: Any | PathLike) -> Matcher:
    loaded = model if isinstance(model, storage.Storable) else storage.load(model)
    if not isinstance(loaded, Matcher):
        raise DataError("this model classifies tables; --model takes one made by `fsclf train cae` or `siglip+cae`")
    return loaded
