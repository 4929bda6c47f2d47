"""`evaluate`: predictions to metrics with intervals, and comparisons of contenders."""

import math
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any, Unpack

from fsclf.commands.keywords import OneOrMore, ReadingOptions
from fsclf.errors import DataError, UsageError, listing
from fsclf.reports.evaluation import Evaluation
from fsclf.runtime.files import PathLike
from fsclf.tables.cells.labels import NEAR_BALANCE, match_classes
from fsclf.tables.reading import Source, read
from fsclf.tables.table import Table
from fsclf.tables.writing import Sheet
from fsclf.validation.comparing import Test, paired_tests, passed_on_tests, tested_metrics, tests_across
from fsclf.validation.lending import cutoffs as cutoff_table
from fsclf.validation.lending import fairness as fairness_table
from fsclf.validation.metrics.scoring import LOWER_IS_BETTER, require_metric
from fsclf.validation.predictions.contests import contests
from fsclf.validation.predictions.objects import as_table
from fsclf.validation.predictions.outcomes import Sides
from fsclf.validation.predictions.reading import Entry, read_entries
from fsclf.validation.results import Result, judge

if TYPE_CHECKING:
    from fsclf.model.model import Model


class EvaluatingOptions(ReadingOptions, total=False):
    """The roles of the predictions' columns. `predict` and `crossval` pass theirs on."""

    group_by: str | None
    """The column whose rows are not independent, such as a patient or a firm, or `none`."""
    time: str | None
    """The period."""
    weight: str | None
    """The column of row weights."""
    batch: str | None
    """The column of batches. Rows are ranked within each."""


def evaluate(
    *predictions: Source,
    metric: str = "balanced_accuracy",
    by: str | None = None,
    positive: OneOrMore | None = None,
    negative: OneOrMore | None = None,
    cutoffs: bool = False,
    fairness: str | None = None,
    cost: str | float | None = None,
    model: "Model | PathLike | None" = None,
    seed: int = 0,
    **reading: Unpack[EvaluatingOptions],
) -> Evaluation:
    """Judge predictions, and compare the contenders that made them.

    Args:
        predictions: What `predict` or `crossval` gave. Each is a data set, and each recipe in it a contender.
            Several that scored the same rows are contenders on one data set.
        metric: What contenders are ranked and tested by.
        by: A column, each value of which is a data set.
        positive: The class of interest. Several labels are merged into one class.
        negative: The labels of the other class. Rows of any further label are left out and counted.
        cutoffs: Whether to work out `Evaluation.cutoffs`.
        fairness: A column whose groups are compared in `Evaluation.fairness`.
        cost: The rule behind the cost of a cut-off, as for `train`. By default it is the model's, or `balanced`.
        model: The model that made the (first) predictions. `Evaluation.to_html` then describes it.
        seed: Accepted as by every command. Nothing here is random.
    """
    require_metric(metric)
    if not predictions:
        raise UsageError("evaluate needs at least one table of predictions")
    sides = Sides(_labels(positive), _labels(negative))
    tables = _tables(predictions, reading)
    datasets = contests({table.name: read_entries(table, by, sides, fairness) for table in tables})
    entries = [entry for contenders in datasets for entry in contenders]
    if model is not None:
        model = _model_of(entries, model)
    if cutoffs or fairness:
        _require_two_classes(entries, cutoffs)
        if not (sides.positive or sides.negative or (model and model.classes == entries[0].run.classes)):
            _require_rare_positives(entries)

    results: list[Result] = []
    tests: list[Test] = []
    for contenders in datasets:
        own_results, own_tests = _contest(contenders, metric)
        results += own_results
        tests += own_tests
    tests += [test for table in tables for test in passed_on_tests(table)]
    tests += tests_across(results, metric)

    def cutoffs_of(entry: Entry) -> list[dict[str, Any]]:
        return cutoff_table.cutoffs(entry.run, cutoff_table.costs(entry.run, cost, model), model)

    return Evaluation(
        results,
        tests,
        metric,
        entries,
        cutoffs=_sheet(entries, cutoffs_of) if cutoffs else None,
        fairness=_sheet(entries, partial(fairness_table.fairness, column=fairness)) if fairness else None,
        model=model,
        cost=cost,
    )


