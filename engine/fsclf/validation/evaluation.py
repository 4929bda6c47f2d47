"""`evaluate`: predictions to metrics with intervals, and comparisons of contenders."""

import math
from dataclasses import dataclass, replace
from itertools import groupby
from typing import Any

import numpy as np

from fsclf import metrics
from fsclf.errors import UsageError, nearest
from fsclf.tables import Source, Table, read
from fsclf.tables.writing import Sheet
from fsclf.validation import requirements
from fsclf.validation.predictions import Entry, read_entries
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


def evaluate(
    *predictions: Source, metric: str = "balanced_accuracy", by: str | None = None, seed: int = 0, **reading: Any
) -> Evaluation:
    """Judge predictions. Each source is a data set, or one per value of the column `by`; each recipe is a contender."""
    if metric not in metrics.METRICS:
        raise UsageError(f"unknown --metric {metric!r}; {nearest(metric, metrics.METRICS)}")
    reading.setdefault("decimal", ".")  # only counters and probabilities are read as numbers, and they need no mark
    tables = [read(source, **reading) for source in predictions]
    if len({table.name for table in tables}) < len(tables):
        tables = [replace(table, name=f"{table.name} {number}") for number, table in enumerate(tables, 1)]
    entries, results, tests = [], [], []
    for table in tables:
        for dataset, group in groupby(read_entries(table, by), lambda entry: entry.dataset):
            name = f"{table.name}, {dataset}" if by and len(tables) > 1 else dataset
            contenders = [replace(entry, dataset=name) for entry in group]
            ranked = [(_result(entry, seed), entry) for entry in contenders]
            ranked.sort(key=lambda pair: _rank(pair[0], metric))
            results += [result for result, _ in ranked]
            entries += [entry for _, entry in ranked]
            if len(contenders) > 1:
                from fsclf.validation.comparing import paired_tests

                tests += paired_tests(entries[-len(contenders) :])
        tests += _permutation_tests(table)
    if len({entry.recipe for entry in entries}) > 1:
        from fsclf.validation.comparing import tests_across

        tests += tests_across(results, metric)
    return Evaluation(_defined(results), _defined(tests), metric, entries)


def _result(entry: Entry, seed: int) -> dict[str, Any]:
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


def _rank(result: dict[str, Any], metric: str) -> float:
    score = result[metric]
    return math.inf if math.isnan(score) else score if metric in metrics.LOWER_IS_BETTER else -score


def _permutation_tests(table: Table) -> list[dict[str, Any]]:
    tests = []
    for said in table.roles.permutation:
        try:
            metric, score, count, p, recipe = said.split(" ", 4)
            figures = {"statistic": float(score), "permutations": int(count), "p": float(p)}
        except ValueError:
            raise table.damaged_roles() from None
        tests.append({"test": "permutation", "dataset": table.name, "metric": metric, "recipes": [recipe], **figures})
    return tests


def _defined(value: Any) -> Any:
    """With None in place of NaN, which JSON lacks."""
    if isinstance(value, dict):
        return {key: _defined(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_defined(item) for item in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value
