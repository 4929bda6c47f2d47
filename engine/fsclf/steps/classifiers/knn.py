"""k nearest neighbours."""

from dataclasses import dataclass

from fsclf.fitted.composite import Chain
from fsclf.fitted.distance import Neighbours
from fsclf.learning.preparation import encoded
from fsclf.learning.step import Classifier, Context, setting
from fsclf.tables.dataset import Dataset


@dataclass(frozen=True)
class Knn(Classifier):
    """A vote of the nearest training rows, by Euclidean distance between scaled features."""

    k: int = setting(5, "neighbours that vote; at most half of the rows", low=1)

    def fit(self, data: Dataset, context: Context) -> Chain:
        prepared = encoded(data, context.scale)
        return Chain(prepared.transforms, Neighbours(prepared.X, data.y, max(1, min(self.k, len(data.y) // 2))))
