"""An evaluation for people at a terminal: its tables, and its curves in Braille dots."""

from collections.abc import Iterator

import numpy as np

from fsclf.reports import summaries
from fsclf.validation.curves import Scores, scores_to_draw
from fsclf.validation.evaluation import Evaluation
from fsclf_cli import terminal

COLUMNS, LINES = 30, 10  # of one picture; a character holds 2 by 4 dots
DOTS = np.array([[1, 8], [2, 16], [4, 32], [64, 128]])
COLOURS = ("36", "33", "35", "32")


def render(evaluation: Evaluation, draw: bool) -> str:
    parts, datasets = [], summaries.datasets(evaluation)
    for results in datasets.values():
        parts.append(terminal.styled(terminal.inert(summaries.heading(results[0])), terminal.BOLD))
        if len(evaluation.results) == 1:
            parts += map(_table, summaries.details(results[0]))
        else:
            parts.append(_table(summaries.ranking(results, evaluation.metric)))
            parts += map(_table, summaries.against_best(evaluation, results) if len(datasets) == 1 else [])
    parts += map(_table, summaries.tests(evaluation))
    if draw and len(datasets) == 1 and (curves := scores_to_draw(evaluation.entries)[: len(COLOURS)]):
        parts.append("\n".join(_pictures(curves)))
    return "\n\n".join(parts)


def _table(summary: summaries.Summary) -> str:
    title, notes = terminal.inert(summary.title), map(terminal.inert, summary.notes)
    return "\n".join(filter(None, [title, terminal.table(summary.header, summary.rows), *notes]))


def _pictures(curves: list[Scores]) -> Iterator[str]:
    yield f"  {'ROC':<{COLUMNS}}      Precision against recall"
    rows = zip(_picture([each.roc() for each in curves]), _picture([each.precision_recall() for each in curves]))
    for line, (left, right) in enumerate(rows):
        mark = {0: "1", LINES - 1: "0"}.get(line, " ")
        yield f"{mark}│{left}    {mark}│{right}"
    yield "    ".join([f" └{'─' * COLUMNS}"] * 2)
    yield "    ".join(f"  0{name:^{COLUMNS - 2}}1" for name in ("false positive rate", "recall"))
    yield "  ".join(terminal.styled(f"⣿ {terminal.inert(each.name)}", colour) for each, colour in zip(curves, COLOURS))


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
