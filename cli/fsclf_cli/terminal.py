"""What a person sees: messages and progress on standard error, and aligned tables. Users' text stays text."""

import logging
import os
import re
import sys
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NoReturn, TextIO
from unicodedata import east_asian_width

from fsclf.runtime.progress import log, watcher

CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
BOLD, RED, YELLOW = "1", "31", "33"


def inert(text: object) -> str:
    """The text with its control characters spelt out, so that it cannot steer the terminal."""
    return CONTROL.sub(lambda found: ascii(found[0])[1:-1], str(text))


def styled(text: str, style: str, stream: TextIO | None = None) -> str:
    coloured = (stream or sys.stdout).isatty() and not os.environ.get("NO_COLOR")
    return f"\x1b[{style}m{text}\x1b[0m" if coloured else text


def fail(message: str, status: int) -> NoReturn:
    print(styled("fsclf: error:", RED, sys.stderr), inert(message), file=sys.stderr)
    sys.exit(status)


def tell(message: str) -> None:
    """Show a result that was asked for but has no place on standard output."""
    if log.isEnabledFor(logging.WARNING):
        print(inert(message), file=sys.stderr)


class _Messages(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        prefix = styled("fsclf: warning: ", YELLOW, sys.stderr) if record.levelno >= logging.WARNING else ""
        sys.stderr.write(f"{prefix}{inert(record.getMessage())}\n")


def listen(verbose: bool, quiet: bool) -> None:
    """Show warnings, and at a terminal also summaries and progress. `verbose` adds summaries; `quiet` hides all."""
    attended = sys.stderr.isatty() and not quiet
    log.handlers, log.propagate = [_Messages()], False
    log.setLevel(logging.ERROR if quiet else logging.INFO if verbose or attended else logging.WARNING)
    watcher.set(_progress_bar if attended else None)


def _progress_bar(items: Iterable[Any], description: str, total: int | None) -> Iterator[Any]:
    from rich.console import Console
    from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeRemainingColumn

    columns = (
        TextColumn("{task.description}", markup=False),
        BarColumn(),
        MofNCompleteColumn(),
        TextColumn("{task.fields[rate]}"),
        TimeRemainingColumn(),
    )
    watcher.set(None)  # one bar at a time: loops inside this one run unseen
    try:
        with Progress(*columns, console=Console(stderr=True), transient=True, redirect_stdout=False) as bar:
            task = bar.add_task(inert(description), total=total, rate="")
            for item in items:
                yield item
                speed = bar.tasks[task].speed
                bar.update(task, advance=1, rate=f"{speed:.1f}/s" if speed else "")
    finally:
        watcher.set(_progress_bar)


def table(header: Sequence[str], rows: Iterable[Sequence[object]], right: Sequence[str] = ()) -> str:
    """Aligned columns: numbers to the right, with three decimals, and text to the left unless `right` names it."""
    rows = list(rows)
    to_the_right = [
        name in right or any(isinstance(row[column], int | float) for row in rows) for column, name in enumerate(header)
    ]
    cells = [[_cell(value) for value in row] for row in [header, *rows]]
    widths = [max(map(_width, column)) for column in zip(*cells)]
    heading, *lines = ("  ".join(map(_padded, row, widths, to_the_right)).rstrip() for row in cells)
    return "\n".join([styled(heading, BOLD), *lines])


def _padded(cell: str, width: int, to_the_right: bool) -> str:
    gap = " " * (width - _width(cell))
    return gap + cell if to_the_right else cell + gap


def _cell(value: object) -> str:
    if isinstance(value, float):
        return f"{value:.3f}" if value == 0 or 0.0005 <= abs(value) < 1e9 else f"{value:.1e}"
    if isinstance(value, bool):
        return "yes" if value else "no"
    return "-" if value is None else inert(value)


def _width(text: str) -> int:
    return sum(2 if east_asian_width(character) in "WF" else 1 for character in text)
