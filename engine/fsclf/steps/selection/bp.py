"""Backward elimination by a neural network, after Zhang and Zhou (2023).

Within each group a three-layer sigmoid network is trained without each feature in turn; the feature whose absence
helps most goes, until none helps. The paper scores by accuracy on its test set. Here the score is the log loss on
held-out training rows with the classes weighted equally, and all networks of a round train as one computation.
"""

from dataclasses import dataclass

import numpy as np

from fsclf.learning.folds import Fold, draw, inner_folds
from fsclf.learning.selection import Selection, Selector
from fsclf.learning.step import Context, setting
from fsclf.runtime.progress import track
from fsclf.steps.selection.grouping import Standardised, group_features, summarise_groups
from fsclf.steps.selection.networks import Rows, held_out_losses
from fsclf.tables.dataset import Dataset

FOLDS = 3  # one of which judges the networks


@dataclass(frozen=True)
class NetworkElimination(Selector):
    """In each feature group, drop the features that a small neural network does better without."""

    hidden: int = setting(6, "units in the hidden layer", low=1, high=1000)
    epochs: int = setting(50, "passes over the training rows", low=1)
    rows: int = setting(400, "the most rows of a class to train on, and to score on", low=1)

    takes_weights = True

    def fit(self, data: Dataset, context: Context) -> Selection:
        outcome = Selection.of_varying(data, "the network is no better without it")
        folds = inner_folds(data, FOLDS, context.seed)
        if not folds:
            outcome.summary.append("no rows can be held out to judge by, so all are kept")
            return outcome
        data, fold = self._sampled(data, folds[-1], context.seed)
        columns = Standardised.of(data, context, outcome)
        groups = group_features(data, context, columns, outcome)

        for features in track(groups.values(), "bp: groups", len(groups)):
            while len(features) > 1:
                changes = self._loss_changes(columns.of_features(features), features, data, fold, context.seed)
                outcome.scores[features] = changes
                if changes.min() >= 0:
                    break
                outcome.drop(features[changes.argmin()], f"held-out loss falls by {-changes.min():.2g} without it")
                features = np.delete(features, changes.argmin())
        return summarise_groups(outcome, groups)

    def _sampled(self, data: Dataset, fold: Fold, seed: int) -> tuple[Dataset, Fold]:
        """At most `rows` of each class from each side of the fold, and the same fold among those rows."""
        rng, limits = np.random.default_rng(seed), np.full(len(data.classes), self.rows)
        train, test = (side[draw(data.y[side], limits, rng)] for side in fold)
        positions = np.arange(len(train) + len(test))
        return data.rows(np.append(train, test)), Fold(positions[: len(train)], positions[len(train) :])

    def _loss_changes(
        self, group: Standardised, features: np.ndarray, data: Dataset, fold: Fold, seed: int
    ) -> np.ndarray:
        """How much the held-out loss rises without each of the group's features."""
        without_each = group.sources != features[:, None]
        masks = np.vstack([np.ones(len(group.sources), bool), without_each])
        standardised = data.with_features(group.z_scores, "z")
        train, test = (Rows.of(standardised.rows(side)) for side in fold)
        losses = held_out_losses(train, test, masks, self.hidden, self.epochs, seed)
        return losses[1:] - losses[0]
