"""k nearest neighbours."""

from dataclasses import dataclass

from fsclf.fitted.composite import Chain
from fsclf.fitted.distance import Neighbours
from fsclf.learning.preparation import encoded
from fsclf.learning.step import Classifier, Context, setting
from fsclf.runtime.chunks import thinned
from fsclf.tables.dataset import Dataset

VOTING_ROWS = 500


@dataclass(frozen=True)
class Knn(Classifier):
    """A vote of the nearest training rows, by Euclidean distance between scaled features."""

    k: int = setting(5, "neighbours that vote; at most half of the rows", low=1)

    def fit(self, data: Dataset, context: Context) -> Chain:
        prepared = encoded(data, context.scale)
        voters = Neighbours(prepared.X, data.y, max(1, min(self.k, len(data.y) // 2)))
        held_out = voters.predict_proba(thinned(prepared.X, VOTING_ROWS), skip_nearest=1)
        return Chain(prepared.transforms, voters, held_out=held_out)
