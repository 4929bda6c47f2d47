"""`evaluate`: predictions to metrics with intervals, and comparisons of contenders."""

from dataclasses import replace
from itertools import groupby
from typing import Any

from fsclf.errors import UsageError, nearest
from fsclf.learning import metrics
from fsclf.tables.reading import Source, read
from fsclf.validation.evaluation import Evaluation, judge, passed_on_tests, sort_key, with_none_for_nan
from fsclf.validation.predictions import read_entries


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
            ranked = [(judge(entry, seed), entry) for entry in contenders]
            ranked.sort(key=lambda pair: sort_key(pair[0], metric))
            results += [result for result, _ in ranked]
            entries += [entry for _, entry in ranked]
            if len(contenders) > 1:
                from fsclf.validation.comparing import paired_tests

                tests += paired_tests(entries[-len(contenders) :])
        tests += passed_on_tests(table)
    if len({entry.recipe for entry in entries}) > 1:
        from fsclf.validation.comparing import tests_across

        tests += tests_across(results, metric)
    return Evaluation(with_none_for_nan(results), with_none_for_nan(tests), metric, entries)
