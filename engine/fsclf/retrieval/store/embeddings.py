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
            vector = unit(vector / np.abs(vector).max()).astype(np.float32)
            yield item._replace(digest=hashlib.sha256(item.kind.encode() + vector.tobytes()).digest()[:16]), vector


def read(path: PathLike) -> Embeddings:
    arrays = _arrays(path)
    if absent := [key for key in ("vectors", "items", "encoder") if key not in arrays]:
        raise DataError(f"{path} has no array {absent[0]!r}; an embedding file holds vectors, items and encoder")
    vectors = arrays["vectors"]
    if vectors.ndim != 2 or vectors.dtype.kind not in "fiu" or not vectors.size or vectors.shape[1] > MAX_DIMENSIONS:
        raise DataError(
            f"{path}: vectors must be a matrix of numbers, with a row per item and at most {MAX_DIMENSIONS:,} columns"
        )
    vectors = vectors if vectors.dtype.kind == "f" and vectors.itemsize > 2 else vectors.astype(np.float32)
    peaks = np.maximum(vectors.max(axis=1), -vectors.min(axis=1))
    if len(unusable := np.flatnonzero(~np.isfinite(peaks) | (peaks == 0))):
        raise DataError(f"{path}: vector {unusable[0] + 1:,} is all zeros, or has a value that is not finite")

    def texts(key: str, count: int, default: str = "") -> list[str]:
        if key not in arrays:
            return [default] * count
        if (found := _strings(arrays[key], "strict" if key == "labels" else "surrogateescape")) and len(found) == count:
            return found
        raise DataError(f"{path}: {key} must hold {count:,} text value{'s' * (count > 1)}")

    count, seen, items = len(vectors), Counter[tuple[str, ...]](), []
    columns = (texts("kinds", count, IMAGE), *(texts(key, count) for key in ("items", "pairs", "labels")))
    for kind, name, pair, label in zip(*columns):
        if kind not in (IMAGE, CAPTION):
            raise DataError(f"{path}: kinds may be {IMAGE} or {CAPTION}, not {kind[:60]!r}")
        key = (
            kind,
            canonical(name) if kind == IMAGE and _is_path(name) else name,
            pair and canonical(pair),
        )
        if seen[key] and kind == IMAGE:
            raise DataError(f"{path}: two images are called {name[:60]!r}; give each its own name")
        items.append(Item(*key, seen[key], label=label))
        seen[key] += 1
    return Embeddings(str(path), texts("encoder", 1)[0], texts("weights", 1)[0], vectors, items)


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
