"""Noticing that a table from another fsclf command was cut short. fsclf ends every line that it writes."""

from fsclf.errors import DataError
from fsclf.tables.cells.numbers import is_plain
from fsclf.tables.roles import MARK

SINGLE_PRECISION = 3e-7
COMPARED_ROWS = 20


def is_own_stream(header: list[str]) -> bool:
    are_predictions = "predicted" in header and any(name.startswith("p_") for name in header)
    return are_predictions or header[-1].startswith(MARK)


def refuse_cut_stream(header: list[str], ending: str, separator: str, name: str) -> None:
    """A script or an editor may drop the last line break, so a last row that is plainly whole passes without it."""
    if not ending.endswith("\n") and not _last_row_is_whole(header, ending, separator):
        raise DataError(
            f"{name} ends in the middle of a line, so it was cut short; run the command that made it again, "
            "or add a line break if it is whole"
        )


def _last_row_is_whole(header: list[str], ending: str, separator: str) -> bool:
    *earlier, last = (line.split(separator) for line in ending.split("\n")[-COMPARED_ROWS:])
    if len(last) < len(header):
        return False
    if not header[-1].startswith("p_"):
        return header[-1].startswith(MARK)  # whose cells are empty, and so cannot be cut
    class_count = sum(name.startswith("p_") for name in header)
    shortfalls = [_shortfall(row[-class_count:]) for row in earlier]
    rounding = max((shortfall for shortfall in shortfalls if shortfall < 1), default=0)
    return _shortfall(last[-class_count:]) <= rounding + SINGLE_PRECISION


def _shortfall(cells: list[str]) -> float:
    """How far a row's probabilities are from adding up to 1. One probability alone says nothing."""
    probabilities = [cell.strip(' "').replace(",", ".") for cell in cells]
    if not all(map(is_plain, probabilities)):
        return 1
    return abs(1 - sum(map(float, probabilities))) if len(probabilities) > 1 else 0
