"""Reading the columns that may be features, and settling each one's type from what it holds."""

import re
from dataclasses import dataclass, field

import numpy as np

from fsclf.errors import DataError, listing
from fsclf.tables.cells.labels import label_key
from fsclf.tables.cells.numbers import is_plain
from fsclf.tables.columns import categories, codes
from fsclf.tables.columns.codes import Codes
from fsclf.tables.columns.dates import are_mostly_dates, compact_date_columns, days_of, order_of_dates
from fsclf.tables.columns.text import Text, read_text
from fsclf.tables.dataset import FEW_CATEGORIES, Columns
from fsclf.tables.findings import Finding
from fsclf.tables.table import Block, Table

NEARLY_ALL = 0.9
FEW_NUMBERS = 10

_IN_ANOTHER_STYLE = re.compile(r"[-+]?\d+,\d+|[-+]?\d+\.\d+")
_WITH_A_UNIT = re.compile(r"[-+]?\d[\d.,]* \D{1,6}|(?:EUR|USD|GBP|CHF|CNY) ?[-+]?\d[\d.,]*")


@dataclass(frozen=True)
class Features:
    """Every row of the columns that may be features, and the text of the others."""

    X: np.ndarray
    columns: Columns
    lines: np.ndarray
    texts: dict[str, Text]  # of each column that is not plain numbers, feature or not
    unique_texts: list[str]  # columns of text that differs in nearly every row, which X leaves blank
    findings: list[Finding]


def read_features(table: Table, names: list[str], others: list[str], na: Codes) -> Features:
    """Read `names` as numbers, dates or categories, and `others` as text."""
    X, has_words, lines = _read_numbers(table, names)
    textual = {names[at]: at for at in np.flatnonzero(has_words).tolist()}
    texts = read_text(table, [*others, *textual])
    reader = _TypeReader(table, lines, na, Codes.of(table, table.roles.special, "--special"))

    reader.read_numeric_codes(X, names)
    for at in compact_date_columns(X):
        if names[at] not in textual and names[at] not in reader.specials:
            reader.read_compact_dates(names[at], X[:, at])
    for name, at in textual.items():
        reader.read_words(name, X[:, at], texts[name])
    columns = Columns(tuple(names), reader.categories, reader.specials, reader.dates, covariates=table.roles.covariate)
    return Features(X, columns, lines, texts, reader.unique_texts, reader.findings)


def is_nearly_unique(text: Text) -> bool:
    """Whether nine rows in ten, of those that are not blank, hold a text of their own."""
    blanks = text.counts[text.cells.index("")] if "" in text.cells else 0
    return len(text.cells) - bool(blanks) > max(NEARLY_ALL * (len(text.codes) - blanks), 4)


def _read_numbers(table: Table, names: list[str]) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The columns as numbers, which of them need a look at their text, and each row's line."""
    places = table.places(names)

    def read_block(block: Block) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        values, words = block.numbers(places, table.roles)
        return values, words.max(axis=0, initial=False), block.lines

    values, has_words, lines = zip(*table.map(read_block))
    if not sum(map(len, lines)):
        raise DataError(f"{table.name} has a header but no rows")
    declared = np.isin(places, table.places(table.roles.categorical))
    return np.concatenate(values), np.vstack([*has_words, declared]).max(axis=0), np.concatenate(lines)


