"""`drift`: how far a table has moved from a model's training rows, by the population stability index (PSI)."""

from collections import Counter
from dataclasses import dataclass
from typing import Unpack

import numpy as np

from fsclf.commands.keywords import ReadingOptions
from fsclf.errors import CheckFailed, DataError, listing
from fsclf.model.model import Model, require_model
from fsclf.model.profile import histogram
from fsclf.runtime.files import PathLike
from fsclf.tables.reading import Source, read
from fsclf.tables.table import Block
from fsclf.tables.writing import Sheet
from fsclf.validation.drift import stability

SCORE = "(score)"
FALSE_ALARMS = 0.005  # of batches from the training population, over all features together


@dataclass(frozen=True, kw_only=True)
class Drift(Sheet):
    """The score first, then the features from the most shifted down."""

    rows: int

    def check(self, max_psi: float) -> None:
        """Fail if any shift is both larger than the limit and beyond chance for a batch of this size."""
        shifts = zip(self.columns["feature"], self.columns["psi"], self.columns["beyond_chance"])
        if found := [f"{name} {psi:.2f}" for name, psi, real in shifts if real and psi > max_psi]:
            raise CheckFailed(f"PSI is above {max_psi:g} and beyond chance for {listing(found)}")


def drift(
    model: Model | PathLike, data: Source, *, allow_missing: bool = False, **reading: Unpack[ReadingOptions]
) -> Drift:
    """Compare a table with the rows that a model was trained on, for each feature and for the score."""
    model = require_model(model)
    profile, columns = model.profile, model.columns
    match = model.match(read(data, **reading), allow_missing)

    def count(block: Block) -> tuple[np.ndarray, np.ndarray, Counter[str]]:
        X, new = match.read(block)
        bands = np.searchsorted(profile.score_edges, model.score_features(X)[:, -1])
        return histogram(X, profile.edges, columns.levels), np.bincount(bands, minlength=len(profile.score_counts)), new

    counts, bands, new = np.zeros(profile.counts.shape), np.zeros(len(profile.score_counts)), Counter[str]()
    for block_counts, block_bands, block_new in match.table.map(count):
        counts, bands, new = counts + block_counts, bands + block_bands, new + block_new
    if not (rows := int(bands.sum())):
        raise DataError(f"{match.table.name} has a header but no rows")

    of_score, of_features = stability(profile.score_counts[None], bands[None]), stability(profile.counts, counts)
    psi, p = np.hstack([of_score, of_features])
    if not profile.scores_are_fresh:
        p[0] = np.nan
    unseen = np.array([new[name] for name in columns.names])
    report = {
        "feature": np.array([SCORE, *columns.names], dtype=object),
        "psi": psi,
        "p": p,
        "beyond_chance": p < FALSE_ALARMS / len(p),
        "missing_in_training": np.append(np.nan, profile.counts[:, -1] / profile.counts.sum(axis=1)),
        "missing": np.append(np.nan, (counts[:, -1] - unseen) / rows),
        "new_categories": np.append(np.nan, unseen / rows),
    }
    order = np.append(0, 1 + np.argsort(-psi[1:], kind="stable"))
    return Drift({name: values[order] for name, values in report.items()}, report=True, rows=rows)
