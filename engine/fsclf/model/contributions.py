"""Each feature's contribution to a row's score.

A score is the log-odds of the positive class or, among more classes, the predicted one's log-probability above their
mean. For scorecards, linear models, XGBoost (by TreeSHAP) and pairs, the baseline and all contributions add up to it.
For any other model a contribution is what the score loses when that feature alone is set to its typical value.
"""

import numpy as np

from fsclf.fitted.boosted import Boosted
from fsclf.fitted.linear import Linear, Softmax, per_class
from fsclf.fitted.pairs import Pairs, pair_votes
from fsclf.fitted.scorecard import Card
from fsclf.model.model import Model
from fsclf.runtime.chunks import in_chunks

LEAST_VOTE = 1e-3  # uncalibrated forests and neighbours give probabilities of exactly 0
SHAP_CELLS = 1_000  # the work of TreeSHAP on a row, as if it had so many cells


def contributions(model: Model, X: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each row's baseline, and a contribution per feature."""
    if not len(X):
        return np.empty(0), X
    X, typical, classes = model.fill_blanks(X), model.profile.typical, len(model.classes)
    if classes == 2:
        contrasts = np.tile([-1.0, 1.0], (len(X), 1))
    else:
        contrasts = np.eye(classes)[model.decision.decide(model.score_features(X))] - 1 / classes
    scores = (log_probabilities(model, X) * contrasts).sum(axis=1)

    if (exact := exact_contributions(model, X)) is not None:
        parts = np.einsum("rcf,rc->rf", exact, contrasts)
        return scores - parts.sum(axis=1), parts

    def loss_without(cells: np.ndarray) -> np.ndarray:
        rows, features = np.divmod(cells, X.shape[1])
        altered = X[rows]
        altered[np.arange(len(cells)), features] = typical[features]
        return scores[rows] - (log_probabilities(model, altered) * contrasts[rows]).sum(axis=1)

    baselines = contrasts @ log_probabilities(model, typical[None])[0]
    return baselines, in_chunks(loss_without, np.arange(X.size), X.shape[1]).reshape(X.shape)


def log_probabilities(model: Model, X: np.ndarray) -> np.ndarray:
    """Those of the population, up to a constant for each row."""
    floor = 1e-300 if isinstance(model.chain.scorer, Softmax) else LEAST_VOTE
    return np.log(np.maximum(model.chain.predict_proba(X), floor) * model.decision.shift)


def exact_contributions(model: Model, X: np.ndarray) -> np.ndarray | None:
    """Each feature's share of each class's score, as rows by classes by features, if the model is additive."""
    anatomy = model.anatomy
    prepare = anatomy.preparation.transform
    match anatomy.core:
        case [Card() as card, Linear() as to_log_odds, Softmax() as link]:
            above_mean = card.points_by_feature(prepare(X)) - [each.mean_points for each in card.characteristics]
            parts = link.slope * to_log_odds.weights * above_mean[:, None]
        case [Boosted() as boosted, Softmax() as link]:
            parts = link.slope * in_chunks(boosted.contributions, prepare(X), SHAP_CELLS)
        case [Pairs() as pairs, Softmax() as link]:
            parts = link.slope * _halves_of_votes(pairs, prepare(X))
        case _ if (weights := anatomy.linear_weights) is not None:
            parts = (prepare(X) - prepare(model.profile.typical[None]))[:, None] * weights.T
        case _:
            return None
    return per_class(anatomy.by_feature(parts))


def _halves_of_votes(pairs: Pairs, X: np.ndarray) -> np.ndarray:
    """The two features of a pair share its vote equally."""
    votes = pair_votes(X[:, pairs.higher], X[:, pairs.lower])
    membership = np.eye(pairs.outputs.max() + 1)[pairs.outputs]
    voters = np.maximum(~np.isnan(votes) @ membership, 1)
    halves = np.nan_to_num(votes) / voters[:, pairs.outputs] / 2
    parts = np.zeros((membership.shape[1], X.shape[1], len(X)))
    for columns in (pairs.higher, pairs.lower):
        np.add.at(parts, (pairs.outputs, columns), halves.T)
    return parts.transpose(2, 0, 1)
