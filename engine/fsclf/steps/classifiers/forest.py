"""Breiman's random forest, of scikit-learn's trees.

The bootstrap is done here because `RandomForestClassifier` spends several times longer setting up a small tree than
growing it, and a stack grows thousands. For the same reason the trees regress the class indicators, which makes the
splits of the Gini index without checking the labels each time.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np

from fsclf.fitted.composite import Chain
from fsclf.fitted.trees import Trees
from fsclf.learning.metrics import ratio
from fsclf.learning.preparation import encoded
from fsclf.learning.step import Classifier, Context, setting
from fsclf.runtime.chunks import slices, thinned
from fsclf.runtime.parallel import in_threads
from fsclf.tables.dataset import Dataset

HELD_OUT_ROWS = 2_000


@dataclass(frozen=True)
class RandomForest(Classifier):
    """A random forest."""

    trees: int = setting(100, "how many trees", low=1, high=100_000)
    leaf: int = setting(1, "the fewest rows in a leaf", low=1)
    depth: int | None = setting(None, "the greatest depth", low=1)
    features: float | None = setting(None, "the share tried at a split; default: the square root", low=1e-6, high=1)

    holds_the_gil = True

    def fit(self, data: Dataset, context: Context) -> Chain:
        prepared = encoded(data, None)
        trees, out_of_bag = self.grow(prepared.X, data.y, context.seed)
        return Chain(prepared.transforms, as_form(trees), held_out=out_of_bag)

    def grow(self, X: np.ndarray, y: np.ndarray, seed: int) -> tuple[list[Any], np.ndarray]:
        """The fitted trees, and the probabilities of some rows by the trees that did not draw them."""
        from sklearn import config_context
        from sklearn.tree import DecisionTreeRegressor

        X, some = np.asfortranarray(X, np.float32), thinned(np.arange(len(y)), HELD_OUT_ROWS)
        watched, targets = np.ascontiguousarray(X[some]), np.eye(y.max() + 1)[y, 1 if y.max() == 1 else 0 :]
        shape = {"min_samples_leaf": self.leaf, "max_depth": self.depth, "max_features": self.features or "sqrt"}

        def grow_run(run: slice) -> list[tuple[Any, np.ndarray]]:
            rng, grown = np.random.RandomState([seed, run.start]), []
            with config_context(assume_finite=True, skip_parameter_validation=True):
                for _ in range(self.trees)[run]:
                    drawn = np.bincount(rng.randint(len(y), size=len(y)), minlength=len(y)).astype(float)
                    tree = DecisionTreeRegressor(random_state=rng, **shape).fit(X, targets, drawn, check_input=False)
                    grown.append((tree, _shares(tree.tree_.predict(watched)) * (drawn[some, None] == 0)))
            return grown

        runs = in_threads(grow_run, slices(self.trees, len(y), 20_000), X.size)
        trees, votes = zip(*(pair for run in runs for pair in run))
        total = np.sum(votes, axis=0)
        shares = ratio(total, total.sum(axis=1, keepdims=True))
        return list(trees), shares[~np.isnan(shares[:, 0])]


def as_form(trees: list[Any]) -> Trees:
    """scikit-learn's fitted trees as one `Trees`."""
    parts = [tree.tree_ for tree in trees]
    sizes = np.array([part.node_count for part in parts])
    roots = np.cumsum(sizes) - sizes
    left, right, feature, threshold, weight, value = (
        np.concatenate([getattr(part, name) for part in parts])
        for name in ("children_left", "children_right", "feature", "threshold", "weighted_n_node_samples", "value")
    )
    children = np.column_stack([left, right]) + np.repeat(roots, sizes)[:, None]
    levels = [roots]
    while len(levels[-1]):
        levels.append(children[levels[-1][left[levels[-1]] >= 0]].ravel())
    order = np.concatenate(levels)
    inner = left[order] >= 0
    return Trees(
        len(trees),
        np.where(inner, feature[order], -1).astype(np.int32),
        _for_doubles(threshold[order]),
        (len(trees) + 2 * (np.cumsum(inner) - inner)).astype(np.int32),
        (2 * inner).astype(np.int32),
        weight[order],
        _shares(value[order]),
    )


def _shares(values: np.ndarray) -> np.ndarray:
    """Class shares from a tree's outputs, of which two classes need only one."""
    values = values.reshape(len(values), -1)
    return np.hstack([1 - values, values]) if values.shape[1] == 1 else values


def _for_doubles(thresholds: np.ndarray) -> np.ndarray:
    """Thresholds that part doubles as the given ones part the same values rounded to single precision."""
    nearest = thresholds.astype(np.float32)
    below = np.where(nearest > thresholds, np.nextafter(nearest, -np.inf), nearest)
    halfway = (below.astype(float) + np.nextafter(below, np.inf)) / 2
    return np.where(halfway.astype(np.float32) == below, halfway, np.nextafter(halfway, -np.inf))
