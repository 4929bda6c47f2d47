"""Running recipes over shared folds, on the true labels and on shuffled ones."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from fsclf.learning.fitting import fit_recipe
from fsclf.learning.folds import Fold, outer_folds, tested_rows
from fsclf.learning.metrics import LOWER_IS_BETTER
from fsclf.learning.recipe import Recipe
from fsclf.learning.stages import TrainingSet
from fsclf.learning.step import Context
from fsclf.runtime.parallel import in_workers
from fsclf.runtime.progress import track
from fsclf.tables.dataset import Dataset
from fsclf.validation.scoring import Run, point_scores


class Task(NamedTuple):
    repeat: int
    number: int
    fold: Fold


class Outcome(NamedTuple):
    """Of one recipe on one fold."""

    probabilities: np.ndarray
    predicted: np.ndarray
    kept: np.ndarray  # the features that the recipe needs
    learned_nothing: bool


@dataclass(frozen=True)
class Plan:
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
        context = replace(self.context, seed=self.context.seed + task.repeat - 1)
        training = TrainingSet(replace(data.rows(task.fold.train), gap=self.gap), context)
        X, outcomes = data.X[task.fold.test], []
        for recipe in self.recipes:
            fitted = fit_recipe(recipe.steps, training)
            probabilities = fitted.predict_proba(X)
            predicted = fitted.decision.decide(probabilities)
            outcomes.append(Outcome(probabilities, predicted, fitted.kept, fitted.learned_nothing))
        return outcomes

    def map(self, function: Any, items: Sequence[Any], description: str) -> list[Any]:
        threads = not any(recipe.steps[-1].holds_the_gil for recipe in self.recipes)
        return list(track(in_workers(function, items, threads=threads), description, len(items)))

    def shuffled_scores(self, data: Dataset, metric: str, number: int) -> list[float]:
        data = _with_shuffled_labels(data, np.random.default_rng([self.context.seed, number + 1]))
        tasks = self.tasks(data)
        return [
            point_scores(run)[metric] for run in collect_runs(data, tasks, [self.run(data, task) for task in tasks])
        ]


def collect_runs(data: Dataset, tasks: list[Task], outcomes: list[list[Outcome]]) -> list[Run]:
    """Each recipe's predictions, by repeat and then in the table's order."""
    rows = tested_rows([task.fold for task in tasks])
    repeat, number = np.repeat([task[:2] for task in tasks], [len(task.fold.test) for task in tasks], axis=0).T
    order, runs = np.lexsort((rows, repeat)), []
    for own in zip(*outcomes):
        probabilities, predicted = (np.concatenate(parts) for parts in list(zip(*own))[:2])
        runs.append(Run(data.classes, data.y[rows], predicted, probabilities, rows, rows, repeat, number).only(order))
    return runs


def permutation_tests(plan: Plan, data: Dataset, runs: dict[str, Run], metric: str, count: int) -> list[dict[str, Any]]:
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
