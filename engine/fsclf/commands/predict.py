"""`predict`: a model and a table to predictions, a block at a time."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from itertools import chain
from typing import IO, TYPE_CHECKING, TypeVar, Unpack

import numpy as np
import pyarrow as pa

from fsclf.commands.keywords import CarryingOptions, refuse_negative
from fsclf.commands.photo_folders import or_photos
from fsclf.errors import DataError
from fsclf.model.model import Model, require_model
from fsclf.model.output import outcome_columns, refuse_clashes
from fsclf.model.scoring import Scoring
from fsclf.runtime.files import PathLike
from fsclf.tables.casting import column_named, columns_named
from fsclf.tables.cells.labels import as_classes
from fsclf.tables.cohorts.follow_up import read_outcomes_for_scoring
from fsclf.tables.cohorts.reference import batch_column, batch_to_use
from fsclf.tables.matching import find_as_trained
from fsclf.tables.reading import Source, read
from fsclf.tables.results import Writable
from fsclf.tables.roles import ONE_BATCH, Roles, identifiers_among
from fsclf.tables.table import Block
from fsclf.tables.writing import Batch, Format, as_frame

if TYPE_CHECKING:
    import pandas as pd

R = TypeVar("R")


def predict(
    model: Model | PathLike,
    data: Source,
    *,
    explain: int = 0,
    cost: str | float | PathLike | None = None,
    threshold: float | None = None,
    rejects: PathLike | None = None,
    allow_missing: bool = False,
    allow_shift: bool = False,
    **reading: Unpack[CarryingOptions],
) -> "Predictions":
    """Score a table. Its rows are read and checked when the result is used.

    Args:
        model: A model, or the path of its file.
        data: A table with the model's columns or, for a model of photos, a folder of them.
        explain: How many reasons to add: the features that speak most for each row's predicted class.
        cost: Decide by this rule and not the model's: `balanced`, `equal`, a ratio, or the file of a matrix.
        threshold: Of two classes, predict the positive one wherever its probability is at least this.
        rejects: A file for the rows that cannot be read. Without it, the first of them is an error.
        allow_missing: Impute the columns that the table lacks or leaves empty.
        allow_shift: Score a table that looks to be in other units.
    """
    refuse_negative(explain=explain)
    model = require_model(model).with_decision(cost=cost, threshold=threshold)
    match = model.match(read(or_photos(data, model), **reading), allow_missing)
    return Predictions(Scoring(model, match, allow_missing, allow_shift, rejects), explain)


@dataclass(frozen=True)
class Predictions(Writable):
    """A row for each row of a table: the carried columns, `actual`, `predicted`, and a probability per class."""

    scoring: Scoring
    explain: int = 0

    def write(self, file: IO[bytes], name: PathLike | None = None) -> None:
        file_format = Format.of(name)
        batches = self._map(lambda batch: (list(batch), file_format.encode(batch, inert=True)))
        header, first = next(batches)
        file_format.write(file, file_format.inert_names(header), chain([first], (encoded for _, encoded in batches)))

    def to_frame(self) -> "pd.DataFrame":
        return as_frame(self.batches())

    def batches(self) -> Iterator[Batch]:
        """The predictions a block at a time, as an array per column."""
        return self._map(lambda batch: batch)

    def _map(self, finish: Callable[[Batch], R]) -> Iterator[R]:
        """What `finish` makes of each batch, on the thread that scored it."""
        model, table = self.scoring.model, self.scoring.match.table
        target, carried, roles = self._roles()
        outcomes = read_outcomes_for_scoring(table, model.roles, target)
        if outcomes is not None:
            roles = outcomes.passed_on(roles)
        blank_labels = self.scoring.match.na.for_column(target or "")
        is_scorecard = model.anatomy.has_points
        refuse_clashes(carried, model.classes, table.name, is_scorecard)

        def tabulate(block: Block, X: np.ndarray, probabilities: np.ndarray) -> R:
            batch = {name: block.cells(table.places([name])) for name in carried}
            if outcomes is not None:
                batch |= outcomes.columns(np.searchsorted(outcomes.lines, block.lines))
            elif target is not None and not model.roles.follow_up:  # an event without its time is no class
                batch["actual"] = _respelt(block.cells(table.places([target])), model, blank_labels)
            predicted = model.decision.decide(probabilities)
            batch |= outcome_columns(model.classes, predicted, probabilities)
            if is_scorecard:
                batch["points"] = model.anatomy.points(model.fill_blanks(X))
            if self.explain:
                from fsclf.model.reasons import reasons

                explained = reasons(model, self.scoring.match, block, X, predicted, self.explain)
                if clashing := batch.keys() & explained:
                    raise DataError(
                        f"{table.name}: the carried column {min(clashing)!r} clashes with --explain; rename it"
                    )
                batch |= explained
            return finish(batch | dict.fromkeys(roles.header(), pa.nulls(len(X), pa.string())))

        return self.scoring.map(tabulate)

    def _roles(self) -> tuple[str | None, list[str], Roles]:
        """The label if the table has it, the columns to carry, and what `evaluate` needs to know of them."""
        table, trained = self.scoring.match.table, self.scoring.model.roles
        named = table.roles

        def column(named_now: str | None, remembered: str | None, option: str) -> str | None:
            """A column that is named now must be there. One that the model remembers need not be."""
            if named_now:
                return column_named(table, named_now, option)
            return None if remembered is None else find_as_trained(table, remembered, trained)

        is_a_feature = named.target in self.scoring.model.columns.names  # as the only column of --labels may be
        target = column(None if is_a_feature else named.target, trained.target, "--target")
        group = column(named.named_group, trained.group_by, "--group-by")
        time = column(named.time, trained.time, "--time")
        weight = column(named.weight, trained.weight, "--weight")
        batch = batch_column(table, trained)
        wanted = {*columns_named(table, named.keep, "--keep"), *named.identifiers, group, time, weight, batch}
        not_identifiers = (*trained.drop, *trained.categorical, *trained.named_features)
        wanted |= set(identifiers_among(table.names)) - set(columns_named(table, not_identifiers, "", required=False))
        wanted |= set(map(table.find, trained.carried))
        carried = [name for name in table.names if name in wanted and name != target]
        if batch_to_use(table, trained) == ONE_BATCH and not self.scoring.model.unit_free:
            batch = ONE_BATCH
        return target, carried, Roles(group_by=named.group_by or group, time=time, weight=weight, batch=batch)


def _respelt(labels: pa.Array, model: Model, blank_labels: tuple[str, ...]) -> pa.Array:
    coded = labels.dictionary_encode()
    spellings = as_classes(coded.dictionary.to_pylist(), model.classes, replace(model.roles, na=blank_labels))
    return pa.array(spellings, pa.string()).take(coded.indices)
