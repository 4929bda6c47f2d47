"""`crossval`: out-of-fold predictions of whole recipes, every step of which is fitted inside each fold."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import groupby
from typing import Any, Unpack

import numpy as np
import pyarrow as pa

from fsclf.commands.keywords import DecidingOptions, refuse_negative
from fsclf.commands.selection_bias import refuse_selection_bias
from fsclf.commands.training_set import set_up
from fsclf.errors import DataError, UsageError
from fsclf.learning.folds import Fold
from fsclf.model.output import FIRST_COPY, outcome_columns, refuse_clashes
from fsclf.runtime.progress import log
from fsclf.steps.parsing import parse
from fsclf.tables.cohorts.lost_rows import with_lost_rows
from fsclf.tables.dataset import Dataset
from fsclf.tables.loading import Labelled
from fsclf.tables.reading import Source
from fsclf.tables.roles import Roles
from fsclf.tables.writing import Batch, Sheet
from fsclf.validation.crossvalidation import Plan, Task, collect_runs
from fsclf.validation.metrics.scoring import require_metric
from fsclf.validation.permutation import PermutationTest, permutation_tests
from fsclf.validation.run import Run
from fsclf.validation.stability import stability_report


@dataclass(frozen=True, kw_only=True)
class CrossValidation(Sheet):
    """The predictions, and what else the folds showed."""

    features: tuple[str, ...]
    kept: dict[str, list[np.ndarray]]
    """The places in `features` of those that each recipe used in each fold."""
    permutation_tests: list[PermutationTest]

    @property
    def stability(self) -> Sheet:
        """How often each feature was chosen."""
        return stability_report(self.features, self.kept)

    def batches(self) -> Iterator[Batch]:
        """The predictions as `predict` gives them, with an array per column."""
        yield self.columns


def crossval(
    recipes: str | Sequence[str],
    data: Source,
    *,
    folds: int = 5,
    repeats: int = 1,
    gap: int = 0,
    permutations: int = 0,
    metric: str = "balanced_accuracy",
    plain: bool = False,
    allow_selection_bias: bool = False,
    **options: Unpack[DecidingOptions],
) -> CrossValidation:
    """Cross-validate recipes on shared folds.

    Args:
        recipes: One or more, as a list or joined by commas.
        data: A labelled table.
        folds: How many folds or, with `time`, how many of the last periods are tested.
        repeats: How many times the folds are drawn.
        gap: With `time`, how many periods are left out before those that are tested.
        permutations: Test each recipe against so many shufflings of the labels.
        metric: What that test compares.
        plain: Leave out the `_fsclf` column, which tells `evaluate` of groups, time and weights.
        allow_selection_bias: Accept features that were selected on all rows.
    """
    texts = dict.fromkeys(map(str.strip, recipes.split(",") if isinstance(recipes, str) else recipes))
    parsed = [parse(text).require_classifier() for text in texts]
    if not parsed or folds < 2 or repeats < 1:
        raise UsageError("cross-validation needs a recipe, and at least two folds and one repeat")
    refuse_negative(permutations=permutations)
    require_metric(metric)
    labelled, training = set_up(parsed, data, gap=gap, **options)
    table, rows = labelled.table, labelled.data
    if not allow_selection_bias:
        whole = ",".join(f"{table.roles.selected}+{text}" for text in texts)
        refuse_selection_bias(table, "cross-validation", f"fsclf crossval {whole}...")
        if learned := [name for recipe in parsed if (name := recipe.classifier.learned_beforehand())]:
            raise DataError(
                f"{learned[0]} was learned from labels, so cross-validation on the same rows would flatter it; judge "
                "it on test rows with `predict`, or pass --allow-selection-bias if it was learned from other rows"
            )
    refuse_clashes(table.roles.carried, rows.classes, table.name)

    plan = Plan(parsed, training.context, folds, repeats, gap)
    scored, tasks, table_rows = rows, plan.tasks(rows), labelled.rows
    if labelled.every_row is not None:
        tasks = _with_lost_rows_tested(labelled, tasks, np.random.default_rng(training.context.seed))
        scored, table_rows = _with_every_row(labelled, labelled.every_row), np.arange(len(labelled.lines))
    outcomes = plan.map(partial(plan.run, scored), tasks, "folds")
    by_recipe = dict(zip(texts, zip(*outcomes)))
    for text, by_fold in by_recipe.items():
        if idle := sum(outcome.learned_nothing for outcome in by_fold):
            log.warning(f"{text} had nothing to learn from in {idle} of {len(tasks)} folds, and gave the class priors")

    runs = dict(zip(texts, collect_runs(scored, tasks, outcomes)))
    tests = permutation_tests(plan, rows, runs, metric, permutations) if permutations else []
    passed_on = tuple("{metric} {statistic} {permutations} {p} {recipe}".format(**test) for test in tests)
    group_by = FIRST_COPY if labelled.has_copies else table.roles.group_by or labelled.group_column
    time, weight, batch = table.roles.time, table.roles.weight, table.roles.named_batch
    roles = Roles(group_by=group_by, time=time, weight=weight, batch=batch, permutation=passed_on)
    if labelled.outcomes is not None:
        roles = labelled.outcomes.passed_on(roles)
    columns = _columns(labelled, runs, table_rows, [] if plain else roles.header())
    kept = {text: [outcome.kept for outcome in by_fold] for text, by_fold in by_recipe.items()}
    return CrossValidation(columns, report=True, features=rows.columns.names, kept=kept, permutation_tests=tests)


def _with_lost_rows_tested(labelled: Labelled, tasks: list[Task], rng: np.random.Generator) -> list[Task]:
    """The same folds as rows of the table, each of which also tests some of the rows that were lost to follow-up."""
    widened = []
    for _, group in groupby(tasks, lambda task: task.repeat):
        of_repeat = list(group)
        tested = with_lost_rows(labelled, [task.fold.test for task in of_repeat], rng)
        widened += [
            task._replace(fold=Fold(labelled.rows[task.fold.train], rows)) for task, rows in zip(of_repeat, tested)
        ]
    return widened


def _with_every_row(labelled: Labelled, every_row: Dataset) -> Dataset:
    """All the table's rows, with the groups and weights that were settled for the labelled ones."""

    def spread(values: np.ndarray | None) -> np.ndarray | None:
        if values is None:
            return None
        of_all = np.zeros(len(every_row.y), values.dtype)
        of_all[labelled.rows] = values
        return of_all

    data = labelled.data
    return replace(
        every_row, groups=spread(data.groups), weights=spread(data.weights), groups_continue=data.groups_continue
    )


