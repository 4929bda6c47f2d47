"""Backward elimination by a neural network, after Zhang and Zhou (2023).

Within each group a three-layer sigmoid network is trained without each feature in turn; the feature whose absence
helps most goes, until none helps. The paper scores by accuracy on its test set. Here the score is the log loss on
held-out training rows with the classes weighted equally, and all networks of a round train as one computation.
"""

from dataclasses import dataclass

import numpy as np

from fsclf.learning.folds import draw, inner_folds
from fsclf.learning.selection import Selection
from fsclf.learning.step import Context, setting
from fsclf.runtime.progress import track
from fsclf.steps.selection.grouping import Standardised, group_features, summarise_groups
from fsclf.steps.selection.networks import Rows, held_out_losses
from fsclf.tables.dataset import Dataset


@dataclass(frozen=True)
class NetworkElimination:
    """In each feature group, drop the features that a small neural network does better without."""

    hidden: int = setting(6, "units in the hidden layer", low=1, high=1000)
    epochs: int = setting(50, "passes over the training rows", low=1)
    rows: int = setting(400, "the most rows of a class to train on, and to score on", low=1)

    sees_labels = True

    def fit(self, data: Dataset, context: Context) -> Selection:
        outcome = Selection.of_varying(data, "the network is no better without it")
        if not inner_folds(data, 3, context.seed):
            outcome.summary.append("no rows can be held out to judge by, so all are kept")
            return outcome
        data, learning, judging = self.sample(data, context.seed)
        columns = Standardised.of(data, context, outcome)
        groups = group_features(data, context, columns, outcome)

        def eliminate(features: np.ndarray) -> None:
            while len(features) > 1:
                group = columns.of_features(features)
                X = group.Z * np.sqrt(len(group.Z))
                inputs = np.vstack([np.ones(len(group.sources), bool), group.sources != features[:, None]])
                learned, judged = (Rows.of(X[rows], data.y[rows], len(data.classes)) for rows in (learning, judging))
                losses = held_out_losses(learned, judged, inputs, self.hidden, self.epochs, context.seed)
                outcome.scores[features] = change = losses[1:] - losses[0]
                if change.min() >= 0:
                    break
                outcome.drop(features[change.argmin()], f"held-out loss falls by {-change.min():.2g} without it")
                features = np.delete(features, change.argmin())

        for features in track(groups.values(), "bp: groups", len(groups)):
            eliminate(features)
        return summarise_groups(outcome, groups)

    def sample(self, data: Dataset, seed: int) -> tuple[Dataset, np.ndarray, np.ndarray]:
        """The rows in use, and which of them the networks learn from and are judged on."""
        rng, most = np.random.default_rng(seed), np.full(len(data.classes), self.rows)
        learning, judging = (rows[draw(data.y[rows], most, rng)] for rows in inner_folds(data, 3, seed)[-1])
        both = np.arange(len(learning) + len(judging))
        return data.rows(np.append(learning, judging)), both[: len(learning)], both[len(learning) :]
