"""Row weights. A row of weight 2 counts as two rows."""

import numpy as np

from fsclf.errors import DataError
from fsclf.tables.roles import Roles
from fsclf.tables.table import Table


def read_weights(table: Table, column: str, needed: np.ndarray | None = None) -> np.ndarray:
    """The weight of every row. The `needed` rows, or else all, must have a number that is not negative."""
    place, style = table.places([column]), Roles(decimal=table.roles.decimal)
    weights = np.concatenate(list(table.map(lambda block: block.numbers(place, style).values[:, 0])))
    rows = np.arange(len(weights)) if needed is None else needed
    unusable = rows[~(weights[rows] >= 0)]
    if len(unusable):
        cell = table.text([column])[column][int(unusable[0])].as_py()
        found = repr(cell[:60]) if cell.strip() else "a blank"
        where = table.where(table.lines()[unusable[0]], column)
        raise DataError(f"{where}: a weight is a number of 0 or more, not {found}; mend it or remove the row")
    return weights
