"""Choosing the tests that a set of results allows, and running them."""

from itertools import combinations
from typing import Any

import numpy as np

from fsclf.learning.metrics import LOWER_IS_BETTER
from fsclf.runtime.progress import log
from fsclf.validation import significance
from fsclf.validation.predictions import Entry
from fsclf.validation.scoring import Run


def paired_tests(entries: list[Entry]) -> list[dict[str, Any]]:
    """Every pair of contenders on one data set, on their first repeat, as further repeats are the same rows again."""
    runs = {entry.recipe: _first_repeat(entry.run) for entry in entries}
    found: dict[tuple[str, str], list[tuple[Any, significance.Test]]] = {}
    for pair in combinations(runs, 2):
        a, b = (runs[recipe] for recipe in pair)
        if not (np.array_equal(a.row, b.row) and np.array_equal(a.actual, b.actual)):
            log.warning(f"{entries[0].dataset}: {pair[0]} and {pair[1]} scored different rows, so they are not paired")
            continue
        if len(a.classes) == 2 and a.has_probabilities:
            test = significance.delong(a.actual == 1, a.probabilities[:, 1], b.probabilities[:, 1], a.unit)
            found.setdefault(("delong", "roc_auc"), []).append((pair, test))
        test = significance.mcnemar(a.predicted == a.actual, b.predicted == b.actual, a.unit)
        found.setdefault(("mcnemar", "accuracy"), []).append((pair, test))
    return [
        {
            "test": name,
            "dataset": entries[0].dataset,
            "metric": metric,
            "recipes": list(pair),
            **test._asdict(),
            "p_holm": p,
        }
        for (name, metric), tests in found.items()
        for (pair, test), p in zip(tests, significance.holm(np.array([test.p for _, test in tests])).tolist())
    ]


def tests_across(results: list[dict[str, Any]], metric: str) -> list[dict[str, Any]]:
    """The contenders that all data sets share, compared over the data sets where the metric is defined for them."""
    table: dict[str, dict[str, float]] = {}
    for result in results:
        table.setdefault(result["dataset"], {})[result["recipe"]] = result[metric]
    recipes = [recipe for recipe in next(iter(table.values())) if all(recipe in row for row in table.values())]
    scores = np.array([[row[recipe] for recipe in recipes] for row in table.values()], dtype=float)
    scores = scores[~np.isnan(scores).any(axis=1)]
    if min(scores.shape) < 2:
        return []
    friedman, ranks = significance.friedman(-scores if metric in LOWER_IS_BETTER else scores)
    about = {"metric": metric, "datasets": len(scores), "recipes": recipes}
    means, mean_ranks = (dict(zip(recipes, values.tolist())) for values in (scores.mean(axis=0), ranks))
    return [
        {"test": "anova", **about, **significance.anova(scores)._asdict(), "means": means},
        {"test": "friedman", **about, **friedman._asdict(), "mean_ranks": mean_ranks},
    ]


def _first_repeat(run: Run) -> Run:
    rows = np.flatnonzero(run.repeat == run.repeat.min())
    return run.only(rows[np.argsort(run.row[rows], kind="stable")])
