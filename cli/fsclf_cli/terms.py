"""What a model computes, as a person reads it at the terminal."""

from typing import Any

from fsclf_cli import terminal

MOST_ROWS = 250
MOST_FEATURES = 1_000  # the importances of a wider model take seconds to measure
IN_FULL = "`--format csv` gives them all"
SIGNIFICANT = ("coefficient", "low", "high")  # columns in the user's units, which three decimals may not suit


def terms_text(model: Any) -> str:
    title = terminal.styled("terms:", terminal.BOLD)
    if len(model.columns.names) > MOST_FEATURES:
        return f"\n{title} too many to show; {IN_FULL}"
    sheet = model.terms()
    header, rows = list(sheet.columns), sheet.as_rows()
    shown = [[_cell(name, value) for name, value in zip(header, row)] for row in rows[:MOST_ROWS]]
    if "bin" in header:  # a points table names each feature once
        for row, above in zip(shown[1:], rows):
            row[0] = "" if row[0] == above[0] else row[0]
    more = [f"and {len(rows) - MOST_ROWS:,} more; {IN_FULL}"] if len(rows) > MOST_ROWS else []
    return "\n".join([f"\n{title}", terminal.table(header, shown), *more])


def _cell(column: str, value: Any) -> Any:
    if value is None:
        return ""
    return f"{value:11.4g}" if column in SIGNIFICANT else value
