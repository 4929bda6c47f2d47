"""Codes among numbers: those that mean missing, and the special ones that are values of their own."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from fsclf.tables.casting import columns_matching
from fsclf.tables.cells.labels import label_key
from fsclf.tables.cells.numbers import is_plain, missing_spellings
from fsclf.tables.columns.text import Text
from fsclf.tables.dataset import special_value
from fsclf.tables.table import Table

MOST_SPECIAL_WORDS = 20
RECURRING_ROWS = 5  # a word in this many rows is no slip
FEW_ROWS, FEW_ROWS_SHARE = 3, 0.02  # nor is a word in this many, if they are this share of a short table

_STATA_MISSING = re.compile(r"\.[A-Za-z_]")


@dataclass(frozen=True)
class Codes:
    """The values of `--na` or `--special`."""

    everywhere: tuple[str, ...]
    by_column: dict[str, tuple[str, ...]]

    @classmethod
    def of(cls, table: Table, values: Sequence[str], option: str) -> "Codes":
        """Each value is `VALUE` or `COL=VALUE`. In one such as `>=20`, nothing before the sign could be a name."""
        everywhere, by_column = [], dict[str, tuple[str, ...]]()
        for value in values:
            pattern, sign, code = value.partition("=")
            if not sign or not pattern.strip("<>!~ "):
                everywhere.append(value.strip())
                continue
            for name in columns_matching(table, pattern, option, required=value not in table.roles.checked):
                by_column[name] = (*by_column.get(name, ()), code.strip())
        return cls(tuple(everywhere), by_column)

    def for_column(self, name: str) -> tuple[str, ...]:
        return (*self.everywhere, *self.by_column.get(name, ()))


def as_numbers(codes: Sequence[str]) -> list[float]:
    """Those of the codes that are numbers."""
    return [float(code) for code in codes if is_plain(code)]


def words_among(values: np.ndarray, text: Text, na: Sequence[str]) -> dict[int, str]:
    """The cells that gave no value and do not mean missing, by their positions in the text."""
    missing = missing_spellings(na, among_numbers=True)
    unread = np.flatnonzero(np.bincount(text.codes[np.isnan(values)])).tolist()
    words = {at: text.cells[at].strip() for at in unread}
    return {at: w for at, w in words.items() if w.casefold() not in missing and not _STATA_MISSING.fullmatch(w)}


def recurring_words(words: dict[int, str], text: Text) -> list[str]:
    """The words that are too common to be slips, such as `50plus` among ages, each in its commonest spelling."""
    rows, spellings = Counter[str](), dict[str, str]()
    for at in sorted(words, key=lambda at: (-text.counts[at], words[at])):
        rows[spellings.setdefault(label_key(words[at]), words[at])] += int(text.counts[at])
    least = min(RECURRING_ROWS, max(FEW_ROWS, FEW_ROWS_SHARE * len(text.codes)))
    return sorted(word for word, count in rows.most_common(MOST_SPECIAL_WORDS) if count >= least)


def mark_special_numbers(values: np.ndarray, specials: Sequence[str]) -> None:
    """Put special values in the place of the numbers that are special codes."""
    for position, code in enumerate(specials):
        if is_plain(code):
            values[values == float(code)] = special_value(position)


def mark_special_words(values: np.ndarray, text: Text, words: dict[int, str], specials: Sequence[str]) -> np.ndarray:
    """Put special values in the rows of the words that are special codes. Returns which rows hold other words."""
    positions = {label_key(code): position for position, code in enumerate(specials)}
    marks, is_stray = np.zeros(len(text.cells)), np.zeros(len(text.cells), bool)
    for at, word in words.items():
        if (position := positions.get(label_key(word))) is None:
            is_stray[at] = True
        else:
            marks[at] = special_value(position)
    row_marks = marks[text.codes]
    np.copyto(values, row_marks, where=row_marks != 0)
    return is_stray[text.codes]
