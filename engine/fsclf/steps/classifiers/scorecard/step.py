"""A points scorecard.

Binning each feature alone loses accuracy, so the bins here come last. Smooth curves are fitted to thin slices of all
the features together. Then each curve in turn becomes a monotone staircase, and the others make up for what that loses.
"""

import heapq
from dataclasses import dataclass, replace

import numpy as np

from fsclf.errors import UsageError
from fsclf.fitted.composite import Chain, Keep
from fsclf.fitted.linear import Linear, Softmax
from fsclf.fitted.scorecard import Card, Characteristic
from fsclf.learning.classifier import Classifier
from fsclf.learning.decision import Decision
from fsclf.learning.out_of_fold import InnerFolds, OutOfFold
from fsclf.learning.preparation import moments
from fsclf.learning.selection import NoInformation
from fsclf.learning.step import Context, setting
from fsclf.runtime import blas
from fsclf.runtime.progress import log
from fsclf.steps.classifiers.scorecard import curves
from fsclf.steps.classifiers.scorecard.additive import AdditiveFit, Term
from fsclf.steps.classifiers.scorecard.notation import bin_names, comes_from_a_card, read_binnings
from fsclf.steps.classifiers.scorecard.slicing import thin_slices
from fsclf.tables.dataset import Dataset

PASSES = 3  # over the features, before the weak ones are dropped; one more follows
MOST_SLICED = 1_000  # features
CANDIDATES = 3  # for each place on the card, so many features are fitted together
LEAST_EVIDENCE = -1.0  # a log Bayes factor; doubtful features still help a little, as their effects are shrunk
FEW_FEATURES = 100  # of more than these, some look good by luck, so each must also show evidence alone
LEAST_ROWS = 5


@dataclass(frozen=True)
class Scorecard(Classifier):
    """A credit scorecard for two classes: a few bins a feature, and whole points that add up."""

    max_features: int = setting(20, "the most features on the card", low=1)
    max_bins: int = setting(8, "the most bins a feature, besides those of blanks and special codes", low=2)
    min_share: float = setting(0.01, "the least share of the rows in such a bin", high=0.5)
    bins: str | None = setting(None, "a points table, as `inspect --format csv` writes, whose bins to use")
    points: float = setting(600.0, "the score that stands for the setting odds")
    odds: float = setting(50.0, "the odds against the positive class at that score", low=1e-6)
    double: float = setting(20.0, "the points that double those odds", low=1)

    holds_the_gil = True
    takes_monotone = True
    needs_two_classes = True
    takes_weights = True
    takes_raw_features = True
    skips_blanks = True

    @blas.on_one_thread()  # its matrices are so small that threads would only wait for each other
    def fit(self, data: Dataset, context: Context) -> Chain:
        if len(data.classes) > 2:
            raise UsageError(
                f"a scorecard needs two classes, not {len(data.classes)}; name the bad ones with --positive "
                "and the good ones with --negative"
            )
        fit = AdditiveFit(data)
        signs = [context.monotone.get(name, 0) for name in data.columns.names]
        terms = (
            self._choose_terms(fit, data, signs) if self.bins is None else _listed_terms(self.bins, fit, data, signs)
        )
        for term in terms:
            fit.set_effects(term, self._final_effects(fit, term))
        characteristics = {term.feature: self._characteristic(data, term) for term in terms}
        on_card = sorted(feature for feature, each in characteristics.items() if self.bins or np.ptp(each.points))
        if not on_card:
            raise NoInformation

        to_log_odds = self._scale(data, context)
        mean_log_odds = fit.constant + sum(np.average(term.effects, weights=term.rows) for term in terms)
        card = _centred([characteristics[feature] for feature in on_card], mean_log_odds, to_log_odds)
        notes = {"points_scale": {"points": self.points, "odds": self.odds, "double": self.double}}
        return Chain((Keep(np.array(on_card)), card, to_log_odds), Softmax(1.0, np.zeros(2)), notes)

    def learned_beforehand(self) -> str | None:
        return self.bins if self.bins and comes_from_a_card(self.bins) else None

    def hold_out(self, context: Context, inner: InnerFolds) -> OutOfFold:
        """Shrinking calibrates the card, unless features were selected or outnumber the rows of the rare class."""
        data = inner.data
        needs_no_folds = not inner.leading_steps and data.X.shape[1] <= data.class_weights.min()
        if inner.fixed is None and (needs_no_folds or self.bins):
            return inner.joined([], [])
        return super().hold_out(context, inner)

    def with_link(self, chain: Chain, link: Softmax) -> Chain:
        """The points themselves are rescaled, so that the scale that the card states stays true."""
        *earlier, card, to_log_odds = chain.transforms
        assert isinstance(card, Card) and isinstance(to_log_odds, Linear)
        mean_points = sum(each.mean_points for each in card.characteristics)
        mean_log_odds = link.slope * to_log_odds.transform(np.array([mean_points]))[0] + np.diff(link.bias)[0]
        rescaled = [replace(each, points=_whole(link.slope * each.points)) for each in card.characteristics]
        return replace(chain, transforms=(*earlier, _centred(rescaled, mean_log_odds, to_log_odds), to_log_odds))

    @property
    def _point(self) -> float:
        """What one point adds to the log-odds."""
        return -np.log(2) / self.double

    def _scale(self, data: Dataset, context: Context) -> Linear:
        """From points to log-odds in training. The stated odds are the population's, if there is a base rate."""
        shift = Decision.of("equal", data, context.base_rate).shift
        at_no_points = -np.log(self.odds) - self.points * self._point - np.log(shift[1] / shift[0])
        return Linear(np.array([[self._point]]), np.array([at_no_points]))

    def _choose_terms(self, fit: AdditiveFit, data: Dataset, signs: list[int]) -> list[Term]:
        """The features that earn a place beside the others, strongest first."""

        def alone(feature: int) -> Term:
            term = fit.new_term(feature, thin_slices(data, feature), signs[feature])
            fit.best_effects(term)
            return term

        def strength(term: Term) -> tuple[float, str]:
            return round(term.evidence, 6), data.columns.names[term.feature]  # twins go by name, not by rounding

        terms = heapq.nlargest(CANDIDATES * self.max_features, map(alone, _worth_slicing(data)), key=strength)
        if len(signs) > FEW_FEATURES:
            terms = [term for term in terms if term.evidence > np.log(len(signs) / FEW_FEATURES)]
        fit.improve(terms, PASSES)
        terms.sort(key=strength, reverse=True)
        places = min(sum(term.evidence > LEAST_EVIDENCE for term in terms), self.max_features)
        for term in terms[places:]:
            fit.drop(term)
        fit.improve(terms[:places], 1)
        return terms[:places]

    def _final_effects(self, fit: AdditiveFit, term: Term) -> np.ndarray:
        """Monotone if possible, in a few steps, and in whole points. A bin without rows gets the mean."""
        effects, information = fit.best_effects(term)
        if term.binning.intervals:
            ordered = np.arange(term.binning.intervals)
            effects[ordered] = curves.monotone_unless_turning(effects[ordered], information[ordered])
        else:
            ordered = np.argsort(effects[:-1], kind="stable")
        if self.bins is None:
            least_rows = max(self.min_share * term.rows.sum(), LEAST_ROWS)
            parts = effects[ordered], information[ordered], term.rows[ordered]
            effects[ordered] = curves.staircase(*parts, self.max_bins, least_rows)
        unseen = term.rows == 0
        unseen[ordered] = False
        effects[unseen] = np.average(effects, weights=term.rows)
        return _whole(effects / self._point) * self._point

    def _characteristic(self, data: Dataset, term: Term) -> Characteristic:
        """The term in points, with its slices or categories joined where they have the same."""
        points, intervals = _whole(term.effects / self._point), term.binning.intervals
        new_bins = np.arange(len(points))
        if self.bins is None and intervals:
            starts_a_bin = (np.diff(points) != 0) | (new_bins[1:] >= intervals)
            new_bins[1:] = np.cumsum(starts_a_bin)
        elif self.bins is None:
            distinct, new_bins[:-1] = np.unique(points[:-1], return_inverse=True)
            new_bins[-1] = len(distinct)
        rows = np.bincount(new_bins, term.total(data.row_weights))
        positives = np.bincount(new_bins, term.total(data.row_weights * data.y))
        first_slices = np.unique(new_bins, return_index=True)[1]
        return Characteristic(term.binning.joined(new_bins), points[first_slices], rows, positives)


