"""Votes on which of two features is the higher within one row."""

from dataclasses import dataclass

import numpy as np

from fsclf.tables.dataset import is_special


@dataclass(frozen=True)
class Pairs:
    """A score per class: the mean vote of that class's pairs, from -1 to 1. Two classes have one score, the second's.

    A pair votes 1 where its `higher` feature is above its `lower` one, -1 where it is below, and 0 on a tie.
    A pair with a missing value or a special code is left out of the mean, and the score is 0 if no pair is left.
    """

    higher: np.ndarray  # for each pair, the column that is usually the higher one in the pair's class
    lower: np.ndarray
    outputs: np.ndarray  # for each pair, the score that it votes on, counted from 0
    strengths: np.ndarray  # P(higher > lower) in the pair's class, less that in the others; shown, but not scored with

    def transform(self, X: np.ndarray) -> np.ndarray:
        votes = pair_votes(X[:, self.higher], X[:, self.lower])
        membership = np.eye(self.outputs.max() + 1)[self.outputs]  # pairs by scores
        voters = ~np.isnan(votes) @ membership
        return np.nan_to_num(votes) @ membership / np.maximum(voters, 1)


def pair_votes(higher: np.ndarray, lower: np.ndarray) -> np.ndarray:
    """1, 0 or -1 as `higher` is above, level with or below `lower`; NaN where either is not a number on the scale."""
    return np.where(is_special(higher) | is_special(lower), np.nan, np.sign(higher - lower))
