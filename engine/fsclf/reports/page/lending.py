"""The sections that a credit validator asks for: calibration, stability, cut-offs and fairness."""

from itertools import pairwise
from typing import Any

import numpy as np

from fsclf.errors import listing
from fsclf.model.model import Model
from fsclf.model.profile import as_rows, score_histogram
from fsclf.reports import summaries
from fsclf.reports.evaluation import Evaluation, records
from fsclf.reports.page.section import Check, Section
from fsclf.reports.summaries import LEVEL, Summary, span
from fsclf.tables.cells.labels import match_classes
from fsclf.validation.drift import stability
from fsclf.validation.lending.calibration import calibration
from fsclf.validation.lending.cutoffs import costs, cutoffs
from fsclf.validation.predictions.reading import Entry
from fsclf.validation.results import periods
from fsclf.validation.run import Run

LARGE_PSI = 0.25
CALIBRATION_TITLES = {"all": "overall", "band": "by band of probability", "period": "by period"}


def sections(evaluation: Evaluation, entry: Entry) -> list[Section]:
    run, model = entry.run, evaluation.model
    is_score = run.probabilities is not None and len(run.classes) == 2
    found = [_calibration(entry)] if is_score else []
    if model is not None and run.probabilities is not None:
        found.append(_stability(model, entry))
    if is_score:
        found.append(_cutoffs(evaluation, entry) if _is_about_lending(evaluation) else _thresholds(evaluation, entry))
    if evaluation.fairness is not None:
        found.append(_fairness(records(evaluation.fairness, entry)))
    return found


def _calibration(entry: Entry) -> Section:
    text = (
        f"Is the share of {entry.run.classes[-1]} what the probabilities promised? Each row of a table has a binomial "
        f"test, and fails if its p-value is below {LEVEL} after Holm's adjustment for the rows of that table."
    )
    section, tests = Section("Calibration", [text]), calibration(entry)
    for kind, title in CALIBRATION_TITLES.items():
        rows = [test for test in tests if test["by"] == kind]
        if kind != "all" and len(rows) < 2:
            continue
        failures = [at for at, row in enumerate(rows) if row["fails"]]
        header = [kind if kind != "all" else "", "rows", "expected", "observed", "95% interval", "p_holm", "result"]
        cells = list(map(_calibration_row, rows))
        section.tables.append(Summary(f"Observed against expected, {title}", header, cells, flagged=failures))
        if kind == "all":
            evidence = f"{rows[0]['expected']:.2%} expected, {rows[0]['observed']:.2%} observed"
        else:
            failed = f": {listing([rows[at]['part'] for at in failures])}" if failures else ""
            evidence = f"{len(failures)} of {len(rows)} fail{failed}"
        tested = any(row["p"] is not None for row in rows)
        section.checks.append(Check(f"Calibrated {title}", not failures if tested else None, evidence))
    return section


def _calibration_row(test: dict[str, Any]) -> list[Any]:
    if test["p"] is None:
        return [test["part"], test["rows"], test["expected"], test["observed"], None, None, "too few to say"]
    failure = "fails: risk understated" if test["observed"] > test["expected"] else "fails: risk overstated"
    interval, result = span([test["observed_low"], test["observed_high"]]), failure if test["fails"] else "passes"
    return [test["part"], test["rows"], test["expected"], test["observed"], interval, test["p_holm"], result]


