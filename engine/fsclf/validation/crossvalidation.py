"""`crossval`: out-of-fold predictions of whole recipes, every step of which is fitted inside each fold."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa

from fsclf.costs import Decision
from fsclf.dataset import Dataset
from fsclf.errors import UsageError, nearest
from fsclf.fitting import Fitter
from fsclf.forms.composite import Keep, Prior
from fsclf.metrics import LOWER_IS_BETTER, METRICS
from fsclf.options import refuse_selection_bias, set_up
from fsclf.parallel import in_workers
from fsclf.predicting import outcome_columns, refuse_clashes
from fsclf.progress import log, track
from fsclf.recipe import Recipe, parse
from fsclf.settings import Context
from fsclf.splits import Fold, outer_folds, tested_rows
from fsclf.tables import Source
from fsclf.tables.loading import Labelled
from fsclf.tables.roles import Roles
from fsclf.tables.writing import Sheet
from fsclf.validation.scoring import Run, point_scores
from fsclf.validation.stability import stability_report


class Task(NamedTuple):
    repeat: int
    number: int
    fold: Fold


class Outcome(NamedTuple):
    """Of one recipe on one fold."""

    probabilities: np.ndarray
    predicted: np.ndarray
    kept: np.ndarray | None  # None if the recipe needs every feature
    learned_nothing: bool


@dataclass(frozen=True, kw_only=True)
class CrossValidation(Sheet):
    """The predictions, and what else the folds showed."""

    features: tuple[str, ...]
    kept: dict[str, list[np.ndarray | None]]  # by recipe and fold
    permutation_tests: list[dict[str, Any]]

    @property
    def stability(self) -> Sheet:
        return stability_report(self.features, self.kept)


@dataclass(frozen=True)
class _Plan:
    recipes: list[Recipe]
    context: Context
    folds: int
    repeats: int
    gap: int

    def tasks(self, data: Dataset) -> list[Task]:
        rng = np.random.default_rng(self.context.seed)
        rounds = [outer_folds(data, self.folds, self.gap, rng) for _ in range(self.repeats)]
        return [Task(repeat, at, fold) for repeat, folds in enumerate(rounds, 1) for at, fold in enumerate(folds, 1)]

    def run(self, data: Dataset, task: Task) -> list[Outcome]:
        training, X = data.rows(task.fold.train), data.X[task.fold.test]
        context = replace(self.context, seed=self.context.seed + task.repeat - 1)
        fitter, outcomes = Fitter(training, context), []
        for recipe in self.recipes:
            chain = fitter.fit_in_fold(recipe.steps)
            decision = Decision.of(recipe.steps[-1].cost or context.cost, training, context.base_rate)
            probabilities = decision.probabilities(chain.predict_proba(X))
            kept = next((step.columns for step in chain.transforms[:1] if isinstance(step, Keep)), None)
            outcomes.append(
                Outcome(probabilities, decision.decide(probabilities), kept, isinstance(chain.scorer, Prior))
            )
        return outcomes

    def map(self, function: Any, items: Sequence[Any], description: str) -> list[Any]:
        threads = not any(recipe.steps[-1].holds_the_gil for recipe in self.recipes)
        return list(track(in_workers(function, items, threads=threads), description, len(items)))

    def shuffled_scores(self, data: Dataset, metric: str, number: int) -> list[float]:
        data = _with_shuffled_labels(data, np.random.default_rng([self.context.seed, number + 1]))
        tasks = self.tasks(data)
        return [point_scores(run)[metric] for run in _runs(data, tasks, [self.run(data, task) for task in tasks])]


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
    **options: Any,
) -> CrossValidation:
    """Cross-validate recipes on shared folds. `options` are those of the command, as keywords."""
    texts = dict.fromkeys(map(str.strip, recipes.split(",") if isinstance(recipes, str) else recipes))
    parsed = [parse(text).require_classifier() for text in texts]
    if folds < 2 or repeats < 1:
        raise UsageError("cross-validation needs at least two folds and one repeat")
    if metric not in METRICS:
        raise UsageError(f"unknown --metric {metric!r}; {nearest(metric, METRICS)}")
    labelled, context = set_up(parsed, data, **options)
    table, rows = labelled.table, labelled.data
    if not allow_selection_bias:
        whole = ",".join(f"{table.roles.selected}+{text}" for text in texts)
        refuse_selection_bias(table, "cross-validation", f"fsclf crossval {whole}...")
    if gap and rows.periods is None:
        raise UsageError("--gap needs the column of periods, as --time COL")
    refuse_clashes(table.roles.carried, rows.classes, table.name)

    plan = _Plan(parsed, context, folds, repeats, gap)
    tasks = plan.tasks(rows)
    outcomes = plan.map(partial(plan.run, rows), tasks, "folds")
    by_recipe = dict(zip(texts, zip(*outcomes)))
    for text, own in by_recipe.items():
        if idle := sum(outcome.learned_nothing for outcome in own):
            log.warning(f"{text} had nothing to learn from in {idle} of {len(own)} folds, and gave the class priors")

    runs = dict(zip(texts, _runs(rows, tasks, outcomes)))
    tests = _permutation_tests(plan, rows, runs, metric, permutations) if permutations else []
    passed_on = tuple(f"{t['metric']} {t['statistic']} {t['permutations']} {t['p']} {t['recipe']}" for t in tests)
    roles = Roles(group_by=table.roles.group_by or labelled.group_column, time=table.roles.time, permutation=passed_on)
    columns = _columns(labelled, runs, [] if plain else roles.header())
    kept = {text: [outcome.kept for outcome in own] for text, own in by_recipe.items()}
    return CrossValidation(columns, features=rows.columns.names, kept=kept, permutation_tests=tests)


def _runs(data: Dataset, tasks: list[Task], outcomes: list[list[Outcome]]) -> list[Run]:
    """Each recipe's predictions, by repeat and then in the table's order."""
    rows = tested_rows([task.fold for task in tasks])
    repeat, number = np.repeat([task[:2] for task in tasks], [len(task.fold.test) for task in tasks], axis=0).T
    order, runs = np.lexsort((rows, repeat)), []
    for own in zip(*outcomes):
        probabilities, predicted = (np.concatenate(parts) for parts in list(zip(*own))[:2])
        runs.append(Run(data.classes, data.y[rows], predicted, probabilities, rows, rows, repeat, number).only(order))
    return runs


def _columns(labelled: Labelled, runs: dict[str, Run], roles_header: list[str]) -> dict[str, Any]:
    table, classes = labelled.table, labelled.data.classes

    def joined(part: str) -> np.ndarray:
        return np.concatenate([getattr(run, part) for run in runs.values()])

    rows = labelled.rows[joined("row")]
    carried = table.text(sorted(table.roles.carried, key=table.names.index))
    return {
        **{name: cells.take(rows) for name, cells in carried.items()},
        "recipe": pa.array(list(runs)).take(np.repeat(np.arange(len(runs)), len(rows) // len(runs))),
        "repeat": joined("repeat"),
        "fold": joined("fold"),
        "row": rows + 1,
        "actual": pa.array(classes).take(joined("actual")),
        **outcome_columns(classes, joined("predicted"), joined("probabilities")),
        **dict.fromkeys(roles_header, pa.nulls(len(rows), pa.string())),
    }


def _permutation_tests(
    plan: _Plan, data: Dataset, runs: dict[str, Run], metric: str, count: int
) -> list[dict[str, Any]]:
    """How often the whole procedure scores as well on labels that mean nothing."""
    by_chance = np.transpose(plan.map(partial(plan.shuffled_scores, data, metric), range(count), "permutations"))
    sign, tests = -1 if metric in LOWER_IS_BETTER else 1, []
    for (recipe, run), scores in zip(runs.items(), by_chance):
        observed = point_scores(run)[metric]
        p = float(1 + (~(sign * scores < sign * observed - 1e-12)).sum()) / (1 + count)
        tests.append({"recipe": recipe, "metric": metric, "statistic": observed, "permutations": count, "p": p})
    return tests


def _with_shuffled_labels(data: Dataset, rng: np.random.Generator) -> Dataset:
    """Labels move between whole groups where each group has one label, and else between the rows of a period."""
    if data.groups is not None:
        _, first, group = np.unique(data.groups, return_index=True, return_inverse=True)
        if np.array_equal(data.y[first][group], data.y):
            return replace(data, y=rng.permutation(data.y[first])[group])
    periods, y = np.zeros(len(data.y)) if data.periods is None else data.periods, np.empty_like(data.y)
    y[np.argsort(periods, kind="stable")] = data.y[np.lexsort((rng.random(len(y)), periods))]
    return replace(data, y=y)
