"""Whether contenders differ: paired tests on one data set, and tests of scores across several."""

from typing import NamedTuple

import numpy as np
from scipy import special


class Test(NamedTuple):
    statistic: float
    p: float


def delong(positive: np.ndarray, first: np.ndarray, second: np.ndarray, units: np.ndarray) -> Test:
    """DeLong's test of two ROC AUCs on the same rows. Rows of one unit are summed first, as Obuchowski does."""
    difference, influence = 0.0, np.zeros(len(positive))
    for side, sign in ((positive, 1), (~positive, -1)):
        if (count := side.sum()) < 2:
            return Test(np.nan, np.nan)
        gaps = sign * (_placements(first[side], first[~side]) - _placements(second[side], second[~side]))
        difference = gaps.mean()
        influence[side] = (gaps - difference) / np.sqrt(count * (count - 1.0))
    spread = np.linalg.norm(np.bincount(units, influence))
    z = difference / spread if spread > 1e-12 else 0.0 if abs(difference) < 1e-12 else np.nan
    return Test(float(z), float(2 * special.ndtr(-abs(z))))


def mcnemar(first_right: np.ndarray, second_right: np.ndarray, units: np.ndarray) -> Test:
    """McNemar's test of two accuracies: exact for independent rows, and by each unit's net wins for groups."""
    wins = np.bincount(units, first_right.astype(int) - second_right)
    if not wins.any():
        return Test(0.0, 1.0)
    chi_squared = float(wins.sum() ** 2 / np.square(wins).sum())
    if np.abs(wins).max() > 1:
        return Test(chi_squared, float(special.chdtrc(1, chi_squared)))
    fewer = min((wins > 0).sum(), (wins < 0).sum())
    return Test(chi_squared, float(min(1, 2 * special.bdtr(fewer, np.count_nonzero(wins), 0.5))))


def anova(scores: np.ndarray) -> Test:
    """One-way analysis of variance of data sets by contenders."""
    sets, contenders = scores.shape
    between, within = sets * scores.mean(axis=0).var(ddof=1), scores.var(axis=0, ddof=1).mean()
    f = between / within if within > 1e-20 else np.nan
    return Test(float(f), float(special.fdtrc(contenders - 1, contenders * (sets - 1), f)))


def friedman(scores: np.ndarray) -> tuple[Test, np.ndarray]:
    """Friedman's test of data sets by contenders, corrected for ties, and the mean ranks, 1 for the highest score."""
    sets, contenders = scores.shape
    ranks = np.array([contenders * _placements(-row, -row) + 0.5 for row in scores.round(12)])
    middle = (contenders + 1) / 2
    if (spread := np.square(ranks - middle).sum()) < 1e-12:
        return Test(0.0, 1.0), ranks.mean(axis=0)
    chi_squared = (contenders - 1) * np.square(ranks.sum(axis=0) - sets * middle).sum() / spread
    return Test(float(chi_squared), float(special.chdtrc(contenders - 1, chi_squared))), ranks.mean(axis=0)


def holm(p: np.ndarray) -> np.ndarray:
    """p-values that allow for how many tests were made."""
    order, adjusted = np.argsort(p), np.empty(len(p))
    adjusted[order] = np.minimum(1, np.maximum.accumulate(p[order] * np.arange(len(p), 0, -1)))
    return adjusted


def _placements(values: np.ndarray, others: np.ndarray) -> np.ndarray:
    """The share of `others` below each value, ties counting half."""
    others = np.sort(others)
    return (np.searchsorted(others, values, "left") + np.searchsorted(others, values, "right")) / (2 * len(others))
