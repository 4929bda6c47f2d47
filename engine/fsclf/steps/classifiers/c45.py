"""Quinlan's C4.5, as Weka's J48 runs it.

A branch per category, fractional rows for missing values, and error-based pruning with subtree raising.
`c45_splits` chooses the tests.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from statistics import NormalDist
from typing import NamedTuple

import numpy as np

from fsclf.fitted.composite import Chain
from fsclf.fitted.trees import Trees
from fsclf.learning.classifier import Classifier
from fsclf.learning.step import Context, setting
from fsclf.steps.classifiers.c45_splits import SMALL, Test, best_test
from fsclf.tables.dataset import Columns, Dataset

DEEPEST = 200
RARE = 0.1  # of the commonest class
LEAST_CLASS_WEIGHT = 30  # in rows, so that one tiny class does not starve the others
PURE_LEAF_DOUBT = 0.01
LEEWAY = 0.1  # a simpler tree wins unless it is expected to make this many more errors


@dataclass(frozen=True)
class C45(Classifier):
    """A C4.5 decision tree, which `inspect` prints."""

    confidence: float = setting(0.25, "lower prunes more", low=1e-9, high=0.5)
    leaf: int = setting(2, "the fewest rows in two branches of a split", low=1)
    prune: bool = setting(True, "prune the grown tree")

    holds_the_gil = True
    skips_blanks = True
    takes_weights = True

    @property
    def takes_raw_features(self) -> bool:  # type: ignore[override]
        """Uncalibrated, it is Weka's tree, which has no flags for blanks."""
        return not self.calibrate

    @property
    def smoothing(self) -> float:
        return PURE_LEAF_DOUBT

    def fit(self, data: Dataset, context: Context) -> Chain:
        if self.calibrate and data.priors.min() < RARE * data.priors.max():
            data = _with_equal_classes(data)
        grower, everyone = _Grower(data, self), _Rows(np.arange(len(data.y)), data.row_weights)
        root = grower.grow(everyone, DEEPEST)
        root.collapse()
        if self.prune:
            grower.prune(root, everyone)
        return Chain((), _as_fitted(root), notes={"tree": list(_lines(root, data.columns, data.classes))})


def _with_equal_classes(data: Dataset) -> Dataset:
    """Pruning counts errors, so it would remove every branch that finds a rare class. Calibration undoes this."""
    each = max(data.class_weights.min(), LEAST_CLASS_WEIGHT)
    class_factors = np.minimum(each / data.class_weights, 1)
    return replace(data, weights=data.row_weights * class_factors[data.y])


class _Rows(NamedTuple):
    at: np.ndarray
    weights: np.ndarray


@dataclass
class _Node:
    counts: np.ndarray
    test: Test | None = None
    children: list["_Node"] = field(default_factory=list)

    @property
    def errors(self) -> float:
        return float(self.counts.sum() - self.counts.max())

    def leaves(self) -> list["_Node"]:
        return [leaf for child in self.children for leaf in child.leaves()] or [self]

    def collapse(self) -> None:
        """Undo the splits that do not lower the training error."""
        if sum(leaf.errors for leaf in self.leaves()) >= self.errors - 1e-3:
            self.test, self.children = None, []
        for child in self.children:
            child.collapse()