def _first_rows_of_groups(labelled: Labelled) -> np.ndarray:
    """For each row of the table, the first of those that it was kept together with."""
    assert labelled.data.groups is not None
    _, firsts, groups = np.unique(labelled.data.groups, return_index=True, return_inverse=True)
    first_rows = np.arange(len(labelled.lines))
    first_rows[labelled.rows] = labelled.rows[firsts[groups]]
    return first_rows


def _columns(
    labelled: Labelled, runs: dict[str, Run], table_rows: np.ndarray, roles_header: list[str]
) -> dict[str, Any]:
    table, classes, outcomes = labelled.table, labelled.data.classes, labelled.outcomes

    def joined(part: str) -> np.ndarray:
        return np.concatenate([getattr(run, part) for run in runs.values()])

    rows = table_rows[joined("row")]
    carried = table.text(sorted(table.roles.carried, key=table.names.index))
    return {
        **{name: cells.take(rows) for name, cells in carried.items()},
        "recipe": pa.array(list(runs)).take(np.repeat(np.arange(len(runs)), len(rows) // len(runs))),
        "repeat": joined("repeat"),
        "fold": joined("fold"),
        "row": rows + 1,
        **({FIRST_COPY: _first_rows_of_groups(labelled)[rows] + 1} if labelled.has_copies else {}),
        **(outcomes.columns(rows) if outcomes else {"actual": pa.array(classes).take(joined("actual"))}),
        **outcome_columns(classes, joined("predicted"), joined("probabilities")),
        **dict.fromkeys(roles_header, pa.nulls(len(rows), pa.string())),
    }
