"""An evaluation as the small tables that people read, the same at the terminal and on a page."""

from collections.abc import Mapping, Sequence
from itertools import groupby
from typing import Any, NamedTuple

from fsclf.reports.evaluation import Evaluation
from fsclf.validation.comparing import Test
from fsclf.validation.results import Result

HEADLINE = ("balanced_accuracy", "roc_auc", "pr_auc", "recall", "specificity", "f1", "brier")
RATES = {"mean_probability": "mean_p", "observed_rate": "observed"}
CLASS_FIGURES = ("precision", "recall", "specificity", "f1")
CUTOFF_FIGURES = ("approval_rate", "threshold", "points", "bad_rate", "bads_caught", "cost")
MOST_CONFUSED = 20  # classes; the whole matrix of more is left to the JSON
LEVEL = 0.05
FOUR_FIFTHS = 0.8


class Summary(NamedTuple):
    title: str
    header: list[str]
    rows: list[list[Any]]
    notes: Sequence[str] = ()
    flagged: Sequence[int] = ()  # the rows that fail a check


def datasets(evaluation: Evaluation) -> dict[str, list[Result]]:
    return {name: list(results) for name, results in groupby(evaluation.results, lambda result: result["dataset"])}


def heading(result: Result) -> str:
    counts = [f"{result['n']:,} rows"]
    if result["left_out"]:
        counts.append(f"{result['left_out']:,} more left out")
    if result["repeats"] > 1:
        counts.append(f"{result['repeats']} repeats")
    classes = f"positive class {result['positive']}" if result["positive"] else "figures are means over the classes"
    return f"{result['dataset']}: {', '.join(counts)}; {classes}"


def metrics(result: Result) -> Summary:
    rows = [[name, result.get(name), span(ends)] for name, ends in result["intervals"].items()]
    rows += [[name, result.get(name), ""] for name in RATES if result.get(name) is not None]
    return Summary(result["recipe"] or "", ["metric", "value", "95% interval"], rows, result["notes"])


def confusion(result: Result) -> Summary:
    called = list(result["confusion"]) if len(result["confusion"]) <= MOST_CONFUSED else []
    rows = [
        [name, *(calls[other] for other in called), *(result["per_class"][name][figure] for figure in CLASS_FIGURES)]
        for name, calls in result["confusion"].items()
    ]
    title = "Confusion, over all repeats" if result["repeats"] > 1 else "Confusion"
    return Summary(title, ["actual", *(f"called {name}" for name in called), *CLASS_FIGURES], rows)


def by_period(result: Result) -> list[Summary]:
    names = [*HEADLINE, *_rates_of(result)]
    rows = [[period, each["n"], *(each[name] for name in names)] for period, each in result["periods"].items()]
    return [Summary("By period", ["period", "rows", *_short(names)], rows)] if len(rows) > 1 else []


def ranking(results: list[Result], metric: str) -> Summary:
    others = [name for name in HEADLINE if name != metric]
    others += ["concordance"] if "concordance" in results[0] else []
    others += _rates_of(results[0])
    rows = [
        [result["recipe"], result.get(metric), span(result["intervals"][metric]), *map(result.get, others)]
        for result in results
    ]
    notes = list(dict.fromkeys(note for result in results for note in result["notes"]))
    return Summary("", ["recipe", metric, "95% interval", *_short(others)], rows, notes)


def against_best(evaluation: Evaluation, best: Result) -> list[Summary]:
    rows = []
    for test in tests_of(evaluation, "paired", best["dataset"]):
        leader, other = test["recipes"]
        if leader == best["recipe"]:
            lead = [f"{test['difference']:+.3f}", span(test["interval"], "+")]
            rows.append([other, *lead, test["p"], test["p_holm"], verdict(test)])
    header = ["over", "difference", "95% interval", "p", "p_holm", "the lead"]
    return [Summary(f"The lead of {best['recipe']} in {evaluation.metric}", header, rows)] if rows else []


def verdict(test: Test) -> str:
    if test["p_holm"] is None:
        return "has too few groups to say"
    if abs(test["difference"]) < 1e-12:
        return "is nil"
    return "is beyond chance" if test["p_holm"] < LEVEL else "could be chance"


def survival(evaluation: Evaluation, results: list[Result]) -> list[Summary]:
    """The Kaplan-Meier estimates of the predicted classes."""
    tests = {test["recipes"][0]: test for test in tests_of(evaluation, "log_rank", results[0]["dataset"])}
    summaries = []
    for result in results:
        if "survival" in result:
            rows = [[name, each["n"], each["events"], each["at_horizon"]] for name, each in result["survival"].items()]
            title = titled("Follow-up by predicted class", result["recipe"])
            note = f"Log-rank test: {_outcome('chi-squared', tests[result['recipe']])}"
            summaries.append(Summary(title, ["predicted", "rows", "events", "event-free at the horizon"], rows, [note]))
    return summaries


