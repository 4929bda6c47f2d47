"""The permutation test: how often the whole of a cross-validation scores as well on labels that mean nothing."""

from dataclasses import replace
from functools import partial
from typing import TypedDict

import numpy as np

from fsclf.tables.dataset import Dataset
from fsclf.validation.crossvalidation import Plan, collect_runs
from fsclf.validation.inference.uncertainty import Uncertainty
from fsclf.validation.metrics.scoring import LOWER_IS_BETTER, estimates, point_scores
from fsclf.validation.run import Run, renumbered


class PermutationTest(TypedDict):
    recipe: str
    metric: str
    statistic: float
    """The metric on the true labels."""
    permutations: int
    p: float


def permutation_tests(
    plan: Plan, data: Dataset, runs: dict[str, Run], metric: str, count: int
) -> list[PermutationTest]:
    by_chance = np.transpose(plan.map(partial(_shuffled_scores, plan, data, metric), range(count), "permutations"))
    tests = []
    for (recipe, run), scores in zip(runs.items(), by_chance):
        observed, p = against_chance(run.labelled, metric, scores)
        tests.append(PermutationTest(recipe=recipe, metric=metric, statistic=observed, permutations=count, p=p))
    return tests


def against_chance(run: Run, metric: str, by_chance: np.ndarray) -> tuple[float, float]:
    """The run's score, and its p-value among the scores on shuffled labels.

    Shuffling within groups or periods also wipes out how they differ from each other, so luck with a few of them could
    pass for skill. There, the score must also clear the shuffled ones by its own standard error.
    """
    estimate = dict(estimates(run)).get(metric)
    if estimate is None:
        return np.nan, 1.0
    leads = (by_chance - estimate.value) if metric in LOWER_IS_BETTER else (estimate.value - by_chance)
    p = (1 + len(leads) - int(np.count_nonzero(leads > 1e-12))) / (1 + len(leads))
    swaps_whole_groups = _has_one_label_a_group(run.group, run.actual)
    if p < 1 and not swaps_whole_groups and (run.group is not None or run.period is not None):
        from scipy.special import stdtr

        if (spread := Uncertainty(run).spread(estimate)) is None:
            return estimate.value, 1.0
        p = max(p, float(stdtr(spread.degrees_of_freedom, -np.nanmean(leads) / spread.standard_error)))
    return estimate.value, p


def with_shuffled_labels(data: Dataset, rng: np.random.Generator) -> Dataset:
    """The same rows, with labels that keep their structure but say nothing of the features.

    Where each group has one label, groups swap labels. Under time, the rows of a period do. Other groups swap their
    labels with groups of their size, and shuffle them. A weight moves with its label, on which it may depend.
    No label leaves its batch.
    """
    rows = np.arange(len(data.y))
    stratum = np.zeros_like(rows) if data.batches is None else data.batches
    group = rows if data.groups is None else renumbered(data.groups)
    if _has_one_label_a_group(data.groups, data.y):
        first = np.unique(group, return_index=True)[1]
        source = first[_shuffled_within(stratum[first], rng)][group]
    elif data.periods is not None:
        source = _shuffled_within(stratum * (data.periods.max() + 1) + data.periods, rng)
    else:
        within_stratum = np.unique(stratum * len(rows) + group, return_inverse=True)[1]
        source = _between_groups_of_one_size(within_stratum, stratum, rng)
    return replace(data, y=data.y[source], weights=None if data.weights is None else data.weights[source])


def _has_one_label_a_group(group: np.ndarray | None, labels: np.ndarray) -> bool:
    return group is not None and len(np.unique(group * (labels.max() + 1) + labels)) == len(np.unique(group))


def _shuffled_scores(plan: Plan, data: Dataset, metric: str, number: int) -> list[float]:
    data = with_shuffled_labels(data, np.random.default_rng([plan.context.seed, number + 1]))
    tasks = plan.tasks(data)
    runs = collect_runs(data, tasks, [plan.run(data, task) for task in tasks])
    return [point_scores(run.labelled)[metric] for run in runs]


def _shuffled_within(strata: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """A random permutation that keeps each position in its stratum."""
    source = np.empty(len(strata), np.intp)
    source[np.argsort(strata, kind="stable")] = np.lexsort((rng.random(len(strata)), strata))
    return source


def _between_groups_of_one_size(group: np.ndarray, stratum: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    sizes = np.bincount(group)
    kinds = np.empty(len(sizes), np.intp)
    kinds[group] = stratum * (len(group) + 1) + sizes[group]
    partner = _shuffled_within(kinds, rng)
    source = np.empty(len(group), np.intp)
    source[np.argsort(partner[group], kind="stable")] = np.lexsort((rng.random(len(group)), group))
    return source
