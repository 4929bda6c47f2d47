"""`drift`: how far a table has moved from a model's training rows, by the population stability index (PSI)."""

from collections.abc import Callable
from dataclasses import dataclass
from operator import add
from typing import Any, Unpack

import numpy as np

from fsclf.commands.keywords import ReadingOptions
from fsclf.commands.photo_folders import or_photos
from fsclf.errors import CheckFailed, DataError, UsageError, listing
from fsclf.model.model import Model, require_model
from fsclf.model.profile import histogram, is_date, score_histogram
from fsclf.model.rejects import Reject, read_block
from fsclf.model.tally import Tally
from fsclf.runtime.files import PathLike
from fsclf.runtime.parallel import in_threads
from fsclf.runtime.progress import log
from fsclf.tables.matching import Match, find_as_trained
from fsclf.tables.reading import Source, read
from fsclf.tables.roles import Roles
from fsclf.tables.table import Block, Table
from fsclf.tables.writing import Sheet
from fsclf.validation.drift import direction, stability

SCORE = "(score)"
FALSE_ALARMS = 0.005  # of batches from the training population, over all features together


@dataclass(frozen=True, kw_only=True)
class Drift(Sheet):
    """A row for the score, and then one for each feature, from the most shifted down.

    The columns are `feature`, `psi`, `p`, `beyond_chance`, `missing_in_training`, `missing`, `new_categories`,
    `direction` and `beyond_range`. Where no test can be made, `p` and `beyond_chance` are blank.
    """

    rows: int  # of the table that was measured

    def check(self, max_psi: float) -> None:
        """Raise `CheckFailed` if any shift is both larger than the limit and beyond chance for a batch of this size."""
        if not max_psi >= 0:  # nothing is above NaN, so that limit would pass every table
            raise UsageError(f"--max-psi must be 0 or more, not {max_psi:g}")
        shifts = zip(self.columns["feature"], self.columns["psi"], self.columns["beyond_chance"])
        if failures := [f"{name} {psi:.2f}" for name, psi, beyond_chance in shifts if beyond_chance and psi > max_psi]:
            raise CheckFailed(f"PSI is above {max_psi:g} and beyond chance for {listing(failures)}")


def drift(
    model: Model | PathLike, data: Source, *, allow_missing: bool = False, **reading: Unpack[ReadingOptions]
) -> Drift:
    """Compare a table with the rows that a model was trained on, for each feature and for the score.

    Args:
        model: A model, or the path of its file.
        data: A table with the model's columns. Rows that cannot be read are left out, with a warning.
        allow_missing: Count the columns that the table lacks as missing in every row.
    """
    model = require_model(model)
    profile, names = model.profile, model.columns.names
    match = model.match(read(or_photos(data, model), **reading), allow_missing)
    tally, counts, score_counts, rejects = _count(model, match)
    if rejects:
        line, reason, _ = min(rejects)
        first = f"{match.table.name_rows(line)} is the first: {reason}"
        if not tally.rows:
            raise DataError(f"{match.table.name}: no row can be read; {first}")
        share = f"{len(rejects):,} of {len(rejects) + tally.rows:,} rows"
        log.warning(f"{match.table.name}: {share} cannot be read and are not measured; {first}")
    if not tally.rows:
        raise DataError(f"{match.table.name} has a header but no rows")

    of_score = stability(profile.score_counts[None], score_counts[None])
    psi, p = np.hstack([of_score, stability(profile.counts, counts)])
    moves_on = is_date(model.columns) & (model.columns.dates_before is None)  # as dates do, unless measured back
    tested = np.append(profile.scores_are_fresh, ~moves_on)
    beyond_range = (tally.below + tally.above).tolist() if profile.extent else [None] * len(names)
    report = {
        "feature": np.array([SCORE, *names], dtype=object),
        "psi": psi,
        "p": np.where(tested, p, np.nan),
        "beyond_chance": np.where(tested, p < FALSE_ALARMS / len(p), np.array(None)),
        "missing_in_training": np.append(np.nan, profile.missing_shares),
        "missing": np.append(np.nan, tally.blank / tally.rows),
        "new_categories": np.append(np.nan, tally.new_categories / tally.rows),
        "direction": np.array(_directions(model, counts, score_counts), dtype=object),
        "beyond_range": np.array([None, *beyond_range], dtype=object),
    }
    order = np.append(0, 1 + np.argsort(-psi[1:], kind="stable"))
    return Drift({name: values[order] for name, values in report.items()}, report=True, rows=tally.rows)


def _count(model: Model, match: Match) -> tuple[Tally, np.ndarray, np.ndarray, list[Reject]]:
    """The tally of a table, the histograms of its features, that of its scores, and its unreadable rows."""
    profile, columns = model.profile, model.columns
    weight_column = model.roles.weight and find_as_trained(match.table, model.roles.weight, model.roles)

    def count_block(part: Callable[[], Block]) -> tuple[Any, ...]:
        block, X, new_categories, rejects = read_block(part, match, set_aside=True)
        weights = _weights(block, match.table, weight_column)
        return (
            Tally.of(X, block.lines, new_categories, columns, profile),
            histogram(X, profile.edges, columns, weights).astype(float),
            score_histogram(model.score_features(X)[:, -1], profile.score_edges, weights),
            weights @ weights,
            rejects,
        )

    blocks = in_threads(count_block, match.table.parts())
    totals = next(blocks)
    for of_block in blocks:
        totals = tuple(map(add, totals, of_block))
    tally, counts, score_counts, squared_weights, rejects = totals
    to_rows = score_counts.sum() / (squared_weights or 1)  # what `as_rows` does to weights that are all at hand
    return tally, counts * to_rows, score_counts * to_rows, rejects


def _weights(block: Block, table: Table, column: str | None) -> np.ndarray:
    """A row that has no weight above 0, as a new application seldom has, counts once."""
    if not column:
        return np.ones(len(block.lines))
    weights = block.numbers(table.places([column]), Roles(decimal=table.roles.decimal)).values[:, 0]
    return np.where(weights > 0, weights, 1.0)


def _directions(model: Model, counts: np.ndarray, score_counts: np.ndarray) -> list[str | None]:
    """Which way the score has moved, and then each feature."""
    profile, columns = model.profile, model.columns
    none_missing = [0]
    scores_before, scores_after = np.append(profile.score_counts, none_missing), np.append(score_counts, none_missing)
    directions = [direction(scores_before, scores_after, len(score_counts), ())]
    for name, before, after in zip(columns.names, profile.counts, counts):
        if name in columns.categories:
            directions.append(direction(before, after, 0, columns.categories[name]))
        else:
            directions.append(direction(before, after, len(profile.edges) + 1, columns.specials.get(name, ())))
    return directions