def _stability(model: Model, entry: Entry) -> Section:
    profile = model.profile
    column = match_classes(model.classes, entry.run.classes)[-1]

    def counts(run: Run) -> np.ndarray:
        assert run.probabilities is not None
        return score_histogram(run.probabilities[:, column], profile.score_edges, as_rows(run.weights)) / run.repeats

    def psi_and_p(run: Run) -> list[float]:
        return stability(profile.score_counts[None], counts(run)[None])[:, 0].tolist()

    text = [
        "The population stability index (PSI) compares the scores of these rows with those of the training rows. "
        f"Below 0.1 is commonly read as stable. The check fails above {LARGE_PSI}, if that is also beyond chance."
    ]
    if not profile.scores_are_fresh:
        text.append("The training rows flatter this model's scores, so some shift is expected, and it is not checked.")
    names = [f"{low:.3f} to {high:.3f}" for low, high in pairwise([0, *np.minimum(profile.score_edges, 1), 1])]
    before, after = (each / each.sum() for each in (profile.score_counts, counts(entry.scored)))
    bands = [list(row) for row in zip(names, before.tolist(), after.tolist(), (after - before).tolist())]
    tables = [Summary("Shares of the rows", ["probability", "training", "these rows", "change"], bands)]
    by_period = {name: entry.scored.only(rows) for name, rows in periods(entry.scored, entry.period_names).items()}
    if len(by_period) > 1:
        rows: list[list[Any]] = [[name, run.rows, *psi_and_p(run)] for name, run in by_period.items()]
        shifted = [at for at, (*_, psi, p) in enumerate(rows) if psi > LARGE_PSI and p < LEVEL / len(rows)]
        tables.append(Summary("By period", ["period", "rows", "PSI", "p"], rows, flagged=shifted))
    psi, p = psi_and_p(entry.scored)
    passed = not (psi > LARGE_PSI and p < LEVEL) if profile.scores_are_fresh else None
    check = Check("The score is stable", passed, f"PSI {psi:.3f} against the training rows")
    return Section("Stability of the score", text, tables=tables, checks=[check])


def _is_about_lending(evaluation: Evaluation) -> bool:
    """Whether rows are approved and declined. Otherwise they may as well be patients."""
    is_scorecard = evaluation.model is not None and evaluation.model.anatomy.has_points
    return is_scorecard or evaluation.cutoffs is not None or evaluation.fairness is not None


def _thresholds(evaluation: Evaluation, entry: Entry) -> Section:
    """The cut-offs, in words that suit any field."""
    positive, cost_matrix = entry.run.classes[-1], costs(entry.run, evaluation.cost, evaluation.model)
    text = (
        f"A row is predicted as {positive} from the threshold up. Missing such a row costs {cost_matrix[1, 0]:.3g} "
        f"and a false alarm {cost_matrix[0, 1]:.3g}; the table has the mean."
    )
    table = summaries.cutoffs("", cutoffs(entry.run, cost_matrix, None))
    header = ["rows below", "threshold", f"{positive} among them", "recall", "cost"]
    return Section("Cut-offs", [text], tables=[Summary("", header, table.rows)])


def _cutoffs(evaluation: Evaluation, entry: Entry) -> Section:
    run = entry.run
    (approved_goods, _), (approved_bads, declined_bads) = run.confusion
    approved = approved_goods + approved_bads
    cost_matrix = costs(run, evaluation.cost, evaluation.model)
    text = [
        f"Rows with the lowest probability of {run.classes[-1]}, the bad outcome, are approved first. Approving a bad "
        f"row costs {cost_matrix[1, 0]:.3g} and declining a good one {cost_matrix[0, 1]:.3g}; the table has the mean."
    ]
    if approved and approved_bads + declined_bads:
        text.append(
            f"The decisions as they were made approve {approved / run.weights.sum():.1%} of the rows, with a bad rate "
            f"of {approved_bads / approved:.2%}, and catch {declined_bads / (approved_bads + declined_bads):.1%} of "
            "the bads."
        )
    table = summaries.cutoffs("", cutoffs(run, cost_matrix, evaluation.model))
    return Section("Cut-offs", text, tables=[table])


def _fairness(rows: list[dict[str, Any]]) -> Section:
    text = (
        "The approval ratio is a group's approval rate over the highest. Below four fifths it is commonly taken as a "
        "sign of adverse impact, which calls for a closer look. A false positive is a good row that is declined. "
        "The calibration gap is the observed rate less the mean probability."
    )
    tables = summaries.fairness(rows)
    lowest = min(rows, key=lambda row: row["approval_ratio"] or 0)
    if lowest["approval_ratio"] is None:
        return Section("Fairness", [text], tables=tables)
    evidence = f"the lowest approval ratio is {lowest['approval_ratio']:.2f}, for {lowest['group']}"
    check = Check("Approvals meet the four-fifths rule", not tables[0].flagged, evidence)
    return Section("Fairness", [text], tables=tables, checks=[check])
