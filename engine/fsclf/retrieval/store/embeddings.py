"""Embedding files: vectors in a `.npz`, from an index or from another tool."""

import hashlib
import zipfile
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from fsclf.errors import DataError
from fsclf.retrieval.encoders.encoding import CAPTION, IMAGE, unit
from fsclf.retrieval.inputs import photos
from fsclf.retrieval.inputs.paths import canonical
from fsclf.retrieval.store.items import Item
from fsclf.runtime.files import PathLike

MAX_BYTES = 16 << 30
MAX_DIMENSIONS = 16_384


@dataclass(frozen=True)
class Embeddings:
    name: str
    encoder: str
    weights: str
    vectors: np.ndarray
    items: list[Item]

    def __iter__(self) -> Iterator[tuple[Item, np.ndarray]]:
        for item, vector in zip(self.items, self.vectors):
            vector = unit(vector / np.abs(vector).max()).astype(np.float32)  # dividing first avoids overflow
            digest = hashlib.sha256(item.kind.encode() + vector.tobytes()).digest()[:16]
            yield item._replace(digest=digest), vector


def read(path: PathLike) -> Embeddings:
    arrays = _arrays(path)
    if absent := [key for key in ("vectors", "items", "encoder") if key not in arrays]:
        raise DataError(f"{path} has no array {absent[0]!r}; an embedding file holds vectors, items and encoder")
    vectors = _checked_vectors(arrays["vectors"], path)

    def texts(key: str, count: int = len(vectors), default: str = "") -> list[str]:
        if key not in arrays:
            return [default] * count
        found = _strings(arrays[key], errors="strict" if key == "labels" else "surrogateescape")
        if not found or len(found) != count:
            raise DataError(f"{path}: {key} must hold {count:,} text value{'s' * (count > 1)}")
        return found

    items, namesakes = [], Counter[tuple[str, str, str]]()
    for kind, name, pair, label in zip(texts("kinds", default=IMAGE), texts("items"), texts("pairs"), texts("labels")):
        if kind not in (IMAGE, CAPTION):
            raise DataError(f"{path}: kinds may be {IMAGE} or {CAPTION}, not {kind[:60]!r}")
        full_name = canonical(name) if kind == IMAGE and _is_path(name) else name
        key = kind, full_name, pair and canonical(pair)
        if namesakes[key] and kind == IMAGE:
            raise DataError(f"{path}: two images are called {name[:60]!r}; give each its own name")
        items.append(Item(*key, copy=namesakes[key], label=label))
        namesakes[key] += 1
    [encoder], [weights] = texts("encoder", 1), texts("weights", 1)
    return Embeddings(str(path), encoder, weights, vectors, items)


def _checked_vectors(vectors: np.ndarray, path: PathLike) -> np.ndarray:
    if vectors.ndim != 2 or vectors.dtype.kind not in "fiu" or not vectors.size or vectors.shape[1] > MAX_DIMENSIONS:
        raise DataError(
            f"{path}: vectors must be a matrix of numbers, with a row per item and at most {MAX_DIMENSIONS:,} columns"
        )
    if vectors.dtype.kind != "f" or vectors.itemsize <= 2:
        vectors = vectors.astype(np.float32)
    peaks = np.maximum(vectors.max(axis=1), -vectors.min(axis=1))
    if len(unusable := np.flatnonzero(~np.isfinite(peaks) | (peaks == 0))):
        raise DataError(f"{path}: vector {unusable[0] + 1:,} is all zeros, or has a value that is not finite")
    return vectors


def _strings(array: np.ndarray, errors: str) -> list[str] | None:
    """The array's values, if they are text that UTF-8 can hold with this handling of `errors`."""
    if array.dtype.kind not in "USiu" or not array.itemsize:
        return None
    try:
        if array.dtype.kind == "U":  # NumPy would make strings of numbers that are no characters
            array.astype(array.dtype.newbyteorder("<")).tobytes().decode("utf-32-le", "surrogatepass")
        found = [text.decode() if isinstance(text, bytes) else str(text) for text in array.ravel().tolist()]
        return None if b"\0" in "".join(found).encode(errors=errors) else found
    except UnicodeError:
        return None


def _is_path(name: str) -> bool:
    return name.startswith(("/", "./", "../")) or (photos.is_photo_name(name) and "://" not in name)


def _arrays(path: PathLike) -> dict[str, np.ndarray]:
    with open(path, "rb") as file:
        try:
            with zipfile.ZipFile(file) as archive:
                if sum(member.file_size for member in archive.infolist()) > MAX_BYTES:
                    raise DataError(f"{path} unpacks to over {MAX_BYTES >> 30} GB; split it into several files")
                return {
                    name.removesuffix(".npy"): np.lib.format.read_array(archive.open(name), allow_pickle=False)
                    for name in archive.namelist()
                }
        except DataError:
            raise
        except Exception as error:  # zipfile, zlib and NumPy share no narrower one
            raise DataError(f"{path} is not a .npz file of plain numbers and text, or is damaged") from error
