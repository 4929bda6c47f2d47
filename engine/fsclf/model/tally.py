"""Counts of what the rows being scored hold. Those of blocks add up, so a table of any length takes the same memory."""

from collections import Counter
from dataclasses import dataclass

import numpy as np

from fsclf.model.extent import outside
from fsclf.model.fingerprints import GOLDEN, digest, row_hashes, scrambled
from fsclf.model.profile import Profile, measurements
from fsclf.tables.dataset import Columns

MOST_SAMPLED, FEWEST_SAMPLED, SAMPLED_CELLS = 400, 30, 500_000


@dataclass(frozen=True)
class Tally:
    rows: int
    digest: int
    matches: int  # rows that have the fingerprint of a training row
    blank: np.ndarray  # this and the next four count cells, for each feature
    new_categories: np.ndarray
    below: np.ndarray  # the training range
    above: np.ndarray
    far: np.ndarray  # past the far limits
    sample: np.ndarray  # the measurements of some of the rows
    tickets: np.ndarray  # a number as good as random for each row of the sample, which holds those with the smallest

    @classmethod
    def of(cls, X: np.ndarray, lines: np.ndarray, new: Counter[str], columns: Columns, profile: Profile) -> "Tally":
        """Of a block's features, their lines in the file, and the count of new categories in each feature."""
        hashes = row_hashes(X)
        matches = profile.fingerprints.count(hashes) if profile.fingerprints else 0
        new_categories = np.zeros(X.shape[1], int)
        for name, count in new.items():
            new_categories[columns.names.index(name)] = count
        blank = _per_column(np.isnan(X)) - new_categories

        numbers = measurements(X, columns)
        below = above = far = np.zeros(X.shape[1], int)
        if extent := profile.extent:
            below, above = _per_column(numbers < extent.ends[0]), _per_column(numbers > extent.ends[1])
            if below.any() or above.any():
                far = _per_column(outside(numbers, extent.far_limits))
        sample, tickets = _draw(numbers, scrambled(lines.astype(np.uint64) * GOLDEN))
        return cls(len(X), digest(hashes), matches, blank, new_categories, below, above, far, sample, tickets)

    def __add__(self, other: "Tally") -> "Tally":
        sample, tickets = _draw(np.vstack([self.sample, other.sample]), np.append(self.tickets, other.tickets))
        return Tally(
            self.rows + other.rows,
            self.digest + other.digest,
            self.matches + other.matches,
            self.blank + other.blank,
            self.new_categories + other.new_categories,
            self.below + other.below,
            self.above + other.above,
            self.far + other.far,
            sample,
            tickets,
        )


def _draw(rows: np.ndarray, tickets: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The rows with the smallest tickets, and their tickets."""
    most = min(MOST_SAMPLED, max(FEWEST_SAMPLED, SAMPLED_CELLS // rows.shape[1]))
    if len(rows) <= most:
        return rows, tickets
    drawn = np.argpartition(tickets, most)[:most]
    return rows[drawn], tickets[drawn]


def _per_column(marked: np.ndarray) -> np.ndarray:
    """The count of marked cells in each column. Where few are marked, this is much faster than a sum."""
    return np.bincount(np.flatnonzero(marked) % marked.shape[1], minlength=marked.shape[1])
