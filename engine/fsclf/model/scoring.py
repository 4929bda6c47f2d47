"""One pass of a model over a table: reading, scoring and checking, a block at a time and on all cores."""

from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, TypeVar

import numpy as np

from fsclf.errors import DataError
from fsclf.model.checks import Checks
from fsclf.model.tally import Tally
from fsclf.runtime.files import PathLike
from fsclf.runtime.parallel import in_threads
from fsclf.runtime.progress import log, track
from fsclf.tables.matching import Match
from fsclf.tables.rejects import BadRows, Reject
from fsclf.tables.table import Block

if TYPE_CHECKING:
    from fsclf.model.model import Model

R = TypeVar("R")


@dataclass(frozen=True)
class Scoring:
    model: "Model"
    match: Match
    allow_missing: bool = False
    allow_shift: bool = False
    rejects: PathLike | None = None  # where unreadable rows go; without it, the first of them stops the run

    def map(self, finish: Callable[[Block, np.ndarray, np.ndarray], R]) -> Iterator[R]:
        """What `finish` makes of each block, its features and their probabilities. The checks follow the last."""
        model = self.model

        def score(part: Callable[[], Block]) -> tuple[R, Tally, list[Reject]]:
            block, X, new_categories, rejected = self._read(part)
            tally = Tally.of(X, block.lines, new_categories, model.columns, model.profile)
            return finish(block, X, model.score_features(X)), tally, rejected

        total, all_rejected = None, []
        for result, tally, rejected in track(in_threads(score, self.match.table.parts()), "scoring: blocks"):
            total = tally if total is None else total + tally
            all_rejected += rejected
            yield result
        assert total is not None  # there is always a first block
        if all_rejected and not total.rows:
            line, reason, _ = min(all_rejected)
            raise DataError(f"{self.match.table.name}: no row can be scored; line {line} is the first: {reason}")
        self._check(total)
        if self.rejects is not None:
            self._save_rejects(sorted(all_rejected), self.rejects)

    def _read(self, part: Callable[[], Block]) -> tuple[Block, np.ndarray, Counter[str], list[Reject]]:
        """A block's sound rows, their features, the count of their new categories, and the rows set aside."""
        rejected: list[Reject] = []
        rest = None
        while True:  # each round sets aside the rows that have one kind of fault
            try:
                block = rest or part()
                return block, *self.match.read(block), rejected
            except BadRows as error:
                if self.rejects is None:
                    raise DataError(f"{error}; --rejects FILE sets such rows aside") from None
                rejected += error.rejects
                rest = error.rest

    def _check(self, tally: Tally) -> None:
        model = self.model
        if not tally.rows:
            log.warning(f"{self.match.table.name} has a header but no rows")
            return
        checks = Checks(tally, model.profile, self.match)
        checks.empty_columns(self.allow_missing)
        if not model.unit_free:
            checks.shift(self.allow_shift)
        checks.training_rows()
        checks.unseen_values(blanks_are_neutral=model.neutral is not None)

    def _save_rejects(self, rejected: list[Reject], path: PathLike) -> None:
        """The file is written even if it has no rows, so that an earlier run's is never taken for this one's."""
        from fsclf.tables.writing import Format, Sheet

        table_format = Format(self.match.table.delimiter or ",")
        columns = {
            "line": [reject.line for reject in rejected],
            "reason": [reject.reason for reject in rejected],
            "text": [table_format.encode_rows([reject.cells]).decode().removesuffix("\n") for reject in rejected],
        }
        Sheet(columns, report=True).save(path)
        if rejected:
            log.warning(f"{self.match.table.name}: {len(rejected):,} rows could not be scored; {path} says why")
