"""What a model computes, as a person reads it at the terminal."""

import textwrap
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from fsclf_cli import terminal

if TYPE_CHECKING:
    from fsclf.model.model import Model

MOST_ROWS = 250
BIN_WIDTH = 44
MOST_FEATURES = 1_000  # the importances of a wider model take seconds to measure
IN_FULL = "`--format csv` gives them all"
SIGNIFICANT = ("coefficient", "low", "high")  # columns in the user's units, which three decimals may not suit


def terms_text(model: "Model") -> str:
    title = terminal.styled("terms:", terminal.BOLD)
    if len(model.columns.names) > MOST_FEATURES:
        return f"\n{title} too many to show; {IN_FULL}"
    sheet = model.terms()
    header, rows = list(sheet.columns), sheet.as_rows()
    shown = [[_cell(name, value) for name, value in zip(header, row)] for row in rows[:MOST_ROWS]]
    if "bin" in header:
        shown = list(_as_card(shown))
    more = [f"and {len(rows) - MOST_ROWS:,} more; {IN_FULL}"] if len(rows) > MOST_ROWS else []
    return "\n".join([f"\n{title}", terminal.table(header, shown), *more])


def _as_card(rows: list[list[Any]]) -> Iterator[list[Any]]:
    """A points table names each feature once, and runs a bin of many categories over several lines."""
    above = None
    for feature, members, *figures in rows:
        first, *further = textwrap.wrap(members, BIN_WIDTH, subsequent_indent="  ", break_on_hyphens=False)
        yield ["" if feature == above else feature, first, *figures]
        yield from (["", line, *[""] * len(figures)] for line in further)
        above = feature


def _cell(column: str, value: Any) -> Any:
    if value is None:
        return ""
    return f"{value:11.4g}" if column in SIGNIFICANT else value