@dataclass(frozen=True)
class _Grower:
    data: Dataset
    settings: C45
    ordered: dict[int, np.ndarray] = field(default_factory=dict)  # the values of each feature that has been tested

    def grow(self, rows: _Rows, depth: int) -> _Node:
        data, node = self.data, _Node(self.count(rows))
        if node.counts.sum() < 2 * self.settings.leaf - SMALL or node.errors < SMALL or not depth:
            return node
        mass = rows.weights * (data.y[rows.at] == np.arange(len(data.classes))[:, None])
        if test := best_test(data.X[rows.at], mass, data.columns.levels, self.settings.leaf, data.class_weights.sum()):
            node.test = test if np.isnan(test.threshold) else self.on_a_value(test)
            node.children = [self.grow(part, depth - 1) for part in self.divide(node, rows)]
        return node

    def on_a_value(self, test: Test) -> Test:
        """The same test, with its threshold lowered to a value that occurs in the table."""
        if test.feature not in self.ordered:
            self.ordered[test.feature] = np.sort(self.data.X[:, test.feature])
        values = self.ordered[test.feature]
        return Test(test.feature, values[np.searchsorted(values, test.threshold, "right") - 1])

    def prune(self, node: _Node, rows: _Rows) -> float:
        """Prune from the leaves up, and return the errors to expect of what is left."""
        node.counts = self.count(rows)
        as_leaf = self.expected_errors(node.counts)
        if not node.children:
            return as_leaf
        as_is = sum(self.prune(child, part) for child, part in zip(node.children, self.divide(node, rows)))
        largest = max(reversed(node.children), key=lambda child: round(child.counts.sum(), 6))
        if_raised = self.errors_below(largest, rows)
        if as_leaf <= min(as_is, if_raised) + LEEWAY + SMALL:
            node.test, node.children = None, []
            return as_leaf
        if if_raised <= as_is + LEEWAY + SMALL:
            node.test, node.children = largest.test, largest.children
            return self.prune(node, rows)
        return as_is

    def errors_below(self, node: _Node, rows: _Rows) -> float:
        """The errors to expect of a subtree if these rows were its own."""
        if not node.children:
            return self.expected_errors(self.count(rows))
        return sum(self.errors_below(child, part) for child, part in zip(node.children, self.divide(node, rows)))

    def divide(self, node: _Node, rows: _Rows) -> list[_Rows]:
        """The rows of each branch. One that lacks the value goes down all of them, in proportion to their sizes."""
        assert node.test is not None
        feature, threshold = node.test
        values, count = self.data.X[rows.at, feature], self.data.columns.levels[feature] or 2
        unknown, branch = np.isnan(values), values if np.isnan(threshold) else values > threshold
        if not unknown.any():
            return [_Rows(rows.at[taken], rows.weights[taken]) for taken in branch == np.arange(count)[:, None]]
        sizes = np.bincount(branch[~unknown].astype(int), rows.weights[~unknown], count)
        shares = sizes / sizes.sum() if sizes.any() else np.full(count, 1 / count)
        parts = [rows.weights * np.where(unknown, share, branch == at) for at, share in enumerate(shares)]
        return [_Rows(rows.at[weights > 0], weights[weights > 0]) for weights in parts]

    def count(self, rows: _Rows) -> np.ndarray:
        return np.bincount(self.data.y[rows.at], rows.weights, len(self.data.classes))

    def expected_errors(self, counts: np.ndarray) -> float:
        size = float(counts.sum())
        return _upper_limit(size, size - float(counts.max()), self.settings.confidence) if size > SMALL else 0


def _upper_limit(size: float, errors: float, confidence: float) -> float:
    """The upper confidence limit of a leaf's errors."""
    if errors < 1:
        if_pure = size * (1 - confidence ** (1 / size))
        return if_pure + errors * (_upper_limit(size, 1, confidence) - if_pure)
    if errors + 0.5 >= size:
        return max(size, errors)
    z, rate = NormalDist().inv_cdf(1 - confidence), (errors + 0.5) / size
    margin = z * (rate * (1 - rate) / size + z * z / (4 * size * size)) ** 0.5
    return size * (rate + z * z / (2 * size) + margin) / (1 + z * z / size)


def _as_fitted(root: _Node) -> Trees:
    """The nodes level by level. A branch that no row reached has the class shares of its parent."""
    nodes, shares = [root], [root.counts / root.counts.sum()]
    for node, inherited in zip(nodes, shares):  # both lists grow as they are read
        nodes += node.children
        shares += [child.counts / child.counts.sum() if child.counts.any() else inherited for child in node.children]
    feature, threshold = zip(*(node.test or (-1, np.nan) for node in nodes))
    branches = np.array([len(node.children) for node in nodes], np.int32)
    first_child = (1 + np.cumsum(branches) - branches).astype(np.int32)
    weight = np.array([node.counts.sum() for node in nodes])
    return Trees(1, np.array(feature, np.int32), np.array(threshold), first_child, branches, weight, np.array(shares))


def _lines(node: _Node, columns: Columns, classes: tuple[str, ...]) -> Iterator[str]:
    """The tree as Weka prints it: each leaf with its majority class, its rows and its errors."""

    def verdict(leaf: _Node) -> str:
        majority = (leaf.counts if leaf.counts.any() else node.counts).argmax()
        errors = f"/{round(leaf.errors, 2)}" if leaf.errors > SMALL else ""
        return f": {classes[majority]} ({round(float(leaf.counts.sum()), 2)}{errors})"

    if node.test is None:
        yield verdict(node)
        return
    name, threshold = columns.names[node.test.feature], node.test.threshold
    conditions = [f"= {category}" for category in columns.categories.get(name, ())]
    for child, condition in zip(node.children, conditions or [f"<= {threshold:.10g}", f"> {threshold:.10g}"]):
        yield f"{name} {condition}{'' if child.children else verdict(child)}"
        if child.children:
            yield from (f"|   {line}" for line in _lines(child, columns, classes))
