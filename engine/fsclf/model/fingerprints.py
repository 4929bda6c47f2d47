"""Hashes of rows, by which a model knows its training rows again without holding them."""

import zlib
from dataclasses import dataclass
from functools import cache

import numpy as np

from fsclf.runtime.chunks import in_chunks

MOST_KEPT = 4096  # hashes; the smallest are kept, so that they are a random sample of the rows
GOLDEN, SCRAMBLER = np.uint64(0x9E3779B97F4A7C15), np.uint64(0xBF58476D1CE4E5B9)
LEAST_SURPRISE = 9  # the negative logarithm of the chance that so many rows only happen to equal training rows


@dataclass(frozen=True)
class Fingerprints:
    hashes: np.ndarray  # sorted and distinct
    coverage: float  # the share of the distinct training rows that have their hash here
    coincidence: float  # at most this share of new rows are expected to have one of these hashes

    @classmethod
    def of(cls, hashes: np.ndarray) -> "Fingerprints":
        distinct, counts = np.unique(hashes, return_counts=True)
        kept, counts = distinct[:MOST_KEPT], counts[:MOST_KEPT]
        # A new row equals some training row about as often as a training row equals another (Good and Turing).
        repeated = counts[counts > 1].sum()
        coincidence = (repeated + 4 * np.sqrt(repeated) + 4) / len(hashes)
        return cls(kept, len(kept) / len(distinct), float(coincidence))

    def count(self, hashes: np.ndarray) -> int:
        """How many of these hashes are known."""
        ordered = np.sort(hashes)
        return int((np.searchsorted(ordered, self.hashes, "right") - np.searchsorted(ordered, self.hashes)).sum())

    def training_rows(self, matches: int, rows: int) -> int:
        """How many of so many rows were trained on, given the count of known hashes. 0 if chance explains the count."""
        expected = self.coincidence * rows
        if matches <= expected or matches * np.log(matches / expected) - matches + expected < LEAST_SURPRISE:
            return 0
        return min(rows, round(matches / self.coverage))


def row_hashes(X: np.ndarray) -> np.ndarray:
    """64 bits for each row, from its values to single precision."""
    keys = _column_keys(X.shape[1])

    def hash_rows(rows: np.ndarray) -> np.ndarray:
        values = rows.astype(np.float32) + np.float32(0)  # adding zero turns -0 into 0
        values[np.isnan(values)] = np.inf
        return scrambled(np.einsum("ij,j->i", values.view(np.uint32).astype(np.uint64), keys))

    return in_chunks(hash_rows, X, X.shape[1])


def digest(hashes: np.ndarray) -> int:
    """A sum of rows' hashes, so that the digests of blocks add up, in any order, to that of the table."""
    return int((hashes >> np.uint64(32)).sum())


def scrambled(numbers: np.ndarray) -> np.ndarray:
    """Unsigned 64-bit numbers, each turned into another whose size is as good as random."""
    return (numbers ^ (numbers >> np.uint64(29))) * SCRAMBLER


@cache
def _column_keys(count: int) -> np.ndarray:
    checksums = np.array([zlib.crc32(b"%d" % column) for column in range(count)], np.uint64)
    return checksums * GOLDEN | np.uint64(1)
