"""Events and times of follow-up as two classes: the event came within a horizon, or it did not.

A row that was lost before the horizon has no class. Leaving such rows out would overstate the risk, because a row with
an early event had less time to be lost. So each of the others is weighted by the inverse of its chance of having been
followed for as long as it took to learn its class, which the Kaplan-Meier curve of the losses gives.
"""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pyarrow as pa

from fsclf.errors import DataError, UsageError
from fsclf.tables.casting import column_named
from fsclf.tables.cells.labels import Labels, label_key
from fsclf.tables.cells.numbers import is_plain, missing_spellings
from fsclf.tables.cohorts.kaplan_meier import kaplan_meier
from fsclf.tables.columns.codes import Codes
from fsclf.tables.columns.text import Text
from fsclf.tables.findings import Finding
from fsclf.tables.reshaping import unused_name
from fsclf.tables.roles import Roles
from fsclf.tables.table import Block, Table
from fsclf.tables.weights import read_weights

CLASSES = ("0", "1")

_EVENT_WORDS = {"1", "true", "yes", "event", "dead", "deceased", "died", "relapse", "default", "bad"}
_NO_EVENT_WORDS = {"0", "false", "no", "censored", "alive", "living", "good"}


@dataclass(frozen=True)
class Outcomes:
    """An entry for each row of a table."""

    lines: np.ndarray
    times: np.ndarray  # NaN where blank
    events: np.ndarray  # 1 if follow-up ended in the event, however late; 0 if it did not; NaN where blank
    y: np.ndarray  # positions in `CLASSES`, or -1
    weights: np.ndarray  # the user's own included; 0 for a row without a class
    roles: Roles  # the columns that they came from

    @property
    def lost_rows(self) -> np.ndarray:
        """The rows whose follow-up ended before the horizon, without the event."""
        return np.flatnonzero((self.y < 0) & ~np.isnan(self.times + self.events))

    def columns(self, rows: np.ndarray) -> dict[str, Any]:
        """What predictions for these rows carry, under the names that `passed_on` gives."""
        names, y = self.passed_on(Roles()), self.y[rows]
        return {
            str(names.follow_up): self.times[rows],
            str(names.event): pa.array(self.events[rows], from_pandas=True).cast(pa.int8()),
            str(names.weight): self.weights[rows],
            "actual": pa.array([*CLASSES, ""]).take(np.where(y < 0, len(CLASSES), y)),
        }

    def passed_on(self, roles: Roles) -> Roles:
        """The roles of predictions, with what `evaluate` needs for its weights, concordance and curves."""
        own = self.roles
        event, weight = (unused_name(name, own.carried) for name in ("event", "censoring_weight"))
        roles = replace(roles, weight=weight, own_weight=own.weight)
        return replace(roles, follow_up=own.follow_up, within=own.within, event=event)

    def labels(self) -> tuple[Labels, list[Finding]]:
        findings = self._findings()
        if any(finding.stops for finding in findings):
            return Labels.none(len(self.y)), findings
        return Labels(self.y, CLASSES, positive_is_clear=True, is_other=np.zeros(len(self.y), bool)), findings

    def _findings(self) -> list[Finding]:
        roles, sizes = self.roles, np.bincount(self.y[self.y >= 0], minlength=2)
        columns = [str(roles.follow_up)]
        if not sizes.all():
            lacking = "had its event within" if sizes[0] else "was followed without an event for"
            message = (
                f"column {roles.follow_up!r}: no row {lacking} {roles.within}; "
                f"--within is in that column's units, which reach {np.nan_to_num(self.times).max():g}"
            )
            return [Finding.stop("horizon", columns, message)]
        message = (
            f"{sizes[1]:,} rows had the event within {roles.within}, and {sizes[0]:,} did not; "
            f"{len(self.lost_rows):,} that were lost earlier have no class, and the others are weighted to make up"
        )
        findings = [Finding.note("follow_up", columns, message)]
        if blanks := int(np.isnan(self.times + self.events).sum()):
            message = f"nothing is learned from rows that lack the event or its time: {blanks:,} of {len(self.y):,}"
            findings.append(Finding.warning("no_follow_up", columns, message))
        return findings


