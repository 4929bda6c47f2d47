"""Whole numbers that are codes and not amounts, as postcodes are: their order means nothing."""

import re
from dataclasses import replace

import numpy as np

from fsclf.tables.dataset import Dataset
from fsclf.tables.examination.copies import join_copies
from fsclf.tables.examination.counters import whole_number_columns
from fsclf.tables.examination.genes import is_wide
from fsclf.tables.examination.near_copies import find_near_copies
from fsclf.tables.findings import Finding

LEAST_CODE = 100
LEAST_CODES = 10
LEAST_ROWS = 5  # of a code, on average
BEYOND_CHANCE = 5  # standard errors
JAGGED = 0.6  # the share of the differences between all values that is found between neighbouring ones

_POSTCODE = re.compile(r"(?i)(.*[\W_])?(zip|plz|(zip|post|postal)[\W_]?code)\d?")


def find_code_numbers(data: Dataset, trusted: set[str]) -> list[Finding]:
    """The features of long whole numbers that recur, and that are named as postcodes or behave as categories."""
    findings = []
    for at in () if is_wide(data) else whole_number_columns(data):
        name, values = data.columns.names[at], data.X[:, at]
        is_named = bool(_POSTCODE.fullmatch(name))
        if name in trusted or not (is_named or np.fmin.reduce(values) >= LEAST_CODE):
            continue
        known = values[~np.isnan(values)]
        if not len(known) or known.max() < LEAST_CODE or len(known) < LEAST_ROWS * len(np.unique(known)):
            continue
        if is_named:
            evidence = "its name is that of a postcode"
        elif _is_jagged(data, at) and _is_jagged(_one_row_a_group(data), at):
            evidence = "the label's rate jumps from each number to the next"
        else:
            continue
        message = f"{name!r} is read as categories, as {evidence}; if it is an amount, pass it to --use"
        findings.append(Finding.warning("code_numbers", [name], message))
    return findings


def _one_row_a_group(data: Dataset) -> Dataset:
    """The rows of one person share a label, which makes the rate jump at that person's height too."""
    data = data.rows(np.flatnonzero(data.y >= 0))
    if data.groups is None:
        data = replace(data, groups=find_near_copies(data)[0])
    groups, _ = join_copies(data)
    return data if groups is None else data.rows(np.unique(groups, return_index=True)[1])


def _is_jagged(data: Dataset, feature: int) -> bool:
    """Whether neighbouring values differ in their rates beyond chance, and nearly as much as any two values do."""
    rows = (data.y >= 0) & ~np.isnan(data.X[:, feature])
    codes, y = np.unique(data.X[rows, feature], return_inverse=True)[1], data.y[rows]
    sizes = np.bincount(codes)
    if len(sizes) < LEAST_CODES or np.ptp(y) == 0:
        return False
    is_usual = y == np.bincount(y).argmax()
    rates, variance = np.bincount(codes, is_usual) / sizes, is_usual.var()

    # Each of these chi-squares is about 1 by chance, and both are as large as each other if the order means nothing.
    between_neighbours = np.mean(np.square(np.diff(rates)) / (1 / sizes[1:] + 1 / sizes[:-1])) / variance
    between_all = (sizes * np.square(rates - is_usual.mean())).sum() / (len(sizes) - 1) / variance
    error = np.sqrt((3 + np.mean(1 / sizes) / variance) / len(sizes))  # the rates of few rows have long tails
    return bool(between_neighbours - 1 > max(BEYOND_CHANCE * error, JAGGED * (between_all - 1)))
