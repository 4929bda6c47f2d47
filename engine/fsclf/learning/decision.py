"""The decision rule: predict the class of least expected cost. Costs never touch the probabilities."""

import os
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from fsclf.errors import DataError, UsageError, listing
from fsclf.runtime.progress import log
from fsclf.tables.cells.labels import match_classes
from fsclf.tables.cells.numbers import is_plain
from fsclf.tables.dataset import Dataset
from fsclf.tables.reading import read


@dataclass(frozen=True)
class Decision:
    costs: np.ndarray  # of calling a true row's class the column's class
    shift: np.ndarray  # from the classes' shares in training to their shares in the population
    shares: np.ndarray | None = None  # of the classes in the population, for another rule to use
    threshold: float | None = None  # if set, the last of two classes is chosen from this probability up

    @classmethod
    def of(cls, rule: str, data: Dataset, base_rate: float | None) -> "Decision":
        trained = np.maximum(data.class_weights, 0.5) / data.class_weights.sum()  # a fold may lack a class
        shares = trained
        if base_rate is not None:
            shares = np.append(trained[:-1] / trained[:-1].sum() * (1 - base_rate), base_rate)
        return cls(cost_matrix(rule, data.classes, shares), shares / trained, shares)

    def probabilities(self, learned: np.ndarray) -> np.ndarray:
        """The probabilities as they are printed: for the population, and to single precision."""
        if (self.shift != 1).any():
            learned = learned * self.shift
            learned /= learned.sum(axis=1, keepdims=True)
        return learned.astype(np.float32)

    def decide(self, probabilities: np.ndarray) -> np.ndarray:
        if self.threshold is not None:
            return (probabilities[:, -1] >= np.float32(self.threshold)).astype(np.intp)
        return (probabilities @ self.costs).argmin(axis=1)


def cost_matrix(rule: str, classes: Sequence[str], shares: np.ndarray) -> np.ndarray:
    errors = 1 - np.eye(len(classes))
    if rule.lower() == "equal":
        return errors
    if rule.lower() == "balanced":
        return errors * (shares.max() / shares)[:, None]
    if is_plain(rule) and 0 < float(rule) < np.inf:
        errors[-1] *= float(rule)
        return errors
    if not os.path.exists(rule):
        raise UsageError(f"a cost is balanced, equal, a positive number or a file with a matrix, not {rule!r}")
    return _read_matrix(rule, classes)


def _read_matrix(path: str, classes: Sequence[str]) -> np.ndarray:
    """A table with the predicted classes as its header, and the true classes down its first column."""
    table = read(path)
    block = table.whole()
    true = match_classes(block.cells(np.array([0])).to_pylist(), classes)
    predicted = match_classes(table.names[1:], classes)
    values = block.numbers(table.places(table.names[1:]), table.roles).values
    complete = sorted(true[true >= 0]) == sorted(predicted[predicted >= 0]) == list(range(len(classes)))
    if not complete or not np.isfinite(values).all():
        raise DataError(
            f"{path} needs a row (true class) and a column (predicted class) of costs for {listing(classes)}"
        )
    return values[np.ix_(np.argsort(true)[-len(classes) :], np.argsort(predicted)[-len(classes) :])]


def cost_for_recall(recall: float, positives: np.ndarray, weights: np.ndarray) -> float:
    """For `--min-recall`: the cost ratio at which new positives are expected to be caught at least this often.

    `positives` are the probabilities that positive rows got from models that had not seen them, and `weights`
    are the weights of those rows.
    """
    order = np.argsort(positives)
    missed_weight = np.cumsum(weights[order]) / weights.mean()  # in rows of average weight
    may_miss = np.searchsorted(missed_weight, (1 - recall) * (len(positives) + 1) + 1e-9, "right")
    if not may_miss:
        raise DataError(
            f"{len(positives)} held-out positive rows are too few to promise a recall of {recall:g}; ask for less"
        )
    threshold = float(positives[order[may_miss - 1]]) * (1 - 1e-6)
    if not threshold:
        raise DataError("too many positives get a probability of 0 to reach that recall; try svm or xgboost")
    ratio = (1 - threshold) / threshold
    log.info(f"a recall of {recall:g} needs a cost ratio of {ratio:.3g}")
    return ratio
