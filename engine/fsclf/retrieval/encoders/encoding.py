"""Running an encoder over many photos or texts on all cores, without encoding anything twice."""

import hashlib
from collections.abc import Callable, Container, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Protocol

import numpy as np

from fsclf.errors import DataError
from fsclf.retrieval.inputs import photos, pictures
from fsclf.runtime.parallel import in_threads
from fsclf.runtime.progress import track

IMAGE, CAPTION = "image", "caption"


class Encoder(Protocol):
    """Puts photos and texts in one space. `Pretrained` is one, and a trained `Matcher` gives another."""

    @property
    def batch(self) -> int: ...
    @property
    def side(self) -> int: ...
    @property
    def logit_scale(self) -> float: ...
    def pixels(self, picture: pictures.Picture) -> np.ndarray: ...
    def images(self, pixels: Sequence[np.ndarray]) -> np.ndarray: ...
    def texts(self, texts: Sequence[str]) -> np.ndarray: ...
    def understands(self, text: str) -> bool: ...


@dataclass
class Encoded:
    """What became of one input. It has no `vector` if its digest was known, or if there is a `fault`."""

    digest: bytes = b""
    vector: np.ndarray | None = None
    details: pictures.Details | None = None
    fault: str = ""


def unit(vectors: np.ndarray) -> np.ndarray:
    """At length one along the last axis, so that a product is a cosine."""
    return vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-12)


def text_digest(text: str) -> bytes:
    return hashlib.sha256(b"caption " + text.encode(errors="surrogatepass")).digest()[:16]


def encode_photos(encoder: Encoder, paths: Sequence[str], known: Container[bytes] = ()) -> Iterable[Encoded]:
    """Each thread decodes and then encodes, so one photo is decoded while another is encoded."""

    def prepare(path: str) -> tuple[Encoded, np.ndarray | None]:
        try:
            digest = photos.digest(path)
        except OSError as error:
            return Encoded(fault=error.strerror or str(error)), None
        if digest in known:
            return Encoded(digest), None
        try:
            picture = pictures.decode(path, encoder.side)
        except pictures.Unreadable as error:
            return Encoded(digest, fault=str(error)), None
        return Encoded(digest, details=picture.details()), encoder.pixels(picture)

    def encode(batch: Sequence[str]) -> list[Encoded]:
        prepared = [prepare(path) for path in batch]
        if fresh := [(result, pixels) for result, pixels in prepared if pixels is not None]:
            for (result, _), vector in zip(fresh, encoder.images([pixels for _, pixels in fresh])):
                result.vector = vector
        return [result for result, _ in prepared]

    return _in_batches(encode, paths, encoder, "photos")


def encode_texts(encoder: Encoder, texts: Sequence[str], known: Container[bytes] = ()) -> Iterable[Encoded]:
    def encode(texts: Sequence[str]) -> list[Encoded]:
        fresh = [text for text in texts if text_digest(text) not in known]
        vectors = dict(zip(fresh, encoder.texts(fresh) if fresh else ()))
        return [Encoded(text_digest(text), vectors.get(text)) for text in texts]

    return _in_batches(encode, texts, encoder, "captions")


def _in_batches(
    encode: Callable[[Sequence[str]], list[Encoded]], inputs: Sequence[str], encoder: Encoder, noun: str
) -> Iterable[Encoded]:
    if len(inputs) <= 1:
        return encode(inputs)
    batches = (inputs[start : start + encoder.batch] for start in range(0, len(inputs), encoder.batch))
    return track(chain.from_iterable(in_threads(encode, batches)), f"encoding {noun}", len(inputs))


def insist(results: Iterable[Encoded], inputs: Iterable[str]) -> Iterator[Encoded]:
    """Pass the results on, for work in which a photo cannot be left out."""
    for result, name in zip(results, inputs):
        if result.fault:
            raise DataError(f"{name}: {result.fault}")
        yield result
