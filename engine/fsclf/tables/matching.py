"""Reading new rows the way a model's training rows were read: by name, and typed as then."""

from collections import Counter
from collections.abc import Callable, Collection
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from fsclf.errors import DataError, listing
from fsclf.runtime.progress import log
from fsclf.tables.cells.labels import truth_key
from fsclf.tables.columns import codes
from fsclf.tables.columns.categories import NEW, CategoryFinder, are_truth_values
from fsclf.tables.columns.codes import Codes
from fsclf.tables.columns.dates import days_before, days_of
from fsclf.tables.columns.text import Text
from fsclf.tables.dataset import Columns
from fsclf.tables.formats.decimals import find_decimal_mark
from fsclf.tables.roles import Roles, is_same_encoder
from fsclf.tables.table import Block, Table


@dataclass(frozen=True)
class Match:
    """Where a model's features stand in a table."""

    table: Table
    columns: Columns
    places: np.ndarray  # -1 for an absent feature
    na: Codes
    special: Codes
    period: str | None  # the column from which dates are measured back
    adjustments: tuple[Callable[[Block, np.ndarray], np.ndarray], ...] = ()  # for counts and batches, in order

    @classmethod
    def of(
        cls, table: Table, columns: Columns, trained_with: Roles, allow_missing: bool, unused: Collection[str] = ()
    ) -> "Match":
        """The `unused` features had no values in training, so whatever they hold now is not read."""
        _check_style_and_platform(table, trained_with, allow_missing)
        _check_encoder(table, trained_with)
        places = _find_features(table, columns, trained_with, allow_missing, set(unused))
        table = table.with_roles(na=trained_with.na, checked=trained_with.na + trained_with.special)
        na, special = Codes.of(table, table.roles.na, "--na"), Codes.of(table, trained_with.special, "--special")
        period = None
        if columns.dates_before is not None:
            purpose = f"the period, from which the model measures {listing(list(columns.dates))} back"
            period = table.require(table.roles.time or columns.dates_before, purpose)
        return cls(table, columns, places, na, special, period)

    def read(self, block: Block) -> tuple[np.ndarray, Counter[str]]:
        """The block's features, and how many cells of each held a new category, which counts as missing."""
        X, new, faults = self.read_leniently(block)
        if faults:
            row = min(faults)
            raise DataError(f"{self.table.name}, {self.table.name_rows(block.lines[row])}, {faults[row]}")
        return X, new

    def read_leniently(self, block: Block) -> tuple[np.ndarray, Counter[str], dict[int, str]]:
        """As `read`, and also what is wrong with each of the block's rows that cannot be read."""
        columns = self.columns
        X, has_words = self._read_numbers(block)
        new, faults = Counter[str](), dict[int, str]()
        for at in np.union1d(self._coded, np.flatnonzero(has_words)).tolist():
            name, values, text = columns.names[at], X[:, at], Text.of(block.cells(self.places[[at]]))
            if name in columns.categories:
                values[:] = np.array([self._finders[name].find(cell) for cell in text.cells])[text.codes]
                new[name] = int((values == NEW).sum())
                values[values == NEW] = np.nan
                continue
            for row in np.flatnonzero(self._read_coded(at, values, text)).tolist():
                faults.setdefault(row, _fault(name, text.cell(row), "date" if name in columns.dates else "number"))
        if self.period is not None:
            self._measure_back(X, Text.of(block.cells(self.table.places([self.period]))), faults)
        for adjust in self.adjustments:
            X = adjust(block, X)
        return X, +new, faults

    @cached_property
    def _finders(self) -> dict[str, CategoryFinder]:
        categories = self.columns.categories
        return {name: CategoryFinder(categories[name], self._codes(self.na, name)) for name in categories}

    @cached_property
    def _coded(self) -> np.ndarray:
        """The features that take more to read than plain numbers do."""
        columns, header = self.columns, self.table.header
        typed = {*columns.categories, *columns.dates, *columns.specials}
        with_codes = {*self.na.by_column, *self.special.by_column}
        return np.array(
            [
                at
                for at, (name, place) in enumerate(zip(columns.names, self.places.tolist()))
                if place >= 0 and (name in typed or header[place] in with_codes or self.special.everywhere)
            ],
            int,
        )

    def _codes(self, option: Codes, feature: str) -> tuple[str, ...]:
        return option.for_column(self.table.find(feature) or feature)

    def _read_numbers(self, block: Block) -> tuple[np.ndarray, np.ndarray]:
        """Every feature that is not a category as plain numbers, and which features hold words."""
        numeric = np.flatnonzero((self.places >= 0) & (self.columns.levels == 0))
        values, words = block.numbers(self.places[numeric], self.table.roles)
        has_words = np.zeros(len(self.places), bool)
        has_words[numeric] = words.any(axis=0) if words.any() else False
        if len(numeric) == len(self.places):
            return values, has_words
        X = np.full((len(values), len(self.places)), np.nan)
        X[:, numeric] = values
        return X, has_words

    def _read_coded(self, feature: int, values: np.ndarray, text: Text) -> np.ndarray:
        """Complete a column of numbers or dates in place. Returns which rows hold a word that means nothing."""
        name = self.columns.names[feature]
        na, specials = self._codes(self.na, name), self.columns.specials.get(name, ())
        if name in self.columns.dates:
            values[:] = days_of(text, self.columns.dates[name], (*na, *self._codes(self.special, name)))
        elif are_truth_values(text.cells, na):
            values[:] = np.array([{"1": 1, "0": 0}.get(truth_key(cell), np.nan) for cell in text.cells])[text.codes]
        blanks = (
            *na,
            *(code for code in self._codes(self.special, name) if code not in specials),
        )
        words = codes.words_among(values, text, blanks)
        codes.mark_special_numbers(values, specials)
        if name not in self.columns.dates:
            values[np.isin(values, codes.as_numbers(blanks))] = np.nan
        return codes.mark_special_words(values, text, words, specials)

    def _measure_back(self, X: np.ndarray, periods: Text, faults: dict[int, str]) -> None:
        days = days_of(periods, self.columns.period_order)
        for row in np.flatnonzero(np.isnan(days)).tolist():
            faults.setdefault(row, f"column {self.period!r}: {periods.cell(row)[:60]!r} is not a time; mend it")
        days_before(days, X, self.columns)


