"""The checks of a scored table: stops where its scores would be wrong, and warnings where they need a second look."""

from dataclasses import dataclass

import numpy as np

from fsclf.errors import DataError, listing
from fsclf.learning.blanks import too_few_blanks
from fsclf.learning.preparation import quantiles
from fsclf.model import units
from fsclf.model.extent import outside
from fsclf.model.profile import Profile
from fsclf.model.tally import Tally
from fsclf.runtime.progress import log
from fsclf.tables.matching import Match

BY_CHANCE = 1e-3  # of sound tables get a warning about the training range
EMPTY_BY_CHANCE = 1e-9
UNEXPECTED_BLANKS = 5  # times their share in training
MANY_COLUMNS = 20
GENE_ADVICE = "For expression data from another platform or batch, train `tsp`, or score a cohort with --batch all"


@dataclass(frozen=True)
class Checks:
    """What a table held, beside what the model's training rows did."""

    tally: Tally
    profile: Profile
    match: Match

    def empty_columns(self, allow_missing: bool) -> None:
        """A column without a value is an absent one, unless there are so few rows that it may be chance."""
        tally, profile = self.tally, self.profile
        if tally.rows < units.SEVERAL_ROWS:
            return
        by_chance = profile.missing_shares**tally.rows > EMPTY_BY_CHANCE
        empty = (tally.blank == tally.rows) & (self.match.places >= 0) & ~by_chance
        if not empty.any():
            return
        problem = f"{self._table} has no values in columns that the model needs: {self._names(empty)}"
        if not allow_missing:
            raise DataError(f"{problem}; --allow-missing imputes them")
        log.warning(f"{problem}; they are imputed")

    def shift(self, allow_shift: bool) -> None:
        """Stop a table in other units, and warn of one that has moved less far."""
        sample, extent, usual = self.tally.sample, self.profile.extent, self.profile.usual
        if problem := self._other_units():
            if not allow_shift:
                raise DataError(f"{problem}. To score the table as it is, pass --allow-shift")
            log.warning(problem)
        elif units.table_has_moved(sample, extent, usual):
            log.warning(
                f"{self._table}: most features have moved from their training values; unless these rows are all of "
                f"one kind, check the units, as the scores may be far off{self._advice_for_genes()}"
            )
        elif (strays := self._strays()).any():
            log.warning(f"{self._table}: values are outside the training range: {self._counts(strays)}")

    def training_rows(self) -> None:
        """Warn of rows that the model has already learned from."""
        tally, profile = self.tally, self.profile
        remedy = "for an honest score use `crossval`"
        known = profile.fingerprints
        if (tally.rows, tally.digest) == (profile.rows, profile.digest):
            log.warning(f"{self._table} is the table that the model was trained on; {remedy}")
        elif known and (count := known.training_rows(tally.matches, tally.rows)):
            share = f"{'about ' if known.coverage < 1 else ''}{count:,} of its {tally.rows:,} rows"
            log.warning(f"{self._table}: the model was trained on {share}, so their scores are flattered; {remedy}")
        elif selected := self.match.table.roles.selected:
            log.warning(f"{self._table} helped {selected} to choose the features, so scores on it are flattered")

    def unseen_values(self, blanks_are_neutral: bool) -> None:
        """Count the blanks and the categories of which training showed nothing."""
        tally, profile = self.tally, self.profile
        unlearned = too_few_blanks(profile.missing_shares * profile.rows, profile.rows)
        unexpected = tally.blank > UNEXPECTED_BLANKS * profile.missing_shares * tally.rows
        if (blanks := tally.blank * (unlearned & unexpected & (self.match.places >= 0))).any():
            outcome = (
                "are scored as neutral" if blanks_are_neutral else "may be misjudged until the model is trained again"
            )
            log.warning(f"{self._table}: blanks where training had next to none {outcome}: {self._counts(blanks)}")
        if tally.new_categories.any():
            log.warning(f"{self._table}: new categories are treated as missing: {self._counts(tally.new_categories)}")

    def _other_units(self) -> str | None:
        """The evidence that the table, or some of its columns, is in other units."""
        sample, extent, usual = self.tally.sample, self.profile.extent, self.profile.usual
        if extent is None:
            return None
        if units.table_is_shifted(sample, extent, usual):
            unusual = outside(sample, usual).mean(axis=0)
            shifted = unusual >= min(units.MOST, unusual.max())
            subject = f"{self._table} looks to be in other units than the training rows"
        elif (shifted := units.shifted_features(sample, extent)).any():
            subject = f"{self._table} has columns that look to be in other units"
        else:
            return None
        first = shifted.argmax()
        median = quantiles(sample[:, [first]], [0.5]).item()
        least, greatest = extent.ends[:, first]
        which = "the first is " if shifted.sum() > 1 else ""
        example = f"{which}about {median:.4g} here, and {least:.4g} to {greatest:.4g} in training"
        return f"{subject}: {self._names(shifted)} ({example}){self._advice_for_genes()}"

    def _strays(self) -> np.ndarray:
        """The count of values outside the training range, for each feature in which chance does not explain them."""
        tally = self.tally
        # Pool the new values with those of training. If they are alike, each of the k most extreme is a new one
        # with a chance of at most the new rows' share.
        share_of_new = tally.rows / (tally.rows + self.profile.rows * (1 - self.profile.missing_shares))
        chance = share_of_new ** np.maximum(tally.below, tally.above)
        too_many = chance < BY_CHANCE / (2 * len(chance))
        too_far = (tally.far > 0) & (len(chance) < units.WIDE)  # among thousands of genes, one is always far out
        return (tally.below + tally.above) * (too_many | too_far)

    def _advice_for_genes(self) -> str:
        """Advice for a table of many numeric columns that is wide or has them all on one scale, as genes are."""
        columns, medians = len(self.match.table.names), np.abs(self.profile.typical)
        is_wide = columns > max(MANY_COLUMNS, self.profile.rows / 5)
        one_scale = len(medians) >= MANY_COLUMNS and medians.max() < 10 * medians.min()
        return f". {GENE_ADVICE}" if is_wide or one_scale else ""

    @property
    def _table(self) -> str:
        return self.match.table.name

    def _names(self, chosen: np.ndarray) -> str:
        return listing([repr(self.match.columns.names[feature]) for feature in np.flatnonzero(chosen)])

    def _counts(self, counts: np.ndarray) -> str:
        features = np.argsort(-counts, kind="stable")[: np.count_nonzero(counts)]
        return listing([f"{counts[feature]:,} in {self.match.columns.names[feature]!r}" for feature in features])
