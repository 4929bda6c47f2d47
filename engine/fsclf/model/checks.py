"""Warnings for a table whose scores should not be taken at face value."""

from collections import Counter
from dataclasses import dataclass, field

import numpy as np

from fsclf.errors import listing
from fsclf.model.profile import Profile, digest
from fsclf.runtime.chunks import thinned
from fsclf.runtime.progress import log
from fsclf.tables.matching import Match

RANGE_CHECK_ROWS = 200  # of each block
RANGE_CHECK_LEAST = 30  # values


@dataclass
class Watch:
    """Notices, as the blocks go by, when scores should not be trusted."""

    profile: Profile
    match: Match
    rows: int = 0
    digest: int = 0
    values: int = 0
    unusual: int = 0
    new: Counter[str] = field(default_factory=Counter)

    def see(self, X: np.ndarray, new: Counter[str]) -> None:
        profile, numeric = self.profile, self.match.columns.levels == 0
        self.rows += len(X)
        self.new += new
        if self.rows <= profile.rows:
            self.digest += digest(X)
        some = thinned(X, RANGE_CHECK_ROWS)
        self.values += int((~np.isnan(some) & numeric).sum())
        self.unusual += int((((some < profile.usual[0]) | (some > profile.usual[1])) & numeric).sum())

    def warn(self) -> None:
        where, selected = self.match.table.name, self.match.table.roles.selected
        if (self.rows, self.digest) == (self.profile.rows, self.profile.digest):
            log.warning(f"{where} is the table that the model was trained on; for an honest score use `crossval`")
        elif selected:
            log.warning(f"{where} helped {selected} to choose the features, so scores on it are flattered")
        if self.values >= RANGE_CHECK_LEAST and self.unusual > self.values / 2:
            share = self.unusual / self.values
            log.warning(f"{where}: {share:.0%} of the values are outside the training range; are the units the same?")
        if self.new:
            counts = listing([f"{count:,} in {name!r}" for name, count in self.new.most_common()])
            log.warning(f"{where}: new categories are treated as missing: {counts}")
