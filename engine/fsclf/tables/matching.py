"""Reading new rows the way a model's training rows were read: by name, and typed as then."""

from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass

import numpy as np

from fsclf.errors import DataError, listing
from fsclf.runtime.progress import log
from fsclf.tables.cells.labels import label_key, tidy
from fsclf.tables.cells.numbers import missing_spellings
from fsclf.tables.dataset import Columns
from fsclf.tables.formats.decimals import find_decimal_mark
from fsclf.tables.roles import Roles
from fsclf.tables.table import Block, Table


@dataclass(frozen=True)
class Match:
    """Where a model's features stand in a table."""

    table: Table
    columns: Columns
    places: np.ndarray  # -1 for an absent feature

    @classmethod
    def of(
        cls, table: Table, columns: Columns, trained_with: Roles, allow_missing: bool, unused: Collection[str] = ()
    ) -> "Match":
        """The `unused` features had no values in training, so whatever they hold now is not read."""
        own, unused = set(columns.names), set(unused)
        found = [None if name in unused else table.find(name) for name in columns.names]
        found = [None if there != name and there in own else there for name, there in zip(columns.names, found)]
        absent = [repr(name) for name, there in zip(columns.names, found) if there is None and name not in unused]
        if trained_with.decimal == "," and table.delimiter == "\t" and not table.roles.decimal:
            find_decimal_mark(table, commas_are_usual=True)  # refuses if points may be thousands, as in training
        platforms = trained_with.platform, table.roles.platform
        if all(platforms) and platforms[0] != platforms[1]:
            problem = f"{table.name} is from platform {platforms[1]} and the model from {platforms[0]}"
            if not allow_missing:
                raise DataError(f"{problem}; if their probes are the same, pass --allow-missing")
            log.warning(problem)
        if absent and (not allow_missing or len(absent) == len(found)):
            advice = "is it the right table?" if len(absent) == len(found) else "--allow-missing imputes them"
            raise DataError(f"{table.name} lacks columns that the model needs: {listing(absent)}; {advice}")
        if absent:
            log.warning(f"{table.name}: absent columns are imputed: {listing(absent)}")
        places = np.full(len(found), -1)
        places[[name is not None for name in found]] = table.places([name for name in found if name is not None])
        return cls(table.with_roles(na=trained_with.na), columns, places)

    def read(self, block: Block) -> tuple[np.ndarray, Counter[str]]:
        """The block's features, and how many cells of each held a new category, which counts as missing."""
        present, levels = self.places >= 0, self.columns.levels
        numeric = np.flatnonzero(present & (levels == 0))
        values, words = block.numbers(self.places[numeric], self.table.roles)
        if words.any():
            row, at = np.argwhere(words)[0]
            word = block.cells(self.places[numeric[[at]]])[row].as_py()
            where = self.table.where(block.lines[row], self.columns.names[numeric[at]])
            raise DataError(f"{where}: {word[:60]!r} is not a number; mend it, or pass it to --na if it means missing")
        new: Counter[str] = Counter()
        if len(numeric) == len(levels):
            return values, new

        X = np.full((len(values), len(levels)), np.nan)
        X[:, numeric] = values
        for at in np.flatnonzero(present & (levels > 0)):
            name, coded = self.columns.names[at], block.cells(self.places[[at]]).dictionary_encode()
            codes = self._look_up(coded.dictionary.to_pylist(), self.columns.categories[name])[coded.indices.to_numpy()]
            X[:, at] = np.where(codes < 0, np.nan, codes)
            new[name] = int((codes < 0).sum())
        return X, +new

    def _look_up(self, cells: list[str], categories: tuple[str, ...]) -> np.ndarray:
        """Each cell's category: the exact one, or the only one that differs in case; NaN if missing, -1 if new."""
        exact: dict[str, float] = {category: at for at, category in enumerate(categories)}
        loose = dict.fromkeys(missing_spellings(self.table.roles.na), np.nan)
        for at, key in enumerate(map(label_key, categories)):
            loose[key] = -1 if key in loose else at
        return np.array([exact.get(tidy(cell), loose.get(label_key(cell), -1)) for cell in cells], dtype=float)
