"""Breiman's random forest, of scikit-learn's trees.

The bootstrap is done here because `RandomForestClassifier` spends several times longer setting up a small tree than
growing it, and a stack grows thousands. For the same reason the trees regress the class indicators, which makes the
splits of the Gini index without checking the labels each time.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np

from fsclf.fitted.composite import Chain
from fsclf.fitted.trees import Trees, thresholds_for_doubles
from fsclf.learning.classifier import Classifier
from fsclf.learning.preparation import encoded
from fsclf.learning.step import Context, setting
from fsclf.runtime.chunks import slices
from fsclf.runtime.parallel import in_threads
from fsclf.tables.dataset import Dataset

ROWS_PER_RUN = 20_000  # small trees are grown several to a task


@dataclass(frozen=True)
class RandomForest(Classifier):
    """A random forest."""

    trees: int = setting(100, "how many trees", low=1, high=100_000)
    leaf: int = setting(1, "the fewest rows in a leaf", low=1)
    depth: int | None = setting(None, "the greatest depth", low=1)
    features: float | None = setting(None, "the share tried at a split; default: the square root", low=1e-6, high=1)
    cuts: str = setting("best", "random gives extremely randomised trees, each on all rows", choices=("best", "random"))

    holds_the_gil = True
    memorises = True
    takes_weights = True

    @property
    def smoothing(self) -> float:
        return 1 / self.trees

    def fit(self, data: Dataset, context: Context) -> Chain:
        prepared = encoded(data, context.scale if self.cuts == "random" else None)  # random cuts would chase outliers
        return Chain(prepared.transforms, as_fitted(self.grow(prepared.X, data.y, context.seed, data.weights)))

    def grow(self, X: np.ndarray, y: np.ndarray, seed: int, weights: np.ndarray | None = None) -> list[Any]:
        """scikit-learn's fitted trees."""
        from sklearn import config_context
        from sklearn.tree import DecisionTreeRegressor

        X, classes = np.asfortranarray(X, np.float32), y.max() + 1
        targets = np.eye(classes)[y, 1 if classes == 2 else 0 :]  # two classes need one column
        shape = {
            "splitter": self.cuts,
            "min_samples_leaf": self.leaf,
            "max_depth": self.depth,
            "max_features": self.features or "sqrt",
        }

        def grow_one(rng: np.random.RandomState) -> Any:
            row_weights = np.ones(len(y)) if weights is None else weights
            if self.cuts == "best":
                row_weights = row_weights * np.bincount(rng.randint(len(y), size=len(y)), minlength=len(y))
            return DecisionTreeRegressor(random_state=rng, **shape).fit(X, targets, row_weights, check_input=False)

        def grow_run(run: slice) -> list[Any]:
            rng = np.random.RandomState([seed, run.start])
            with config_context(assume_finite=True, skip_parameter_validation=True):
                return [grow_one(rng) for _ in range(self.trees)[run]]

        runs = in_threads(grow_run, slices(self.trees, len(y), ROWS_PER_RUN), X.size)
        return [tree for run in runs for tree in run]


def as_fitted(trees: list[Any]) -> Trees:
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
        thresholds_for_doubles(threshold[order]),
        (len(trees) + 2 * (np.cumsum(inner) - inner)).astype(np.int32),
        (2 * inner).astype(np.int32),
        weight[order],
        _shares(value[order]),
    )


def _shares(values: np.ndarray) -> np.ndarray:
    """Class shares from a tree's outputs, of which two classes need only one."""
    values = values.reshape(len(values), -1)
    return np.hstack([1 - values, values]) if values.shape[1] == 1 else values
