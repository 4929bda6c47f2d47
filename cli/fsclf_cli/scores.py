"""An evaluation for people at a terminal: its tables, and its curves in Braille dots."""

from collections.abc import Iterator

import numpy as np

from fsclf.reports import summaries
from fsclf.reports.evaluation import Evaluation, records
from fsclf.validation.curves import Scores, curves_of
from fsclf.validation.results import Result
from fsclf_cli import terminal

COLUMNS, LINES = 30, 10  # of one picture; a character holds 2 by 4 dots
DOTS = np.array([[1, 8], [2, 16], [4, 32], [64, 128]])
COLOURS = ("36", "33", "35", "32", "34", "31")


def render(evaluation: Evaluation, draw: bool) -> str:
    parts, datasets = [], summaries.datasets(evaluation)
    for results in datasets.values():
        parts.append(terminal.styled(terminal.inert(summaries.heading(results[0])), terminal.BOLD))
        parts += map(_table, _tables(evaluation, results))
    parts += map(_table, summaries.further_tests(evaluation))
    if draw and len(datasets) == 1:
        curves = [curve for result in evaluation.results for curve in curves_of(evaluation.entry_of(result))]
        parts += ["\n".join(_pictures(curves))] if curves else []
    return "\n\n".join(parts)


def _tables(evaluation: Evaluation, results: list[Result]) -> Iterator[summaries.Summary]:
    """The tables of one data set."""
    best = results[0]
    if len(evaluation.results) == 1:
        yield from (summaries.metrics(best), summaries.confusion(best), *summaries.by_period(best))
    else:
        yield from (summaries.ranking(results, evaluation.metric), *summaries.against_best(evaluation, best))
    yield from summaries.survival(evaluation, results)
    for entry in map(evaluation.entry_of, results):
        if evaluation.cutoffs is not None:
            yield summaries.cutoffs(summaries.titled("Cut-offs", entry.recipe), records(evaluation.cutoffs, entry))
        if evaluation.fairness is not None:
            yield from summaries.fairness(records(evaluation.fairness, entry))


def _table(summary: summaries.Summary) -> str:
    title, notes = terminal.inert(summary.title), map(terminal.inert, summary.notes)
    return "\n".join(filter(None, [title, terminal.table(summary.header, summary.rows), *notes]))


def _pictures(curves: list[Scores]) -> Iterator[str]:
    shown = curves[: len(COLOURS)]
    roc, precision = _picture([each.roc() for each in shown]), _picture([each.precision_recall() for each in shown])
    yield f"  {'ROC':<{COLUMNS}}      Precision against recall"
    for line, (left, right) in enumerate(zip(roc, precision)):
        mark = {0: "1", LINES - 1: "0"}.get(line, " ")
        yield f"{mark}│{left}    {mark}│{right}"
    yield "    ".join([f" └{'─' * COLUMNS}"] * 2)
    yield "    ".join(f"  0{name:^{COLUMNS - 2}}1" for name in ("false positive rate", "recall"))
    yield "  ".join(terminal.styled(f"⣿ {terminal.inert(each.name)}", colour) for each, colour in zip(shown, COLOURS))
    if len(curves) > len(shown):
        yield f"These are the first {len(shown)} of {len(curves):,} curves; --plot draws them all."


def _picture(curves: list[tuple[np.ndarray, np.ndarray]]) -> list[str]:
    cells = np.full((LINES, COLUMNS), " ", dtype=object)
    for (x, y), colour in reversed(list(zip(curves, COLOURS))):  # the best is drawn last, on top
        length = np.append(0, np.cumsum(np.hypot(np.diff(x), np.diff(y))))
        along = np.linspace(0, length[-1], 1000)
        across = np.rint(np.interp(along, length, x) * (2 * COLUMNS - 1)).astype(int)
        down = np.rint((1 - np.interp(along, length, y)) * (4 * LINES - 1)).astype(int)
        dots = np.zeros((LINES, COLUMNS), int)
        np.bitwise_or.at(dots, (down // 4, across // 2), DOTS[down % 4, across % 2])
        cells[dots > 0] = [terminal.styled(chr(0x2800 + pattern), colour) for pattern in dots[dots > 0]]
    return ["".join(row) for row in cells]
