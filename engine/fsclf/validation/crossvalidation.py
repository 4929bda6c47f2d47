"""Running recipes over shared folds."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple, TypeVar

import numpy as np

from fsclf.learning.blanks import filled_from
from fsclf.learning.fitting import fit_recipe
from fsclf.learning.folds import Fold, outer_folds, tested_rows
from fsclf.learning.recipe import Recipe
from fsclf.learning.stages import TrainingSet
from fsclf.learning.step import Context
from fsclf.runtime.parallel import in_workers
from fsclf.runtime.progress import track
from fsclf.tables.cohorts.batches import sides_of_fold
from fsclf.tables.dataset import Dataset
from fsclf.validation.run import Run

T = TypeVar("T")
R = TypeVar("R")


class Task(NamedTuple):
    """One fold of one repeat. Both are counted from 1."""

    repeat: int
    number: int
    fold: Fold


class Outcome(NamedTuple):
    """What one recipe made of one fold."""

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
        train, test = sides_of_fold(data, *task.fold)
        training = TrainingSet(replace(train, gap=self.gap), context)
        X, outcomes = test.X, []
        for recipe in self.recipes:
            fitted = fit_recipe(recipe, training)
            probabilities = fitted.predict_proba(filled_from(training.data, recipe.classifier, X))
            predicted = fitted.decision.decide(probabilities)
            outcomes.append(Outcome(probabilities, predicted, fitted.kept, fitted.learned_nothing))
        return outcomes

    def map(self, function: Callable[[T], R], items: Sequence[T], description: str) -> list[R]:
        """Apply a function that fits these recipes to each item, in parallel and with a progress bar."""
        threads = not any(recipe.classifier.holds_the_gil for recipe in self.recipes)
        return list(track(in_workers(function, items, threads=threads), description, len(items)))


def collect_runs(data: Dataset, tasks: list[Task], outcomes: list[list[Outcome]]) -> list[Run]:
    """Each recipe's predictions, by repeat and then in the table's order. `outcomes` is by task and then by recipe."""
    rows = tested_rows([task.fold for task in tasks])
    sizes = [len(task.fold.test) for task in tasks]
    repeat = np.repeat([task.repeat for task in tasks], sizes)
    fold = np.repeat([task.number for task in tasks], sizes)
    order = np.lexsort((rows, repeat))
    actual, weights = data.y[rows], data.row_weights[rows]
    group, period, batch = (None if of is None else of[rows] for of in (data.groups, data.periods, data.batches))
    runs = []
    for of_recipe in zip(*outcomes):
        predicted = np.concatenate([outcome.predicted for outcome in of_recipe])
        probabilities = np.concatenate([outcome.probabilities for outcome in of_recipe])
        run = Run(data.classes, actual, predicted, probabilities, weights, rows, repeat, fold, group, period, batch)
        runs.append(run.only(order))
    return runs
