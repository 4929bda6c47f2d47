"""One pass of a model over a table: reading, scoring and checking, a block at a time and on all cores."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, TypeVar

import numpy as np

from fsclf.errors import DataError
from fsclf.model.checks import Checks
from fsclf.model.rejects import Reject, read_block, save_rejects
from fsclf.model.tally import Tally
from fsclf.runtime.files import PathLike
from fsclf.runtime.parallel import in_threads
from fsclf.runtime.progress import log, track
from fsclf.tables.matching import Match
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
        model, table = self.model, self.match.table

        def score(part: Callable[[], Block]) -> tuple[R, Tally, list[Reject]]:
            block, X, new_categories, rejected = read_block(part, self.match, set_aside=self.rejects is not None)
            tally = Tally.of(X, block.lines, new_categories, model.columns, model.profile)
            return finish(block, X, model.score_features(X)), tally, rejected

        total, all_rejected = None, []
        for result, tally, rejected in track(in_threads(score, table.parts()), "scoring: blocks"):
            total = tally if total is None else total + tally
            all_rejected += rejected
            yield result
        assert total is not None  # there is always a first block
        if all_rejected and not total.rows:
            line, reason, _ = min(all_rejected)
            raise DataError(f"{table.name}: no row can be scored; line {line} is the first: {reason}")
        self._check(total)
        if self.rejects is not None:
            save_rejects(all_rejected, table.delimiter, self.rejects)  # even none, to replace an earlier run's
        if all_rejected:
            share = f"{len(all_rejected):,} of {len(all_rejected) + total.rows:,} rows"
            log.warning(f"{table.name}: {share} could not be scored; {self.rejects} says why")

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
