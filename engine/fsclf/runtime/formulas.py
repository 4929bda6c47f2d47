"""Text that a spreadsheet would run as a formula. A leading apostrophe keeps it text."""

import re

FORMULA_STARTS = "=@\t\r-+"
FORMULA = r"(?s)^([=@\t\r]|[-+].*[^.0-9])"  # in the syntax that Python and Arrow share


def as_text(cell: str) -> str:
    return f"'{cell}" if re.match(FORMULA, cell) else cell


def as_typed(cell: str) -> str:
    """The cell as it was before `as_text`."""
    return cell[1:] if cell.startswith("'") and re.match(FORMULA, cell[1:]) else cell
