"""An evaluation: the metrics of each contender on each data set, and the tests between them."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from fsclf.learning import metrics
from fsclf.tables.table import Table
from fsclf.tables.writing import Sheet
from fsclf.validation import requirements
from fsclf.validation.predictions import Entry
from fsclf.validation.scoring import Run, intervals, point_scores


@dataclass(frozen=True)
class Evaluation:
    results: list[dict[str, Any]]  # one per data set and contender, the best first; None where a figure is undefined
    tests: list[dict[str, Any]]
    metric: str
    entries: list[Entry]  # the predictions behind each result

    def check(self, *require: str) -> None:
        """Fail unless every result meets every limit, such as `roc_auc=0.8`."""
        requirements.check(self.results, require)

    @property
    def table(self) -> Sheet:
        """The results as a flat table."""
        names = ("dataset", "recipe", "positive", "n", *metrics.METRICS)
        columns = {name: [result[name] for result in self.results] for name in names}
        for name in metrics.METRICS:
            ends = [result["intervals"][name] or (None, None) for result in self.results]
            columns[f"{name}_low"], columns[f"{name}_high"] = map(list, zip(*ends))
        return Sheet(columns, report=True)


def judge(entry: Entry, seed: int) -> dict[str, Any]:
    run, counts = entry.run, entry.run.confusion
    scores, each = point_scores(run), metrics.against_the_rest(counts[None])
    found = intervals(run, scores, seed)
    binary = len(run.classes) == 2
    return {
        "dataset": entry.dataset,
        "recipe": entry.recipe,
        "positive": run.classes[-1] if binary else None,
        "n": _rows(run),
        "repeats": run.repeats,
        **{name: scores[name] for name in metrics.METRICS},
        "observed_rate": float(np.mean(run.actual == 1)) if binary else None,
        "mean_probability": float(run.probabilities[:, 1].mean()) if binary else None,
        "intervals": {name: found.get(name) for name in metrics.METRICS},
        "confusion": {name: dict(zip(run.classes, row)) for name, row in zip(run.classes, counts.astype(int).tolist())},
        "per_class": {
            name: {"n": int(counts[at].sum()) // run.repeats}
            | {key: float(values[0, at]) for key, values in each.items()}
            for at, name in enumerate(run.classes)
        },
        "periods": {period: {"n": _rows(part), **point_scores(part)} for period, part in entry.periods.items()},
        "notes": _notes(run, counts),
    }


def _notes(run: Run, counts: np.ndarray) -> list[str]:
    """Why figures are undefined."""
    occurs, called = counts.sum(axis=1) > 0, counts.sum(axis=0) > 0
    notes = []
    if occurs.sum() == 1:
        notes.append(f"every row is {run.classes[occurs.argmax()]}, so figures that compare classes are undefined")
    if called.sum() == 1:
        notes.append(f"every prediction is {run.classes[called.argmax()]}, so mcc is undefined")
    if not run.has_probabilities:
        notes.append("there are no p_ columns, so figures that need probabilities are undefined")
    return notes


def _rows(run: Run) -> int:
    return int(np.count_nonzero(np.bincount(run.row)))


def sort_key(result: dict[str, Any], metric: str) -> float:
    score = result[metric]
    return math.inf if math.isnan(score) else score if metric in metrics.LOWER_IS_BETTER else -score


def passed_on_tests(table: Table) -> list[dict[str, Any]]:
    tests = []
    for said in table.roles.permutation:
        try:
            metric, score, count, p, recipe = said.split(" ", 4)
            figures = {"statistic": float(score), "permutations": int(count), "p": float(p)}
        except ValueError:
            raise table.damaged_roles() from None
        tests.append({"test": "permutation", "dataset": table.name, "metric": metric, "recipes": [recipe], **figures})
    return tests


def with_none_for_nan(value: Any) -> Any:
    """With None in place of NaN, which JSON lacks."""
    if isinstance(value, dict):
        return {key: with_none_for_nan(item) for key, item in value.items()}
    if isinstance(value, list):
        return [with_none_for_nan(item) for item in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value
