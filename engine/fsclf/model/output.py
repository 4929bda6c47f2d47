"""The columns that predictions have, whichever command writes them."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
import pyarrow as pa

from fsclf.errors import DataError

FIRST_COPY = "first_copy"  # the column by which `crossval` tells `evaluate` which rows are copies
OWN_COLUMNS = ("actual", "predicted", "recipe", "repeat", "fold", "row", FIRST_COPY)


def outcome_columns(classes: Sequence[str], predicted: np.ndarray, probabilities: np.ndarray) -> dict[str, Any]:
    chances = {f"p_{name}": column for name, column in zip(classes, probabilities.T)}
    return {"predicted": pa.array(classes).take(predicted), **chances}


def refuse_clashes(carried: Iterable[str], classes: Sequence[str], where: str, has_points: bool = False) -> None:
    own = {*OWN_COLUMNS, *(f"p_{name}".casefold() for name in classes), *(["points"] if has_points else [])}
    if clashing := sorted(name for name in carried if name.casefold() in own):
        raise DataError(f"{where}: the carried column {clashing[0]!r} has a name that predictions use; rename it")
