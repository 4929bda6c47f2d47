"""`predict`: a model and a table to predictions, a block at a time."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import chain
from typing import IO, Any, TypeVar, Unpack

import numpy as np
import pyarrow as pa

from fsclf.commands.keywords import CarryingOptions
from fsclf.errors import DataError
from fsclf.model.model import Model, require_model
from fsclf.model.output import outcome_columns, refuse_clashes
from fsclf.runtime.files import PathLike
from fsclf.tables.casting import columns_named
from fsclf.tables.cells.labels import label_key, match_classes
from fsclf.tables.matching import Match
from fsclf.tables.reading import Source, read
from fsclf.tables.roles import Roles, identifiers_among
from fsclf.tables.table import Block
from fsclf.tables.writing import Batch, Format, Writable, as_frame

R = TypeVar("R")


def predict(
    model: Model | PathLike,
    data: Source,
    *,
    explain: int = 0,
    allow_missing: bool = False,
    **reading: Unpack[CarryingOptions],
) -> "Predictions":
    """Score a table, with each row's `explain` strongest reasons. The rows are read when the result is used."""
    model = require_model(model)
    return Predictions(model, model.match(read(data, **reading), allow_missing), explain)


@dataclass(frozen=True)
class Predictions(Writable):
    model: Model
    match: Match
    explain: int = 0

    def write(self, file: IO[bytes], name: PathLike | None = None) -> None:
        form = Format.of(name)
        batches = self._batches(lambda batch: (list(batch), form.encode(batch)))
        header, first = next(batches)
        form.write(file, header, chain([first], (encoded for _, encoded in batches)))

    def to_frame(self) -> Any:
        return as_frame(self._batches(lambda batch: batch))

    def _batches(self, finish: Callable[[Batch], R]) -> Iterator[R]:
        model, table = self.model, self.match.table
        target, carried, roles = self._roles()
        refuse_clashes(carried, model.classes, table.name)

        def tabulate(block: Block, X: np.ndarray, probabilities: np.ndarray) -> R:
            batch = {name: block.cells(table.places([name])) for name in carried}
            if target is not None:
                batch["actual"] = _respelt(block.cells(table.places([target])), model.classes, table.roles)
            batch |= outcome_columns(model.classes, model.decision.decide(probabilities), probabilities)
            if self.explain:
                from fsclf.model.reasons import reasons

                if clashing := batch.keys() & (explained := reasons(model, X, self.explain)):
                    raise DataError(
                        f"{table.name}: the carried column {min(clashing)!r} clashes with --explain; rename it"
                    )
                batch |= explained
            return finish(batch | dict.fromkeys(roles.header(), pa.nulls(len(X), pa.string())))

        return model.score_blocks(self.match, tabulate)

    def _roles(self) -> tuple[str | None, list[str], Roles]:
        """The label if the table has it, the columns to carry, and what `evaluate` needs to know of them."""
        table, trained = self.match.table, self.model.roles
        given = table.roles

        def role(named: str | None, remembered: str | None, option: str) -> str | None:
            if named:
                return table.require(named, option)
            return None if remembered is None else table.find(remembered)

        target = role(given.target, trained.target, "--target")
        group, time = role(given.named_group, trained.group_by, "--group-by"), role(given.time, trained.time, "--time")
        weight = role(given.weight, trained.weight, "--weight")
        wanted = {*columns_named(table, given.keep, "--keep"), *given.identifiers, group, time, weight}
        wanted |= {*map(table.find, trained.carried), *identifiers_among(table.names)}
        carried = [name for name in table.names if name in wanted and name != target]
        return target, carried, Roles(group_by=given.group_by or group, time=time, weight=weight)


def _respelt(labels: pa.Array, classes: tuple[str, ...], roles: Roles) -> pa.Array:
    """Labels in the model's spelling, and those of no class of its as they are."""
    coded = labels.dictionary_encode()
    blanks = set(map(label_key, roles.na))
    cells = ["" if label_key(cell) in blanks else cell for cell in coded.dictionary.to_pylist()]
    spelt = [classes[at] if at >= 0 else cell for cell, at in zip(cells, match_classes(cells, classes))]
    return pa.array(spelt, pa.string()).take(coded.indices)
