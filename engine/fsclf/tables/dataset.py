"""A labelled table as arrays: what every step learns from."""

from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

SPECIAL_UNIT = -1e31  # no number that is read is this large, so its multiples are free to stand for special codes
FEW_CATEGORIES = 100  # a feature with more lists them from the commonest down, and pools the rare ones
POOLED = "(other)"  # the last category of such a feature, which also takes in those that training never saw


def special_value(position: int) -> float:
    """What stands in X for the special code at this position in its feature's list."""
    return SPECIAL_UNIT * (position + 1)


def is_special(X: np.ndarray) -> np.ndarray:
    """Which cells hold a special code, which is a value of its own and not a place on the feature's scale."""
    return X < SPECIAL_UNIT / 2


def is_number(X: np.ndarray) -> np.ndarray:
    """Which cells are neither blank nor a special code."""
    return X > SPECIAL_UNIT / 2


@dataclass(frozen=True)
class Columns:
    """Features by the user's names. A categorical one is stored as positions in its list of categories."""

    names: tuple[str, ...]
    categories: dict[str, tuple[str, ...]] = field(default_factory=dict)
    specials: dict[str, tuple[str, ...]] = field(default_factory=dict)  # the special codes of numeric features
    dates: dict[str, str] = field(default_factory=dict)  # the features that are days since 1970, with their date order
    dates_before: str | None = None  # if set, they are instead the days before the row's date in this column
    period_order: str = ""  # the date order of that column
    covariates: tuple[str, ...] = ()  # the features that every selection keeps

    @cached_property
    def levels(self) -> np.ndarray:
        """How many categories each feature has; 0 for a numeric one."""
        if not self.categories:
            return np.zeros(len(self.names), np.intp)
        return np.array([len(self.categories.get(name, ())) for name in self.names], dtype=np.intp)

    def only(self, kept: np.ndarray) -> "Columns":
        names = tuple(self.names[at] for at in kept)
        categories = {name: self.categories[name] for name in names if name in self.categories}
        specials = {name: self.specials[name] for name in names if name in self.specials}
        dates = {name: self.dates[name] for name in names if name in self.dates}
        dates_before = self.dates_before if dates else None
        covariates = tuple(name for name in self.covariates if name in names)
        return Columns(names, categories, specials, dates, dates_before, self.period_order, covariates)


@dataclass(frozen=True)
class Dataset:
    X: np.ndarray  # rows by features, NaN where missing
    y: np.ndarray  # positions in `classes`
    columns: Columns
    classes: tuple[str, ...]  # the positive one last
    groups: np.ndarray | None = None  # rows of one group never straddle a random split
    periods: np.ndarray | None = None  # places in time
    groups_continue: bool = False  # whether a group may train in one period and be tested in a later one
    gap: int = 0  # periods left out between those that train and those that are tested
    derived: bool = False  # features made by an earlier step, on a scale that later steps keep
    weights: np.ndarray | None = None  # a row of weight 2 counts as two rows
    batches: np.ndarray | None = None  # labels are shuffled only within these

    def rows(self, chosen: np.ndarray) -> "Dataset":
        return replace(
            self,
            X=self.X[chosen],
            y=self.y[chosen],
            groups=None if self.groups is None else self.groups[chosen],
            periods=None if self.periods is None else self.periods[chosen],
            weights=None if self.weights is None else self.weights[chosen],
            batches=None if self.batches is None else self.batches[chosen],
        )

    def only(self, kept: np.ndarray) -> "Dataset":
        return replace(self, X=self.X[:, kept], columns=self.columns.only(kept))

    def without(self, names: set[str]) -> "Dataset":
        if names.isdisjoint(self.columns.names):
            return self
        kept = np.flatnonzero([name not in names for name in self.columns.names])
        is_one_run = len(kept) and kept[-1] - kept[0] == len(kept) - 1  # then nothing need be copied
        X = self.X[:, kept[0] : kept[-1] + 1] if is_one_run else self.X.take(kept, axis=1)
        return replace(self, X=X, columns=self.columns.only(kept))

    def with_features(self, X: np.ndarray, prefix: str) -> "Dataset":
        """The same rows, described by derived numeric features."""
        names = tuple(f"{prefix}{at + 1}" for at in range(X.shape[1]))
        return replace(self, X=X, columns=Columns(names), derived=True)

    @property
    def class_counts(self) -> np.ndarray:
        return np.bincount(self.y, minlength=len(self.classes))

    @property
    def row_weights(self) -> np.ndarray:
        return np.ones(len(self.y)) if self.weights is None else self.weights

    @property
    def class_weights(self) -> np.ndarray:
        """The total weight of each class's rows."""
        return np.bincount(self.y, self.weights, minlength=len(self.classes))

    @property
    def priors(self) -> np.ndarray:
        return self.class_weights / self.class_weights.sum()

    @property
    def balancing_weights(self) -> np.ndarray:
        """Row weights of the same total, under which all classes weigh the same."""
        return self.row_weights / (len(self.classes) * self.priors[self.y])

    @property
    def indicators(self) -> np.ndarray:
        """A column per class, with 1 in the rows of that class."""
        return np.eye(len(self.classes))[self.y]

    @property
    def scored_classes(self) -> np.ndarray:
        """The indicators of the classes that need a score of their own. Of two classes, only the second does."""
        return self.indicators[:, 1:] if len(self.classes) == 2 else self.indicators
