"""Text that a spreadsheet would run as a formula. A leading apostrophe keeps it text."""

import re

FORMULA = r"(?s)^([=@\t\r]|[-+].*[^.0-9])"  # in the syntax that Python and Arrow share


def as_text(cell: str) -> str:
    return f"'{cell}" if re.match(FORMULA, cell) else cell