def _labels(labels: OneOrMore | None) -> tuple[str, ...]:
    if labels is None:
        return ()
    return tuple(map(str, labels)) if isinstance(labels, list | tuple) else (str(labels),)


def _tables(sources: tuple[Source, ...], reading: EvaluatingOptions) -> list[Table]:
    """The sources as tables with different names."""
    options: dict[str, Any] = {"decimal": ".", **reading}
    tables = []
    for source in sources:
        if hasattr(source, "batches"):  # the result of `predict` or `crossval`
            source = as_table(source.batches())
        # The decimal mark is not settled for the whole table, as carried columns keep the style that they came in.
        table = read(source, **options)
        tables.append(replace(table, roles=replace(table.roles, decimal=reading.get("decimal"))))
    if len({table.name for table in tables}) < len(tables):
        tables = [replace(table, name=f"{table.name} {number}") for number, table in enumerate(tables, 1)]
    return tables


def _model_of(entries: list[Entry], model: "Model | PathLike") -> "Model":
    from fsclf.model.model import require_model

    opened = require_model(model)
    entry = next((each for each in entries if each.recipe == opened.recipe), entries[0])
    classes = entry.run.classes
    if len(classes) != len(opened.classes) or (match_classes(classes, opened.classes) < 0).any():
        raise DataError(
            f"{entry.dataset} has the classes {listing(classes)}, and the model has {listing(opened.classes)}; "
            "--model takes the model that made the predictions"
        )
    if opened.anatomy.has_points and not _are_whole_points(entry, opened):
        raise DataError(
            f"{entry.recipe or entry.dataset} has probabilities that the scorecard cannot give; "
            "--model takes the model that made the first predictions"
        )
    return opened


def _are_whole_points(entry: Entry, scorecard: "Model") -> bool:
    """Whether the probabilities stand for whole points. Of another model's, only one in five is near enough."""
    if (probabilities := entry.run.probabilities) is None:
        return True
    risks = probabilities[:, match_classes(scorecard.classes, entry.run.classes)[-1]]
    points = cutoff_table.points_of(scorecard, risks[(risks > 0) & (risks < 1)])
    return 2 * (abs(points - points.round()) < 0.1).sum() >= len(points)


def _contest(entries: list[Entry], metric: str) -> tuple[list[Result], list[Test]]:
    """The results on one data set with the best first, and their tests."""
    tested = tuple(tested_metrics(metric, len(entries[0].run.classes)).values()) if len(entries) > 1 else ()
    judged = [(entry, *judge(entry, tested)) for entry in entries]
    judged.sort(key=lambda each: _rank(each[1].get(metric), metric))
    ranked, results, estimates = map(list, zip(*judged))
    tests = paired_tests(ranked, estimates, metric) if len(entries) > 1 else []
    for entry, result in zip(ranked, results):
        if entry.scored.follow_up is not None and len(entry.run.classes) == 2:
            from fsclf.validation.survival import add_survival

            tests += add_survival(result, entry)
    return results, tests


def _rank(score: Any, metric: str) -> float:
    if score is None:
        return math.inf
    return score if metric in LOWER_IS_BETTER else -score


def _require_two_classes(entries: list[Entry], need_probabilities: bool) -> None:
    if any(len(entry.run.classes) > 2 for entry in entries):
        raise UsageError("--cutoffs and --fairness need two classes; merge the labels with --positive and --negative")
    if need_probabilities and any(entry.run.probabilities is None for entry in entries):
        raise UsageError("--cutoffs needs probabilities, and the predictions have no p_ columns")


def _require_rare_positives(entries: list[Entry]) -> None:
    """The positive class is that of the last p_ column. In a file from elsewhere, that may be the good outcome."""
    share = sum(entry.run.rows_by_class[1] for entry in entries) / sum(entry.run.rows for entry in entries)
    if share > 1 - NEAR_BALANCE:
        raise DataError(
            f"{entries[0].dataset}: --cutoffs and --fairness would take {entries[0].run.classes[1]!r} as the outcome "
            f"to decline, but {share:.0%} of the rows have it; name the bad outcome with --positive"
        )


def _sheet(entries: list[Entry], rows_of: Callable[[Entry], list[dict[str, Any]]]) -> Sheet:
    rows = [{"dataset": entry.dataset, "recipe": entry.recipe, **row} for entry in entries for row in rows_of(entry)]
    return Sheet.of_records(rows)
