"""An evaluation as the small tables that people read, the same at the terminal and on a page."""

from itertools import groupby
from typing import Any, NamedTuple

from fsclf.learning.metrics import METRICS
from fsclf.validation.evaluation import Evaluation

HEADLINE = ("balanced_accuracy", "roc_auc", "pr_auc", "recall", "specificity", "f1", "brier")


class Summary(NamedTuple):
    title: str
    header: list[str]
    rows: list[list[Any]]
    notes: tuple[str, ...] = ()


def datasets(evaluation: Evaluation) -> dict[str, list[dict[str, Any]]]:
    return {name: list(results) for name, results in groupby(evaluation.results, lambda result: result["dataset"])}


def heading(result: dict[str, Any]) -> str:
    repeats = f", {result['repeats']} repeats" * (result["repeats"] > 1)
    classes = f"positive class {result['positive']}" if result["positive"] else "figures are means over the classes"
    return f"{result['dataset']}: {result['n']:,} rows{repeats}; {classes}"


def details(result: dict[str, Any]) -> list[Summary]:
    """All that is known of one contender."""
    scores = [[name, result[name], _span(result, name)] for name in METRICS]
    figures = ["precision", "recall", "specificity", "f1"]
    classes = [
        [name, *calls.values(), *(result["per_class"][name][figure] for figure in figures)]
        for name, calls in result["confusion"].items()
    ]
    called = [f"called {name}" for name in result["confusion"]]
    summaries = [
        Summary(result["recipe"] or "", ["metric", "value", "95% interval"], scores, tuple(result["notes"])),
        Summary("Confusion" + ", over all repeats" * (result["repeats"] > 1), ["actual", *called, *figures], classes),
    ]
    if len(result["periods"]) > 1:
        rows = [[period, each["n"], *(each[name] for name in HEADLINE)] for period, each in result["periods"].items()]
        summaries.append(Summary("By period", ["period", "rows", *HEADLINE], rows))
    return summaries


def ranking(results: list[dict[str, Any]], metric: str) -> Summary:
    others = [name for name in HEADLINE if name != metric]
    rows = [[r["recipe"], r[metric], _span(r, metric), *(r[name] for name in others)] for r in results]
    notes = tuple(dict.fromkeys(note for result in results for note in result["notes"]))
    return Summary("", ["recipe", metric, "95% interval", *others], rows, notes)


def tests(evaluation: Evaluation) -> list[Summary]:
    of_kind = {
        kind: [test for test in evaluation.tests if test["test"] == kind]
        for kind in ("permutation", "anova", "friedman")
    }
    summaries = []
    if shuffled := of_kind["permutation"]:
        rows = [[t["dataset"], *t["recipes"], t["metric"], t["statistic"], t["permutations"], t["p"]] for t in shuffled]
        summaries.append(
            Summary("Against shuffled labels", ["data", "recipe", "metric", "value", "permutations", "p"], rows)
        )
    for anova, friedman in zip(of_kind["anova"], of_kind["friedman"]):
        ranks = sorted(friedman["mean_ranks"].items(), key=lambda item: item[1])
        rows = [[recipe, anova["means"][recipe], rank] for recipe, rank in ranks]
        notes = (
            f"Analysis of variance: {_verdict('F', anova)}",
            f"Friedman's test: {_verdict('chi-squared', friedman)}",
        )
        header = ["recipe", f"mean {evaluation.metric}", "mean rank"]
        summaries.append(Summary(f"Across {anova['datasets']} data sets", header, rows, notes))
    return summaries


def against_best(evaluation: Evaluation, results: list[dict[str, Any]]) -> list[Summary]:
    best = results[0]
    rows: dict[str, dict[str, float]] = {}
    for test in evaluation.tests:
        if "p_holm" in test and (test["dataset"], test["recipes"][0]) == (best["dataset"], best["recipe"]):
            rows.setdefault(test["recipes"][1], {})[test["test"]] = test["p_holm"]
    table = [[recipe, found.get("delong"), found["mcnemar"]] for recipe, found in rows.items()]
    title = f"Against {best['recipe']}: p-values, adjusted for all pairs"
    return [Summary(title, ["recipe", "DeLong (roc_auc)", "McNemar (accuracy)"], table)] if table else []


def _span(result: dict[str, Any], metric: str) -> str | None:
    ends = result["intervals"][metric]
    return ends and f"{ends[0]:.3f} to {ends[1]:.3f}"


def _verdict(statistic: str, test: dict[str, Any]) -> str:
    return "undefined" if test["p"] is None else f"{statistic} = {test['statistic']:.2f}, p = {test['p']:.2g}"
