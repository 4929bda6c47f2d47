"""Groups of related features: the user's, or else clusters of correlated ones."""

from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from fsclf.errors import DataError, listing
from fsclf.learning.algebra import principal_axes
from fsclf.learning.folds import sample
from fsclf.learning.preparation import encoded, moments
from fsclf.learning.selection import Selection
from fsclf.learning.step import Context
from fsclf.runtime.chunks import in_chunks
from fsclf.runtime.files import PathLike
from fsclf.runtime.progress import log
from fsclf.tables.dataset import Dataset
from fsclf.tables.reading import read
from fsclf.tables.table import Table

UNGROUPED = "(ungrouped)"
MOST_ROWS = 100_000  # correlations of a longer table are those of a sample
CLUSTERING_ROUNDS = 5
DIGITS = 9  # correlations are rounded before they are compared, so that the order of summing never decides


@dataclass(frozen=True)
class Standardised:
    """Columns whose inner products are correlations. Each category of a categorical feature has a column.

    The columns have a mean of 0, each row is multiplied by the root of its weight, and each column has a length of 1.
    """

    Z: np.ndarray
    sources: np.ndarray  # the feature behind each column
    y: np.ndarray
    weights: np.ndarray

    @classmethod
    def of(cls, data: Dataset, context: Context, outcome: Selection) -> "Standardised":
        """Features that turn out not to vary are dropped from the outcome."""
        data = sample(data, MOST_ROWS, context.seed)
        prepared, weights = encoded(data, context.scale), data.row_weights
        means, variances = moments(prepared.X, weights)
        lengths = np.sqrt(variances * weights.sum())
        usable = (lengths > 1e-9) & outcome.selected[prepared.sources]
        outcome.drop(np.setdiff1d(np.flatnonzero(outcome.selected), prepared.sources[usable]), "constant")

        Z = prepared.X[:, usable]
        Z -= means[usable]
        Z *= np.sqrt(weights)[:, None]
        Z /= lengths[usable]
        return cls(Z, prepared.sources[usable], data.y, weights)

    @property
    def z_scores(self) -> np.ndarray:
        """The columns at a mean of 0 and a variance of 1, without the rows' factors."""
        return self.Z * np.sqrt(self.weights.sum() / self.weights)[:, None]

    def of_features(self, features: np.ndarray) -> "Standardised":
        columns = np.isin(self.sources, features)
        return replace(self, Z=self.Z[:, columns], sources=self.sources[columns])


def read_feature_groups(path: PathLike, table: Table, features: tuple[str, ...]) -> dict[str, str]:
    """The group of each feature, from a table with the columns `feature` and `group`."""
    listed = read(path)
    headings = [listed.require(name, "--feature-groups") for name in ("feature", "group")]
    listed_features, listed_groups = (cells.to_pylist() for cells in listed.text(headings).values())
    groups: dict[str, str] = {}
    first_spellings: dict[str, str] = {}
    for feature, spelling in zip(listed_features, listed_groups):
        name = table.find(feature) or feature
        group = first_spellings.setdefault(spelling.strip().casefold(), spelling.strip())
        if group and groups.setdefault(name, group) != group:
            raise DataError(f"{path}: {name!r} is in two groups, {groups[name]!r} and {group!r}; keep one")

    omitted = [name for name in features if name not in groups]
    if len(omitted) == len(features):
        raise DataError(f"{path} names none of the features of {table.name}")
    if omitted:
        log.warning(f"{path}: features in no group form the group {UNGROUPED}: {listing(omitted)}")
    if unknown := [name for name in groups if table.find(name) is None]:
        log.warning(f"{path}: names that are not in {table.name} are ignored: {listing(unknown)}")
    return groups


def group_features(data: Dataset, context: Context, columns: Standardised, outcome: Selection) -> dict[str, np.ndarray]:
    """The features still selected, by group. Each feature's group is noted in the outcome."""
    if context.feature_groups is not None:
        outcome.note("group", slice(None), [context.feature_groups.get(name, UNGROUPED) for name in data.columns.names])
    elif len(columns.sources):
        features, first_columns = np.unique(columns.sources, return_index=True)
        clusters = _clusters(columns.Z[:, first_columns])
        outcome.note("group", features, [f"cluster {number + 1}" for number in clusters])
        outcome.summary.append("no --feature-groups given, so features are clustered by correlation")
    groups: dict[str, list[int]] = {}
    for feature in np.flatnonzero(outcome.selected).tolist():
        groups.setdefault(outcome.details["group"][feature], []).append(feature)
    return {name: np.array(members) for name, members in groups.items()}


def summarise_groups(outcome: Selection, groups: dict[str, np.ndarray]) -> Selection:
    for name, members in groups.items():
        outcome.summary.append(f"{name}: kept {outcome.selected[members].sum()} of {len(members)}")
    return outcome


def typicality(Z: np.ndarray) -> np.ndarray:
    """The size of each column's loading on the first principal component."""
    return np.abs(principal_axes(Z)[1][:, 0])


def _clusters(Z: np.ndarray) -> np.ndarray:
    """The cluster of each of p columns, among about √p, by k-means on the size of their correlations."""
    centres = Z[:, _far_apart_columns(Z, round(Z.shape[1] ** 0.5))]
    for _ in range(CLUSTERING_ROUNDS):
        nearest = in_chunks(partial(_nearest_centres, centres), Z.T, centres.shape[1])
        for cluster in range(centres.shape[1]):
            members = Z[:, nearest == cluster]
            total = members @ np.sign(centres[:, cluster] @ members)  # a member that runs the other way is turned round
            centres[:, cluster] = total / max(np.linalg.norm(total), 1e-12)
    return np.unique(nearest, return_inverse=True)[1]


def _nearest_centres(centres: np.ndarray, columns: np.ndarray) -> np.ndarray:
    return np.abs(columns @ centres).round(DIGITS).argmax(axis=1)


def _far_apart_columns(Z: np.ndarray, count: int) -> list[int]:
    """The most typical column, and then each time the one that is least like any so far."""
    chosen = [int(typicality(Z).argmax())]
    likeness = np.zeros(Z.shape[1])
    while len(chosen) < count:
        likeness = np.maximum(likeness, np.abs(Z[:, chosen[-1]] @ Z))
        chosen.append(int(likeness.round(DIGITS).argmin()))
    return chosen