def cutoffs(title: str, rows: Sequence[Mapping[str, Any]]) -> Summary:
    header = [name for name in CUTOFF_FIGURES if name in rows[0]]

    def cell(name: str, value: float | None) -> Any:
        if value is None or name not in ("threshold", "points"):
            return value
        return f"{value:#.4g}" if name == "threshold" else int(value)

    cells = [[cell(name, row[name]) for name in header] for row in rows]
    cheapest = min(rows, key=lambda row: row["cost"])
    declined = "from the threshold up, or below the points" if "points" in header else "from the threshold up"
    note = f"A row is declined {declined}. The cost is least at {cheapest['approval_rate']:.0%} approved."
    return Summary(title, header, cells, [note])


def fairness(rows: Sequence[Mapping[str, Any]]) -> list[Summary]:
    title = titled(f"Fairness by {rows[0]['column']}", rows[0]["recipe"])

    def cells(row: Mapping[str, Any], *names: str) -> list[Any]:
        ends = {
            name: None if row[f"{name}_low"] is None else [row[f"{name}_low"], row[f"{name}_high"]] for name in names
        }
        return [cell for name in names for cell in (row[name], span(ends[name]))]

    def header(*names: str) -> list[str]:
        return ["group", *(cell for name in names for cell in (name, "95% interval"))]

    approvals, errors = ("approval_rate", "approval_ratio"), ("false_positive_rate", "false_negative_rate")
    low = [
        at for at, row in enumerate(rows) if row["approval_ratio"] is not None and row["approval_ratio"] < FOUR_FIFTHS
    ]
    notes = [f"Approved at less than four fifths of the highest rate: {', '.join(rows[at]['group'] for at in low)}"]
    return [
        Summary(
            f"{title}: approvals",
            ["group", "rows", *header(*approvals)[1:]],
            [[row["group"], row["rows"], *cells(row, *approvals)] for row in rows],
            notes if low else [],
            low,
        ),
        Summary(f"{title}: errors", header(*errors), [[row["group"], *cells(row, *errors)] for row in rows]),
        Summary(
            f"{title}: calibration and ranking",
            ["group", *RATES.values(), *header("calibration_gap", "roc_auc")[1:]],
            [[row["group"], *map(row.get, RATES), *cells(row, "calibration_gap", "roc_auc")] for row in rows],
        ),
    ]


def further_tests(evaluation: Evaluation) -> list[Summary]:
    """The tests against shuffled labels, and across data sets."""
    summaries = []
    if shuffled := tests_of(evaluation, "permutation"):
        rows = [
            [test["dataset"], *test["recipes"], test["metric"], test["statistic"], test["permutations"], test["p"]]
            for test in shuffled
        ]
        header = ["data", "recipe", "metric", "value", "permutations", "p"]
        summaries.append(Summary("Against shuffled labels", header, rows))
    for anova, friedman in zip(tests_of(evaluation, "anova"), tests_of(evaluation, "friedman")):
        ranks = friedman["mean_ranks"]
        rows = [[recipe, anova["means"][recipe], ranks[recipe]] for recipe in sorted(ranks, key=ranks.__getitem__)]
        notes = [
            f"Analysis of variance, blocked by data set: {_outcome('F', anova)}",
            f"Friedman's test: {_outcome('chi-squared', friedman)}",
        ]
        header = ["recipe", f"mean {evaluation.metric}", "mean rank"]
        summaries.append(Summary(f"Across {anova['datasets']} data sets", header, rows, notes))
    return summaries


def tests_of(evaluation: Evaluation, kind: str, dataset: str | None = None) -> list[Test]:
    return [test for test in evaluation.tests if test["test"] == kind and dataset in (None, test.get("dataset"))]


def titled(title: str, *whose: str | None) -> str:
    return ", ".join(filter(None, [title, *whose]))


def span(ends: Sequence[float] | None, sign: str = "") -> str | None:
    return f"{ends[0]:{sign}.3f} to {ends[1]:{sign}.3f}" if ends else None


def _rates_of(result: Result) -> list[str]:
    return list(RATES) if result["positive"] else []


def _short(names: list[str]) -> list[str]:
    return [RATES.get(name, name) for name in names]


def _outcome(statistic: str, test: Test) -> str:
    return "undefined" if test["p"] is None else f"{statistic} = {test['statistic']:.3g}, p = {test['p']:.2g}"
