"""A labelled table as arrays: what every step learns from."""

from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np


@dataclass(frozen=True)
class Columns:
    """Features by the user's names. A categorical one is stored as positions in its list of categories."""

    names: tuple[str, ...]
    categories: dict[str, tuple[str, ...]] = field(default_factory=dict)

    @cached_property
    def levels(self) -> np.ndarray:
        """How many categories each feature has; 0 for a numeric one."""
        return np.array([len(self.categories.get(name, ())) for name in self.names], dtype=np.intp)

    def only(self, kept: np.ndarray) -> "Columns":
        names = tuple(self.names[at] for at in kept)
        return Columns(names, {name: self.categories[name] for name in names if name in self.categories})


@dataclass(frozen=True)
class Dataset:
    X: np.ndarray  # rows by features, NaN where missing
    y: np.ndarray  # positions in `classes`
    columns: Columns
    classes: tuple[str, ...]  # the positive one last
    groups: np.ndarray | None = None  # rows of one group never straddle a random split
    periods: np.ndarray | None = None  # places in time
    groups_continue: bool = False  # whether a group may train in one period and be tested in a later one
    derived: bool = False  # features made by an earlier step, on a scale that later steps keep

    def rows(self, chosen: np.ndarray) -> "Dataset":
        return replace(
            self,
            X=self.X[chosen],
            y=self.y[chosen],
            groups=None if self.groups is None else self.groups[chosen],
            periods=None if self.periods is None else self.periods[chosen],
        )

    def only(self, kept: np.ndarray) -> "Dataset":
        return replace(self, X=self.X[:, kept], columns=self.columns.only(kept))

    def with_features(self, X: np.ndarray, prefix: str) -> "Dataset":
        """The same rows, described by derived numeric features."""
        names = tuple(f"{prefix}{at + 1}" for at in range(X.shape[1]))
        return replace(self, X=X, columns=Columns(names), derived=True)

    @property
    def class_counts(self) -> np.ndarray:
        return np.bincount(self.y, minlength=len(self.classes))

    @property
    def priors(self) -> np.ndarray:
        return self.class_counts / len(self.y)

    @property
    def balancing_weights(self) -> np.ndarray:
        """Row weights, 1 on average, under which all classes weigh the same."""
        return 1 / (len(self.classes) * self.priors[self.y])

    @property
    def indicators(self) -> np.ndarray:
        """A column per class, with 1 in the rows of that class."""
        return np.eye(len(self.classes))[self.y]
