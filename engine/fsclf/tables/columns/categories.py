"""Text as categories: finding them in training, and finding them again in new rows."""

import re
from collections.abc import Sequence

import numpy as np

from fsclf.tables.cells.labels import label_key, tidy, truth_key
from fsclf.tables.cells.numbers import missing_spellings
from fsclf.tables.columns.text import Text
from fsclf.tables.dataset import FEW_CATEGORIES, POOLED

NEW = -1  # in place of the position of a category that training never saw
RARE_ROWS = 5  # among many categories, one with fewer rows is pooled
MOST_CATEGORIES = 4_000
TRUTH_VALUES = ("False", "True")

_ABBREVIATION = re.compile(r"[A-Z]{2,5}")


def are_truth_values(cells: Sequence[str], na: Sequence[str]) -> bool:
    """Whether the cells are all spellings of true and false, such as `TRUE`, `True` and `1`."""
    missing = missing_spellings(na)
    return all(label_key(cell) in ("true", "false", "1", "0", *missing) for cell in cells)


def categorise(text: Text, na: Sequence[str]) -> tuple[np.ndarray, tuple[str, ...]]:
    """Each row's position among the categories, or NaN, and those categories in alphabetical order."""
    spellings, missing = [tidy(cell) for cell in text.cells], missing_spellings(na)
    categories = {cell for cell in spellings if cell.casefold() not in missing}
    if "NA" in spellings and "na" not in map(label_key, na) and _are_abbreviations(categories):
        categories.add("NA")  # North America beside EU, or Namibia beside ZA
    positions = {category: at for at, category in enumerate(sorted(categories))}
    return np.array([positions.get(cell, np.nan) for cell in spellings])[text.codes], tuple(positions)


def pool_rare(values: np.ndarray, categories: tuple[str, ...]) -> tuple[np.ndarray, tuple[str, ...]]:
    """Many categories are put in order of size, and the rare ones become one."""
    if len(categories) <= FEW_CATEGORIES:
        return values, categories
    positions = np.nan_to_num(values, nan=len(categories)).astype(np.intp)
    sizes = np.bincount(positions, minlength=len(categories) + 1)[:-1]
    common = np.argsort(-sizes, kind="stable")[: min((sizes >= RARE_ROWS).sum(), MOST_CATEGORIES)]
    new_positions = np.append(np.full(len(categories), len(common)), np.nan)
    new_positions[common] = np.arange(len(common))
    names = tuple(categories[at] for at in common)
    return new_positions[positions], names if len(common) == len(categories) else (*names, POOLED)


class CategoryFinder:
    """Finds a cell's category: the exact one, or the only one that differs in case or spells the same truth value."""

    def __init__(self, categories: tuple[str, ...], na: Sequence[str]) -> None:
        self.exact: dict[str, float] = {category: at for at, category in enumerate(categories)}
        self.unseen = len(categories) - 1 if categories[-1] == POOLED else NEW
        self.loose: dict[str, float] = {}
        for at, key in enumerate(map(truth_key, categories)):
            self.loose[key] = self.unseen if key in self.loose else at
        self.missing = missing_spellings(na)

    def find(self, cell: str) -> float:
        """The category's position, NaN if the cell is missing, or `NEW`."""
        if (position := self.exact.get(tidy(cell))) is not None:
            return position
        return np.nan if label_key(cell) in self.missing else self.loose.get(truth_key(cell), self.unseen)


def _are_abbreviations(categories: set[str]) -> bool:
    return bool(categories) and all(map(_ABBREVIATION.fullmatch, categories))
