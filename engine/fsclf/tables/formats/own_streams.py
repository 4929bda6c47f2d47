"""Noticing that a table from another fsclf command was cut short. fsclf ends every line that it writes."""

from fsclf.errors import DataError
from fsclf.tables.cells.numbers import is_plain
from fsclf.tables.roles import MARK

SINGLE_PRECISION = 3e-7


def is_own_stream(header: list[str]) -> bool:
    are_predictions = "predicted" in header and any(name.startswith("p_") for name in header)
    return are_predictions or header[-1].startswith(MARK)


def refuse_cut_stream(header: list[str], ending: str, separator: str, name: str) -> None:
    """Predictions that were typed by hand may lack the last line break, so their probabilities have to show a cut."""
    if ending.endswith("\n"):
        return
    if header[-1].startswith("p_"):
        class_count = sum(name.startswith("p_") for name in header)
        *earlier, last = (_shortfall(line.split(separator), header, class_count) for line in ending.split("\n")[-20:])
        if last <= max((shortfall for shortfall in earlier if shortfall < 1), default=0) + SINGLE_PRECISION:
            return
    raise DataError(
        f"{name} ends in the middle of a line, so it was cut short; run the command that made it again, "
        "or add a line break if it is whole"
    )


def _shortfall(cells: list[str], header: list[str], class_count: int) -> float:
    """How far a row's probabilities are from adding up to 1. One probability alone says nothing."""
    probabilities = [cell.strip(' "').replace(",", ".") for cell in cells[-class_count:]]
    if len(cells) < len(header) or not all(map(is_plain, probabilities)):
        return 1
    return abs(1 - sum(map(float, probabilities))) if class_count > 1 else 0
