"""Fitting the effects of all features together, by backfitting: each in turn learns what the others leave."""

from dataclasses import dataclass

import numpy as np

from fsclf.fitted.scorecard import Binning
from fsclf.steps.classifiers.scorecard import curves
from fsclf.tables.dataset import Dataset

LARGEST_MOVE = 2.0  # in log-odds; Newton's step overshoots where a rare class is common
LEAST_INFORMATION = 1e-6  # of a bin, so that a mean over empty bins is defined


@dataclass
class Term:
    """A feature's bins, and their effects on the log-odds so far."""

    feature: int
    binning: Binning
    bin_of_row: np.ndarray
    rows: np.ndarray  # the weight in each bin
    sign: int  # +1 or -1 if the user says which way the effects must go
    effects: np.ndarray
    evidence: float = 0.0
    credibility: float = 1.0  # the share of the differences among the ordinary bins that new rows should bear out

    def total(self, values: np.ndarray) -> np.ndarray:
        """The sum of the rows' values in each bin."""
        return np.bincount(self.bin_of_row, values, len(self.rows))


class AdditiveFit:
    """The log-odds of the training rows, as a constant plus the effects of some terms."""

    def __init__(self, data: Dataset) -> None:
        self.X = data.X
        self.weights = data.row_weights
        self.positives = self.weights * data.y
        self.constant = float(np.log(data.priors[1] / data.priors[0]))
        self._odds = np.full(len(data.y), np.exp(self.constant))
        self._update_derivatives()

    def new_term(self, feature: int, binning: Binning, sign: int) -> Term:
        """A term of no effect yet."""
        bin_of_row = binning.bins_of(np.ascontiguousarray(self.X[:, feature]))
        rows = np.bincount(bin_of_row, self.weights, binning.count)
        return Term(feature, binning, bin_of_row, rows, sign, np.zeros(len(rows)))

    def best_effects(self, term: Term) -> tuple[np.ndarray, np.ndarray]:
        """The term's effects after a Newton step with the others held still, and its bins' information.

        This also brings the term's evidence up to date.
        """
        information = term.total(self._information)
        gradient = term.total(self._gradient) + information * term.effects  # as if the term had no effect
        level = gradient.sum() / information.sum()
        shape, term.evidence = _shape(term, gradient, information)
        effects = np.clip(level + shape, term.effects - LARGEST_MOVE, term.effects + LARGEST_MOVE)
        information = np.maximum(information, LEAST_INFORMATION)
        if term.sign:
            ordered = slice(term.binning.intervals)
            effects[ordered] = curves.monotone(effects[ordered], information[ordered], term.sign)
        return effects, information

    def set_effects(self, term: Term, effects: np.ndarray) -> None:
        self._odds *= np.exp(effects - term.effects).take(term.bin_of_row)
        term.effects = effects
        self._update_derivatives()

    def improve(self, terms: list[Term], passes: int) -> None:
        for _ in range(passes):
            for term in terms:
                self.set_effects(term, self.best_effects(term)[0])

    def discount_grouping(self, term: Term, categories: Term) -> None:
        """Set the credibility of a term whose bins join these categories, and take its effects back to their mean."""
        self._flatten(term)
        gradient, information = categories.total(self._gradient), categories.total(self._information)
        term.credibility = curves.credibility(gradient[:-1], information[:-1], term.binning.bins[:-1])

    def drop(self, term: Term) -> None:
        """Leave only the term's mean effect, in the constant."""
        self._flatten(term)
        self.constant += float(term.effects[0])

    def _flatten(self, term: Term) -> None:
        """Give every bin the term's mean effect."""
        self.set_effects(term, np.full(len(term.rows), np.average(term.effects, weights=term.rows)))

    def _update_derivatives(self) -> None:
        p_negative = 1 / (1 + self._odds)
        expected_positives = self.weights * self._odds * p_negative
        self._gradient = self.positives - expected_positives
        self._information = expected_positives * p_negative


def _shape(term: Term, gradient: np.ndarray, information: np.ndarray) -> curves.Smoothed:
    """The effects among the ordinary bins, plus those between all of them, each special code, and blanks.

    The two are shrunk apart, so that a telling blank does not make the noise among the other bins credible.
    """
    ordinary = term.binning.ordinary
    covariance = curves.along_a_scale(term.rows[:ordinary]) if term.binning.intervals else curves.unrelated(ordinary)
    within = curves.smoothed(gradient[:ordinary], information[:ordinary], covariance)

    kinds = np.maximum(np.arange(len(gradient)) - ordinary + 1, 0)  # 0 for the ordinary bins, then 1, 2, ...
    totals = np.bincount(kinds, gradient), np.bincount(kinds, information)
    between = curves.smoothed(*totals, curves.unrelated(kinds[-1] + 1))
    effects = between.effects[kinds]
    effects[:ordinary] += term.credibility * within.effects
    return curves.Smoothed(effects, within.evidence + between.evidence)
