"""`--require`: limits that results must meet."""

import re
from collections.abc import Sequence
from typing import Any

from fsclf.errors import CheckFailed, UsageError, nearest
from fsclf.learning.metrics import LOWER_IS_BETTER


def check(results: list[dict[str, Any]], require: Sequence[str]) -> None:
    """Every result must meet every `metric=limit`: at least that, or for a loss at most. An undefined one does not."""
    known = [name for name, value in results[0].items() if value is None or isinstance(value, int | float)]
    failures = []
    for text in (part for given in require for part in given.split(",")):
        if not (found := re.fullmatch(r"\s*(\w+)\s*(=|>=|<=)\s*(-?\d*\.?\d+)\s*", text)):
            raise UsageError(f"--require takes a metric and a limit, as in roc_auc=0.8, not {text!r}")
        name, relation, limit = found[1].lower(), found[2], float(found[3])
        if name not in known:
            raise UsageError(f"unknown metric {name!r} in --require; {nearest(name, known)}")
        at_most = relation == "<=" or (relation == "=" and name in LOWER_IS_BETTER)
        for result in results:
            who = " ".join(str(result[key]) for key in ("dataset", "recipe", "direction") if result.get(key))
            if (value := result[name]) is None:
                failures.append(f"{name} is undefined ({who})")
            elif value > limit if at_most else value < limit:
                failures.append(f"{name} is {value:.4g}, {'above' if at_most else 'below'} {limit:g} ({who})")
    if failures:
        raise CheckFailed("; ".join(failures[:3]) + (f"; and {len(failures) - 3} more" if failures[3:] else ""))