def find_as_trained(table: Table, name: str, trained_with: Roles) -> str | None:
    """The column that stands for one of the training table's. That is never its namesake, as PGR is of pgr."""
    found = table.find(name)
    return None if found != name and name in trained_with.namesakes else found


def _fault(name: str, cell: str, kind: str) -> str:
    return f"column {name!r}: {cell[:60]!r} is not a {kind}; mend it, or pass it to --na if it means missing"


def _find_features(
    table: Table, columns: Columns, trained_with: Roles, allow_missing: bool, unused: set[str]
) -> np.ndarray:
    """Each feature's place in the table, or -1."""
    own = {*columns.names, trained_with.target}
    places, absent = np.full(len(columns.names), -1), []
    found = {}
    for at, name in enumerate(columns.names):
        if name in unused:
            continue
        there = table.find(name)
        if there is None or (there != name and there in own):
            absent.append(repr(name))
        else:
            found[at] = there
    if absent and (not allow_missing or len(absent) == len(places)):
        advice = "is it the right table?" if len(absent) == len(places) else "--allow-missing imputes them"
        raise DataError(f"{table.name} lacks columns that the model needs: {listing(absent)}; {advice}")
    if absent:
        log.warning(f"{table.name}: absent columns are imputed: {listing(absent)}")
    places[list(found)] = table.places(list(found.values()))
    return places


def _check_encoder(table: Table, trained_with: Roles) -> None:
    """The vectors of two encoders have the same column names, and nothing else in common."""
    theirs, ours = table.roles.encoder, trained_with.encoder
    if theirs and not ours:
        log.warning(f"{table.name} holds vectors of {theirs}; the model does not know its encoder, so check it is that")
    elif theirs and ours and not is_same_encoder(theirs, ours):
        raise DataError(
            f"{table.name} holds vectors of {theirs}, and the model was trained on those of {ours}; "
            "give `predict` the folder of photos, or export them from an index with the model's encoder"
        )


def _check_style_and_platform(table: Table, trained_with: Roles, allow_missing: bool) -> None:
    if trained_with.decimal == "," and table.delimiter == "\t" and not table.roles.decimal:
        find_decimal_mark(table, commas_are_usual=True)  # refuses if points may be thousands, as in training
    theirs, ours = table.roles.platform, trained_with.platform
    if theirs and ours and theirs != ours:
        problem = f"{table.name} is from platform {theirs} and the model from {ours}"
        if not allow_missing:
            raise DataError(f"{problem}; if their probes are the same, pass --allow-missing")
        log.warning(problem)