@dataclass
class _TypeReader:
    """Completes columns of X in place, and notes what each turned out to be."""

    table: Table
    lines: np.ndarray
    na: Codes
    special: Codes
    categories: dict[str, tuple[str, ...]] = field(default_factory=dict)
    specials: dict[str, tuple[str, ...]] = field(default_factory=dict)
    dates: dict[str, str] = field(default_factory=dict)
    unique_texts: list[str] = field(default_factory=list)
    findings: list[Finding] = field(default_factory=list)

    def read_numeric_codes(self, X: np.ndarray, names: list[str]) -> None:
        """Apply the values of `--na COL=` and `--special` that are numbers, such as -9."""
        for at, name in enumerate(names if self.na.by_column else ()):
            if missing := codes.as_numbers(self.na.by_column.get(name, ())):
                X[np.isin(X[:, at], missing), at] = np.nan
        for at, name in enumerate(names if self.table.roles.special else ()):
            numbers = {float(code): code for code in self.special.for_column(name) if is_plain(code)}
            if found := tuple(code for number, code in numbers.items() if (X[:, at] == number).any()):
                self.specials[name] = found
                codes.mark_special_numbers(X[:, at], found)

    def read_compact_dates(self, name: str, values: np.ndarray) -> None:
        values[:], self.dates[name] = days_of(Text.of_numbers(values), "ymd"), "ymd"

    def read_words(self, name: str, values: np.ndarray, text: Text) -> None:
        """Settle a column in which some cells are not numbers, or which the user calls categorical."""
        na = self.na.for_column(name)
        if name in self.table.roles.categorical:
            return self._read_categories(name, values, text)
        if categories.are_truth_values(text.cells, na):
            return self._read_truth_values(name, values, text)
        if are_mostly_dates(text):
            return self._read_dates(name, values, text)
        words = codes.words_among(values, text, na)
        if self._are_measurements(name, values, text, words):
            return self._read_special_words(name, values, text, words, "number")
        if is_nearly_unique(text) and name not in self.table.roles.named_features:
            self.unique_texts.append(name)
            return values.fill(np.nan)
        return self._read_categories(name, values, text)

    def _read_categories(self, name: str, values: np.ndarray, text: Text) -> None:
        self.specials.pop(name, None)
        values[:], found = categories.categorise(text, self.na.for_column(name))
        if found:
            self.categories[name] = found

    def _read_truth_values(self, name: str, values: np.ndarray, text: Text) -> None:
        finder = categories.CategoryFinder(categories.TRUTH_VALUES, self.na.for_column(name))
        values[:] = np.array([finder.find(cell) for cell in text.cells])[text.codes]
        self.categories[name] = categories.TRUTH_VALUES

    def _read_dates(self, name: str, values: np.ndarray, text: Text) -> None:
        na = self.na.for_column(name)
        try:
            self.dates[name] = order_of_dates(text, f"column {name!r}", na)
        except DataError as error:
            message = f"{error}, or name the column with --categorical or --drop"
            self.findings.append(Finding.stop("unreadable_date", [name], message))
            return values.fill(np.nan)
        self.specials.pop(name, None)
        values[:] = days_of(text, self.dates[name], (*na, *self.special.for_column(name)))
        return self._read_special_words(name, values, text, codes.words_among(values, text, na), "date")

    def _are_measurements(self, name: str, values: np.ndarray, text: Text, words: dict[int, str]) -> bool:
        """A column of measurements never turns into categories or an identifier in silence."""
        declared = set(map(label_key, self.special.for_column(name)))
        unexplained = {at: word for at, word in words.items() if not declared or label_key(word) not in declared}
        is_known = ~np.isnan(values)
        if not unexplained:
            return not words or bool(is_known.any())
        mostly_numbers = text.counts[list(unexplained)].sum() <= is_known.sum()
        many_numbers = len(np.unique(values[is_known])) > max(len(unexplained), FEW_NUMBERS)
        many_cells = len(text.cells) > FEW_CATEGORIES or is_nearly_unique(text)
        amounts = many_cells and all(map(_WITH_A_UNIT.fullmatch, unexplained.values()))
        return bool(mostly_numbers or many_numbers or amounts or _are_in_another_style(unexplained))

    def _read_special_words(self, name: str, values: np.ndarray, text: Text, words: dict[int, str], kind: str) -> None:
        """Words that are declared or that recur are special codes. Any other word stops the run."""
        present = set(map(label_key, words.values()))
        declared = {key: code for code in self.special.for_column(name) if (key := label_key(code)) in present}
        others = {at: word for at, word in words.items() if label_key(word) not in declared}
        misread = _are_in_another_style(others) or all(map(_WITH_A_UNIT.fullmatch, others.values()))
        recurring = [] if misread else codes.recurring_words(others, text)
        specials = (*self.specials.get(name, ()), *declared.values(), *recurring)
        if specials:
            self.specials[name] = specials
        if recurring:
            message = f"{name!r} has special codes among its {kind}s: {listing(recurring)}; see --special and --na"
            self.findings.append(Finding.note("special_codes", [name], message))

        is_stray = codes.mark_special_words(values, text, words, specials)
        if is_stray.any():
            row = int(is_stray.argmax())
            advice = "check --decimal" if _are_in_another_style(others) else "pass it to --na or --special"
            message = (
                f"{self.table.name_rows(self.lines[row])}, column {name!r}: {text.cell(row)[:60]!r} is not a {kind}; "
                f"mend it, {advice}, or name the column with --categorical or --drop"
            )
            self.findings.append(Finding.stop("stray_word", [name], message))


def _are_in_another_style(words: dict[int, str]) -> bool:
    """Whether the words are all numbers with the other decimal mark."""
    return bool(words) and all(map(_IN_ANOTHER_STYLE.fullmatch, words.values()))
