"""Transforms that put blanks, special codes and large categories in a shape that any learner can use."""

from dataclasses import dataclass

import numpy as np

from fsclf.tables.dataset import is_special


@dataclass(frozen=True)
class Flags:
    """Special codes become blanks. After the features comes a 0/1 column for each flagged blank or special code."""

    features: np.ndarray  # the feature that each flag watches
    values: np.ndarray  # what raises it: a special value, or NaN for a blank

    def transform(self, X: np.ndarray) -> np.ndarray:
        watched = X[:, self.features]
        raised = np.where(np.isnan(self.values), np.isnan(watched), watched == self.values)
        return np.hstack([np.where(is_special(X), np.nan, X), raised])

    def sources(self, width: int) -> np.ndarray:
        """The input column behind each output column, for an input of this width."""
        return np.append(np.arange(width), self.features)


@dataclass(frozen=True)
class CategoryScores:
    """Each of some categorical features becomes a number, which is looked up by its category.

    With more than two classes a category has several scores. The first takes the feature's place, and the others
    follow the last feature.
    """

    features: np.ndarray
    scores: tuple[np.ndarray, ...]  # for each feature, categories by scores; the last row is for a blank

    def transform(self, X: np.ndarray) -> np.ndarray:
        categories = np.nan_to_num(X[:, self.features], nan=-1).astype(np.intp)
        return self.placed(X, [scores[column] for scores, column in zip(self.scores, categories.T)])

    def placed(self, X: np.ndarray, row_scores: list[np.ndarray]) -> np.ndarray:
        """X with these scores of its rows, one array for each of the features, in their places."""
        recoded = np.hstack([X, *(scores[:, 1:] for scores in row_scores)])
        recoded[:, self.features] = np.column_stack([scores[:, 0] for scores in row_scores])
        return recoded

    def sources(self, width: int) -> np.ndarray:
        """The input column behind each output column, for an input of this width."""
        return np.append(np.arange(width), np.repeat(self.features, self.scores[0].shape[1] - 1))
