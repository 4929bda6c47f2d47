"""The table of metrics, and scoring a run by them."""

from collections.abc import Iterator

import numpy as np

from fsclf.errors import UsageError, nearest
from fsclf.validation.metrics import confusion, losses, ranking
from fsclf.validation.metrics.estimate import Estimate
from fsclf.validation.run import Run

METRICS = (
    *("accuracy", "balanced_accuracy", "precision", "recall", "specificity", "f1", "mcc"),
    *("roc_auc", "pr_auc", "gini", "ks"),
    *("brier", "mae", "mse", "log_loss"),
)
LOWER_IS_BETTER = ("brier", "mae", "mse", "log_loss")


def require_metric(name: str) -> None:
    if name not in METRICS:
        raise UsageError(f"unknown --metric {name!r}; {nearest(name, METRICS)}")


def estimates(run: Run) -> Iterator[tuple[str, Estimate]]:
    """Every metric that is defined for a run of labelled rows. They come one by one, as each holds an array."""
    for family in (confusion, losses, ranking):
        yield from family.estimates(run)


def point_scores(run: Run) -> dict[str, float]:
    """Every metric, with NaN where it is undefined."""
    return dict.fromkeys(METRICS, np.nan) | {name: estimate.value for name, estimate in estimates(run)}
