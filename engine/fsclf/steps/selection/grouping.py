"""Groups of related features: the user's, or else clusters of correlated ones."""

from dataclasses import dataclass

import numpy as np

from fsclf.errors import DataError, listing
from fsclf.learning.algebra import principal_axes
from fsclf.learning.folds import sample
from fsclf.learning.preparation import encoded
from fsclf.learning.selection import Selection
from fsclf.learning.step import Context
from fsclf.runtime.files import PathLike
from fsclf.runtime.progress import log
from fsclf.tables.dataset import Dataset
from fsclf.tables.reading import read
from fsclf.tables.table import Table

UNGROUPED = "(ungrouped)"
MOST_ROWS = 100_000  # correlations of a longer table are those of a sample
CLUSTERING_ROUNDS = 5


@dataclass(frozen=True)
class Standardised:
    """Columns at mean 0 and length 1, so that their inner products are correlations. A category has a column."""

    Z: np.ndarray
    sources: np.ndarray  # the feature behind each column
    y: np.ndarray

    @classmethod
    def of(cls, data: Dataset, context: Context, outcome: Selection) -> "Standardised":
        """Features that turn out not to vary are dropped from the outcome."""
        data = sample(data, MOST_ROWS, context.seed)
        prepared = encoded(data, context.scale)
        Z = prepared.X - prepared.X.mean(axis=0)
        lengths = np.linalg.norm(Z, axis=0)
        usable = (lengths > 1e-9) & outcome.selected[prepared.sources]
        outcome.drop(np.setdiff1d(np.flatnonzero(outcome.selected), prepared.sources[usable]), "constant")
        return cls(Z[:, usable] / lengths[usable], prepared.sources[usable], data.y)

    def of_features(self, features: np.ndarray) -> "Standardised":
        columns = np.isin(self.sources, features)
        return Standardised(self.Z[:, columns], self.sources[columns], self.y)


def read_feature_groups(path: PathLike, table: Table, features: tuple[str, ...]) -> dict[str, str]:
    listed = read(path)
    names = [listed.require(name, "--feature-groups") for name in ("feature", "group")]
    groups: dict[str, str] = {}
    spellings: dict[str, str] = {}
    for feature, group in zip(*(cells.to_pylist() for cells in listed.text(names).values())):
        name, group = table.find(feature) or feature, spellings.setdefault(group.strip().casefold(), group.strip())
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
        outcome.note("group", slice(None), [context.feature_groups.get(n, UNGROUPED) for n in data.columns.names])
    elif len(columns.sources):
        features, first = np.unique(columns.sources, return_index=True)
        outcome.note("group", features, [f"cluster {number + 1}" for number in _clusters(columns.Z[:, first])])
        outcome.summary.append("no --feature-groups given, so features are clustered by correlation")
    groups: dict[str, list[int]] = {}
    for feature in np.flatnonzero(outcome.selected).tolist():
        groups.setdefault(outcome.details["group"][feature], []).append(feature)
    return {name: np.array(members) for name, members in groups.items()}


def summarise_groups(outcome: Selection, groups: dict[str, np.ndarray]) -> Selection:
    outcome.summary += [f"{name}: kept {outcome.selected[of].sum()} of {len(of)}" for name, of in groups.items()]
    return outcome


def _clusters(Z: np.ndarray) -> np.ndarray:
    """k-means on the size of correlations, from the most typical column and then those least like any so far."""
    starts = [int(np.abs(principal_axes(Z)[1][:, 0]).argmax())]
    likeness = np.zeros(Z.shape[1])
    for _ in range(round(Z.shape[1] ** 0.5) - 1):
        likeness = np.maximum(likeness, np.abs(Z[:, starts[-1]] @ Z))
        starts.append(int(likeness.round(9).argmin()))
    centres = Z[:, starts]
    for _ in range(CLUSTERING_ROUNDS):
        correlations = Z.T @ centres
        nearest = np.abs(correlations).round(9).argmax(axis=1)
        centres = Z @ (np.sign(correlations) * (nearest[:, None] == np.arange(len(starts))))
        centres /= np.maximum(np.linalg.norm(centres, axis=0), 1e-12)
    return np.unique(nearest, return_inverse=True)[1]
