"""k nearest neighbours."""

from dataclasses import dataclass

from fsclf.dataset import Dataset
from fsclf.forms.composite import Chain
from fsclf.forms.distance import Neighbours
from fsclf.preparing import encoded
from fsclf.settings import Classifier, Context, setting

HELD_OUT_ROWS = 500


@dataclass(frozen=True)
class Knn(Classifier):
    """A vote of the nearest training rows, by Euclidean distance between scaled features."""

    k: int = setting(5, "neighbours that vote; at most half of the rows", low=1)

    def fit(self, data: Dataset, context: Context) -> Chain:
        prepared = encoded(data, context.scale)
        neighbours = Neighbours(prepared.X, data.y, max(1, min(self.k, len(data.y) // 2)))
        some = prepared.X[:: len(data.y) // HELD_OUT_ROWS + 1]
        return Chain(prepared.transforms, neighbours, held_out=neighbours.predict_proba(some, skip_nearest=1))