def _listed_terms(path: str, fit: AdditiveFit, data: Dataset, signs: list[int]) -> list[Term]:
    """The features and bins of a points table, fitted afresh."""
    binnings = read_binnings(path, data.columns)
    terms = [fit.new_term(feature, binning, signs[feature]) for feature, binning in binnings.items()]
    fit.improve(terms, PASSES)
    for term in terms:
        if not term.binning.intervals:
            fit.discount_grouping(term, fit.new_term(term.feature, thin_slices(data, term.feature), 0))
            fit.improve([term], 1)
        elif not (rows := term.rows[: term.binning.intervals]).all():
            feature = data.columns.names[term.feature]
            empty = bin_names(term.binning, feature, data.columns)[rows.argmin()]
            log.warning(f"{path}, feature {feature!r}: no training row is in {empty}; check the units of its ends")
    fit.improve(terms, 3 * PASSES)
    return terms


def _worth_slicing(data: Dataset) -> list[int]:
    """All features or, of very many, the categorical ones and those whose classes' means lie furthest apart."""
    if data.X.shape[1] <= MOST_SLICED:
        return list(range(data.X.shape[1]))
    means, variances = zip(*(moments(data.X, data.row_weights * (data.y == label)) for label in (0, 1)))
    separation = (means[1] - means[0]) ** 2 / (variances[0] + variances[1] + curves.TINY)
    separation[data.columns.levels > 0] = np.inf
    return np.argsort(-separation, kind="stable")[:MOST_SLICED].tolist()


def _whole(points: np.ndarray) -> np.ndarray:
    return np.rint(points).astype(np.int64)


def _centred(characteristics: list[Characteristic], mean_log_odds: float, to_log_odds: Linear) -> Card:
    """The card with these mean log-odds in training. The constant is shared out, so each feature's mean is alike."""
    mean_score = (mean_log_odds - to_log_odds.bias[0]) / to_log_odds.weights[0, 0]
    lacking = [mean_score / len(characteristics) - each.mean_points for each in characteristics]
    added = np.diff(_whole(np.cumsum(lacking)), prepend=0)  # so that the rounding errors do not add up
    return Card(tuple(replace(each, points=each.points + more) for each, more in zip(characteristics, added)))
