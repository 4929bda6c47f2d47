"""The variance of a figure where rows come in clusters, such as a row's repeats, a patient's samples or a year."""

import numpy as np

from fsclf.validation.run import Run, renumbered


class Clusters:
    """Clusters are independent of each other, so their influences are summed before they are squared.

    A figure is drawn towards the clusters that it was computed from, and most of all where a class has few of them.
    So a cluster's influence is enlarged by its share of each class (Bell and McCaffrey 2002). For single rows that
    just removes the bias, and gives DeLong's variance of the ROC AUC. Groups and periods are often few, and get the
    larger correction of the jackknife, which leaves each out in turn. Like Obuchowski's, it counts groups and not rows.
    """

    def __init__(self, run: Run, cluster: np.ndarray | None = None, by_class: bool = True) -> None:
        """Without a `cluster` for each prediction, each row is one."""
        actual, weights, repeat = run.actual * by_class, run.weights, run.repeat
        power = 0.5 if cluster is None else 1
        cluster = renumbered(run.row if cluster is None else cluster)
        self.count = int(cluster.max()) + 1
        self._repeats = run.repeats
        # A draw is a cluster in one repeat.
        self._draw = cluster if run.repeats == 1 else renumbered(cluster * (repeat.max() + 1) + repeat)
        self._draws_are_rows = self._draw.max() + 1 == len(cluster)
        cell: np.ndarray | slice = slice(None)  # a cell is the rows of one class in one cluster
        self._cell_cluster, self._cell_class, cell_weight = cluster, actual, weights
        if self.count < len(cluster):
            classes = actual.max() + 1
            codes, cell = np.unique(cluster * classes + actual, return_inverse=True)
            self._cell_cluster, self._cell_class = np.divmod(codes, classes)
            cell_weight = np.bincount(cell, weights)
        self._share = cell_weight / np.bincount(self._cell_class, cell_weight)[self._cell_class]
        self._enlargement = (1 / np.where(self._share < 1, 1 - self._share, 1) ** power)[cell]
        self.count_by_class = np.bincount(self._cell_class)
        # The variance of a class's mean, if each cluster's is 1. Its inverse is Kish's effective number of clusters.
        self._class_variance = np.bincount(self._cell_class, np.square(self._share))

    def variance(self, influence: np.ndarray) -> float:
        """That of a single repeat. Further ones steady a figure, but they are the same rows again."""
        enlarged = influence * self._enlargement
        sums = enlarged if self._draws_are_rows else np.bincount(self._draw, enlarged)
        return self._repeats * float(np.einsum("i,i", sums, sums))

    def degrees_of_freedom(self, classes: np.ndarray | None = None) -> float:
        """Satterthwaite's, for a figure that depends on these classes. The class with the fewest clusters rules."""
        counted = self.count_by_class > 1
        if classes is not None:
            counted &= classes[: len(counted)]
        if not counted.any():
            return max(self.count - 1, 1)
        variances = self._class_variance[counted]
        freedom = variances.sum() ** 2 / (np.square(variances) / np.maximum(1 / variances - 1, 1)).sum()
        if len(self._share) > self.count:  # a cluster that holds several classes counts once
            shares = np.bincount(self._cell_cluster, self._share * counted[self._cell_class])
            freedom = min(freedom, shares.sum() ** 2 / np.square(shares).sum() - 1)
        return max(float(freedom), 1)
