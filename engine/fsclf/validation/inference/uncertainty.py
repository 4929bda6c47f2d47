"""Standard errors and 95% intervals that respect repeats, groups, time and the refitting in cross-validation."""

from typing import NamedTuple

import numpy as np

from fsclf.validation.inference.clusters import Clusters
from fsclf.validation.metrics.estimate import Estimate
from fsclf.validation.run import Run, count_distinct, merged_periods

NORMAL_QUANTILE = 1.959963984540054  # for 95%, both sides
REFITTING = 2  # in cross-validation a row is tested, and also trains the other folds, which can double the variance
UNSEEN_SURPRISES = 0.5  # rows, as in Jeffreys' prior, so that no errors in thirty rows does not read as certainty
FEW_GROUPS = 10
FEWEST_BLOCKS, MOST_BLOCKS = 4, 12  # of time; neighbouring days are alike, so they are merged


class Spread(NamedTuple):
    standard_error: float
    degrees_of_freedom: float

    @property
    def quantile(self) -> float:
        """How many standard errors a 95% interval reaches to either side."""
        return student_quantile(self.degrees_of_freedom)


class Uncertainty:
    """How the predictions of a run depend on each other, and so how far its figures could be off."""

    def __init__(self, run: Run) -> None:
        self._run = run
        self._rows = Clusters(run)
        self._groups = None
        if run.group is not None and 1 < count_distinct(run.group) < run.rows:
            self._groups = Clusters(run, run.group)
        periods = None if run.period is None else merged_periods(run.period, MOST_BLOCKS)
        self._blocks = [
            Clusters(run, block, by_class=False)
            for block in (run.model, periods)
            if block is not None and count_distinct(block) >= FEWEST_BLOCKS
        ]

    @property
    def rows_are_independent(self) -> bool:
        """Whether the textbook tests apply: one model scored rows of equal weight that have nothing in common."""
        run = self._run
        one_model = not run.is_cross_validated and run.rows == len(run.row)
        return one_model and self._groups is None and not self._blocks and np.ptp(run.weights) == 0

    def spread(self, estimate: Estimate) -> Spread | None:
        """The standard error of a figure, or None where there are too few groups to say."""
        variance = self._rows.variance(estimate.influence)
        if self._groups is not None:
            if self._has_too_few_groups(estimate.classes):
                return None
            variance = max(variance, self._groups.variance(estimate.influence))  # few groups may agree by luck
        refitting = REFITTING if self._run.is_cross_validated else 1
        variance = refitting * variance + UNSEEN_SURPRISES * estimate.resolution**2
        freedom = (self._groups or self._rows).degrees_of_freedom(estimate.classes)
        for blocks in self._blocks:  # folds or periods may differ by more than their rows explain
            if (between := refitting * blocks.variance(estimate.influence)) > variance:
                excess = min(between / variance - 1, 1) if variance else 1  # from twice on, the blocks alone count
                freedom = 1 / ((1 - excess) / freedom + excess / blocks.degrees_of_freedom())
                variance = between
        return Spread(variance**0.5, freedom)

    def interval(self, estimate: Estimate) -> list[float] | None:
        """A 95% interval that stays within the figure's bounds."""
        if (spread := self.spread(estimate)) is None:
            return None
        lowest, highest = estimate.bounds
        if np.isinf(highest):  # a loss, whose errors are in proportion to its size
            centre = estimate.value + estimate.resolution
            factor = np.exp(min(spread.quantile * spread.standard_error / centre, 10))
            low, high = centre / factor - estimate.resolution, centre * factor - estimate.resolution
        else:
            span = highest - lowest
            share, error = (estimate.value - lowest) / span, spread.standard_error / span
            trials = effective_trials(share, error, estimate.resolution / span)
            low, high = lowest + span * wilson(share, trials, spread.quantile)
        low = max(min(low, estimate.value) - estimate.optimism, lowest)
        return [float(low), float(min(max(high, estimate.value), highest))]

    def notes(self) -> list[str]:
        """What a reader must know where groups or periods are few."""
        run, notes = self._run, []
        if run.group is not None and count_distinct(run.group) == 1:
            notes.append("all rows are of one group, so the intervals say nothing of other groups")
        if self._groups is not None:
            counts = self._groups.count_by_class
            rarest = int(np.where(counts > 0, counts, np.inf).argmin())
            whose = "the rows" if counts[rarest] == self._groups.count else f"the rows of {run.classes[rarest]}"
            if self._has_too_few_groups(None):
                notes.append(f"{whose} are of one group: too few groups for most intervals and tests")
            elif counts[rarest] < FEW_GROUPS:
                groups = "one group" if counts[rarest] == 1 else f"{counts[rarest]} groups"
                notes.append(f"{whose} are of {groups}: too few groups to say much, so the intervals are wide")
        if run.period is not None and 1 < (periods := count_distinct(run.period)) < FEWEST_BLOCKS:
            notes.append(f"{periods} periods are too few to say how others will differ; the intervals are for these")
        return notes

    def _has_too_few_groups(self, classes: np.ndarray | None) -> bool:
        """Whether half or more of these classes lie in a single group each, which shows nothing of how groups vary."""
        assert self._groups is not None
        counts = self._groups.count_by_class
        counts = counts if classes is None else counts[classes[: len(counts)]]
        return bool((counts == 1).any() and (counts == 1).sum() >= (counts > 1).sum())


def effective_trials(share: float, standard_error: float, resolution: float) -> float:
    """The number of independent trials in which a share would have this standard error."""
    with_surprises = (share + UNSEEN_SURPRISES * resolution) / (1 + 2 * UNSEEN_SURPRISES * resolution)
    return with_surprises * (1 - with_surprises) / standard_error**2 if standard_error else np.inf


def wilson(share: float, trials: float, quantile: float) -> np.ndarray:
    """Wilson's interval for a share of so many trials."""
    pull = quantile**2 / trials
    half_width = np.sqrt(pull * share * (1 - share) + pull**2 / 4)
    return (share + pull / 2 + np.array([-half_width, half_width])) / (1 + pull)


def student_quantile(degrees_of_freedom: float) -> float:
    """The 97.5% quantile of Student's t."""
    if degrees_of_freedom < 5:
        from scipy.special import stdtrit

        return float(stdtrit(degrees_of_freedom, 0.975))
    # Importing SciPy takes longer than most evaluations. Fisher's series (Abramowitz and Stegun, 26.7.5) is within
    # 0.0003 from five degrees on.
    return float(np.polyval([1.58953, 2.55585, 2.82250, 2.37227, NORMAL_QUANTILE], 1 / degrees_of_freedom))