def read_outcomes(table: Table) -> Outcomes:
    """The table's roles name the event as `target`, its time as `follow_up`, and the horizon as `within`."""
    roles = table.roles
    if not (roles.follow_up and roles.target and is_plain(roles.within or "") and float(roles.within or 0) > 0):
        raise UsageError("--follow-up COL goes with --within N, a time above 0 in that column's units, and a label")
    horizon, na = float(roles.within or 0), Codes.of(table, roles.na, "--na")
    time_style = replace(roles, na=na.for_column(roles.follow_up))
    time_place, event_place = table.places([roles.follow_up, roles.target])[:, None]

    def read(block: Block) -> tuple[np.ndarray, np.ndarray, pa.Array]:
        times, words = (part[:, 0] for part in block.numbers(time_place, time_style))
        if len(unusable := np.flatnonzero(words | (times < 0))):
            where, cell = table.where(block.lines[unusable[0]], str(roles.follow_up)), block.cells(time_place)
            raise DataError(f"{where}: a time of follow-up is 0 or more, not {cell[unusable[0]].as_py()[:60]!r}")
        return block.lines, times, block.cells(event_place)

    lines, times_by_block, cells = zip(*map(read, table.sound_blocks()))
    times = np.concatenate(times_by_block)
    events = _events(Text.of(pa.concat_arrays(cells)), table, na.for_column(roles.target))
    known = np.flatnonzero(~np.isnan(times + events))
    own_weights = read_weights(table, roles.weight, known)[known] if roles.weight else np.ones(len(known))

    y, weights = np.full(len(times), -1), np.zeros(len(times))
    y[known], weights[known] = _classes_and_weights(times[known], events[known] == 1, own_weights, horizon)
    return Outcomes(np.concatenate(lines), times, events, y, weights, roles)


def read_outcomes_for_scoring(table: Table, trained: Roles, target: str | None) -> Outcomes | None:
    """The outcomes of a table that a model of follow-up scores, if it has both the event and its time."""
    named = table.roles
    if not trained.follow_up:
        if named.follow_up or named.within:
            raise UsageError("this model was trained without --follow-up, so its classes have no horizon")
        return None
    time = column_named(table, named.follow_up, "--follow-up") if named.follow_up else table.find(trained.follow_up)
    if target is None or time is None:
        return None
    weight = (
        column_named(table, named.weight, "--weight") if named.weight else trained.weight and table.find(trained.weight)
    )
    roles = replace(trained, target=target, follow_up=time, weight=weight, within=named.within or trained.within)
    return read_outcomes(
        replace(table, roles=replace(roles, decimal=named.decimal, na=named.na, checked=named.checked))
    )


def _events(text: Text, table: Table, na: tuple[str, ...]) -> np.ndarray:
    """1, 0 or NaN for each row. The rarer label need not be the event, so nothing is guessed from the counts."""
    roles, blanks = table.roles, missing_spellings(na)
    positive, negative = set(map(label_key, roles.positive)), set(map(label_key, roles.negative))

    def event(cell: str) -> float:
        key = label_key(cell)
        if key in blanks:
            return np.nan
        if positive or negative:
            if key in positive or key in negative:
                return key in positive
            return np.nan if positive and negative else not positive  # the side that is not named takes the rest
        word = key.partition(":")[0]  # cBioPortal writes 1:DECEASED
        if word not in _EVENT_WORDS | _NO_EVENT_WORDS:
            where = f"{table.name}, column {roles.target!r}"
            raise DataError(f"{where}: {cell[:60]!r} may or may not be the event; name the event with --positive")
        return word in _EVENT_WORDS

    return np.array([event(cell) for cell in text.cells], float)[text.codes]


def _classes_and_weights(
    times: np.ndarray, events: np.ndarray, own_weights: np.ndarray, horizon: float
) -> tuple[np.ndarray, np.ndarray]:
    y = np.select([events & (times <= horizon), times >= horizon], [1, 0], -1)
    is_lost = y < 0
    # Only the order of the times matters. A loss goes just after an event at the same time, as in the events' curve.
    ranks = np.unique(np.minimum(times, horizon), return_inverse=True)[1]
    untied_times = ranks + 0.5 * is_lost
    still_followed = kaplan_meier(untied_times, is_lost, own_weights).before(untied_times)
    weights = np.divide(own_weights, still_followed, out=np.zeros(len(y)), where=~is_lost & (still_followed > 0))
    if weights.any():  # the rows that were lost add no evidence, so the total stays that of the others
        weights *= own_weights[~is_lost].sum() / weights.sum()
    return y, weights
