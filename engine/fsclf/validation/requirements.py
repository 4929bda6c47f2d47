"""`--require`: limits that results must meet."""

import re
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from fsclf.errors import CheckFailed, UsageError, nearest
from fsclf.validation.metrics.scoring import LOWER_IS_BETTER

MOST_SHOWN = 3


class Requirement(NamedTuple):
    metric: str
    limit: float
    is_upper: bool


def check(results: Sequence[Mapping[str, Any]], require: Sequence[str]) -> None:
    """Every result must meet every `metric=limit`: at least that, or for a loss at most. An undefined one does not."""
    known = [name for name, value in results[0].items() if value is None or isinstance(value, int | float)]
    failures = []
    for metric, limit, is_upper in (_parse(text, known) for texts in require for text in texts.split(",")):
        for result in results:
            whose = " ".join(str(result[key]) for key in ("dataset", "recipe", "direction") if result.get(key))
            value = result.get(metric)
            if value is None:
                failures.append(f"{metric} is undefined ({whose})")
            elif value > limit if is_upper else value < limit:
                failures.append(f"{metric} is {value:.4g}, {'above' if is_upper else 'below'} {limit:g} ({whose})")
    if len(failures) > MOST_SHOWN:
        failures[MOST_SHOWN:] = [f"and {len(failures) - MOST_SHOWN} more"]
    if failures:
        raise CheckFailed("; ".join(failures))


def _parse(text: str, known: list[str]) -> Requirement:
    found = re.fullmatch(r"\s*(\w+)\s*(=|>=|<=)\s*(-?\d*\.?\d+)\s*", text)
    if not found:
        raise UsageError(f"--require takes a metric and a limit, as in roc_auc=0.8, not {text!r}")
    metric, relation = found[1].lower(), found[2]
    if metric not in known:
        raise UsageError(f"unknown metric {metric!r} in --require; {nearest(metric, known)}")
    return Requirement(metric, float(found[3]), relation == "<=" or (relation == "=" and metric in LOWER_IS_BETTER))
