"""Choosing the tests that a set of results allows, and running them."""

from itertools import combinations
from typing import Any, TypedDict

import numpy as np

from fsclf.runtime.progress import log
from fsclf.tables.table import Table
from fsclf.validation.metrics.estimate import Estimate
from fsclf.validation.metrics.scoring import LOWER_IS_BETTER
from fsclf.validation.predictions.contests import are_paired
from fsclf.validation.predictions.reading import Entry
from fsclf.validation.results import Result, defined


class Test(TypedDict, total=False):
    """Every test has `test`, `metric`, `recipes`, `statistic` and `p`. A figure that is undefined is None."""

    test: str
    """`paired`, `delong`, `mcnemar`, `permutation`, `log_rank`, `anova` or `friedman`."""
    dataset: str
    metric: str
    recipes: list[Any]
    difference: float
    """In a paired test, the first recipe's figure minus the second's."""
    interval: list[float] | None
    """The 95% interval of that difference."""
    statistic: float | None
    p: float | None
    p_holm: float | None
    """The p-value, adjusted for the number of pairs."""
    permutations: int
    datasets: int
    means: dict[str, float]
    mean_ranks: dict[str, float]


def tested_metrics(metric: str, classes: int) -> dict[str, str]:
    """The metric of each test between two contenders."""
    return {"paired": metric, **({"delong": "roc_auc"} if classes == 2 else {}), "mcnemar": "accuracy"}


def paired_tests(entries: list[Entry], estimates: list[dict[str, Estimate]], metric: str) -> list[Test]:
    """The tests of every pair of contenders on one data set. They come ranked, so the one ahead is named first."""
    from fsclf.validation.inference.paired import compare, holm

    pairs = []
    for first, second in combinations(range(len(entries)), 2):
        if are_paired(entries[first].run, entries[second].run):
            pairs.append((first, second))
        else:
            names = f"{entries[first].recipe} and {entries[second].recipe}"
            log.warning(f"{entries[0].dataset}: {names} scored different rows or repeats, so they are not paired")

    tests: list[Test] = []
    for name, tested in tested_metrics(metric, len(entries[0].run.classes)).items():
        comparisons = {}
        for first, second in pairs:
            if tested in estimates[first] and tested in estimates[second]:
                # Where only one was cross-validated, its folds decide the uncertainty.
                entry = max(entries[first], entries[second], key=lambda entry: entry.run.is_cross_validated)
                figures = estimates[first][tested], estimates[second][tested]
                comparisons[first, second] = compare(tested, *figures, entry.run, entry.uncertainty)
        adjusted = holm(np.array([comparison.p for comparison in comparisons.values()]))
        for (pair, comparison), p_holm in zip(comparisons.items(), adjusted):
            recipes = [entries[at].recipe for at in pair]
            test = Test(test=name, dataset=entries[0].dataset, metric=tested, recipes=recipes)
            if name == "paired":
                test.update(Test(difference=comparison.difference, interval=comparison.interval))
            test.update(Test(statistic=defined(comparison.statistic), p=defined(comparison.p), p_holm=defined(p_holm)))
            tests.append(test)
    return tests


def tests_across(results: list[Result], metric: str) -> list[Test]:
    """The contenders that all data sets share, compared over the data sets where the metric is defined for them."""
    table: dict[str, dict[Any, Any]] = {}
    for result in results:
        table.setdefault(result["dataset"], {})[result["recipe"]] = result.get(metric)
    recipes = [recipe for recipe in next(iter(table.values())) if all(recipe in row for row in table.values())]
    scores = np.array([[row[recipe] for recipe in recipes] for row in table.values()], dtype=float)
    scores = scores[~np.isnan(scores).any(axis=1)]
    if min(scores.shape) < 2:
        return []
    from fsclf.validation.inference.across import blocked_anova, friedman, ranks

    higher_is_better = -scores if metric in LOWER_IS_BETTER else scores
    means = dict(zip(recipes, scores.mean(axis=0).tolist()))
    mean_ranks = dict(zip(recipes, ranks(higher_is_better).mean(axis=0).tolist()))

    def test(name: str, statistic: float, p: float) -> Test:
        return Test(test=name, metric=metric, datasets=len(scores), recipes=recipes, statistic=statistic, p=p)

    return [
        {**test("anova", *blocked_anova(scores)), "means": means},
        {**test("friedman", *friedman(higher_is_better)), "mean_ranks": mean_ranks},
    ]


def passed_on_tests(table: Table) -> list[Test]:
    """The results of `crossval --permutations`, which travel in the table's roles."""
    tests = []
    for text in table.roles.permutation:
        try:
            metric, score, count, p, recipe = text.split(" ", 4)
            figures = Test(statistic=defined(float(score)), permutations=int(count), p=float(p))
        except ValueError:
            raise table.damaged_roles() from None
        tests.append(Test(test="permutation", dataset=table.name, metric=metric, recipes=[recipe]) | figures)
    return tests
