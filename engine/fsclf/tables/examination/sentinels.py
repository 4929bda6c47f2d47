"""Sentinels: values such as -999 or 31.12.9999 that stand for "unknown", and that no option has declared."""

from collections.abc import Mapping

import numpy as np

from fsclf.errors import listing
from fsclf.runtime.chunks import thinned
from fsclf.tables.columns.text import Text
from fsclf.tables.dataset import Dataset, is_number
from fsclf.tables.findings import Finding, quoted

SAMPLED_CELLS, LEAST_SAMPLED_ROWS = 100_000, 20
LEAST_ROWS = 3  # of the sample
FEW_VALUES, FAR_STEP = 10, 5  # beside so few values, such as 70 and 80, a sentinel lies this many ranges away

_NINES = [10.0**digits - 1 for digits in range(2, 11)] + [99.9, 99.99, 999.9, 999.99, 9999.9, 9999.99]
_USUAL_SENTINELS = [*_NINES, *(-number for number in _NINES), -9, 9999_12_31]


def find_sentinels(data: Dataset, texts: Mapping[str, Text], trusted: set[str]) -> list[Finding]:
    """The lowest or highest value of a column, if it is a date or all nines, and recurs far from the rest."""
    columns = data.columns
    rows = thinned(np.arange(len(data.y)), max(SAMPLED_CELLS // max(len(columns.names), 1), LEAST_SAMPLED_ROWS))
    sample = data.X[rows]
    sample[~is_number(sample)] = np.nan
    extremes = np.array([np.fmin.reduce(sample), np.fmax.reduce(sample)])
    is_suspect = np.isin(extremes, _USUAL_SENTINELS) & (columns.levels == 0)
    is_suspect[:, [columns.names.index(name) for name in columns.dates if name in texts]] = True

    columns_of: dict[str, list[str]] = {}
    for at in np.flatnonzero(is_suspect.any(axis=0)):
        name, values, suspects = columns.names[at], sample[:, at], extremes[is_suspect[:, at], at]
        others = values[~np.isnan(values) & ~np.isin(values, suspects)]
        is_date = name in columns.dates
        for suspect in suspects:
            piled_up = rows[values == suspect]
            if name not in trusted and len(piled_up) >= LEAST_ROWS and _is_far_out(suspect, others, is_date):
                as_typed = texts[name].cell(piled_up[0]).strip() if is_date else f"{suspect:.15g}"
                columns_of.setdefault(as_typed, []).append(name)
    return [_describe(sentinel, names) for sentinel, names in columns_of.items()]


def _is_far_out(suspect: float, others: np.ndarray, is_date: bool) -> bool:
    """Any date may be a sentinel, so a date must lie farther out than a number that is all nines."""
    if len(others) < LEAST_ROWS:
        return False
    gap = np.abs(others - suspect).min()
    if is_date:
        return bool(gap > np.ptp(others))
    least_gap = others.std() if len(np.unique(others)) > FEW_VALUES else FAR_STEP * np.ptp(others)
    return bool(gap > least_gap or suspect < 0 <= others.min())


def _describe(sentinel: str, names: list[str]) -> Finding:
    message = (
        f"{sentinel} recurs far outside the other values of {listing(quoted(names))}, and is taken as it stands; "
        f"if it is a code, pass --special '{names[0]}={sentinel}', or the same to --na if it means missing"
    )
    return Finding.warning("sentinel", names, message)
