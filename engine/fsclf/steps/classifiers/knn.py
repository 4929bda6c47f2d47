"""k nearest neighbours."""

from dataclasses import dataclass

from fsclf.fitted.composite import Chain
from fsclf.fitted.distance import Neighbours
from fsclf.learning.classifier import Classifier
from fsclf.learning.preparation import encoded
from fsclf.learning.step import Context, setting
from fsclf.tables.dataset import Dataset

USUAL_K, MOST_K = 5, 200
RARE_VOTERS = 1.0  # how many neighbours of the rarest class a row must be able to expect by chance


@dataclass(frozen=True)
class Knn(Classifier):
    """A vote of the nearest training rows, by Euclidean distance between scaled features."""

    k: int | None = setting(None, "neighbours that vote; default: 5, or more where a class is rare", low=1)

    memorises = True

    @property
    def smoothing(self) -> float:
        return 0.1 / (self.k or USUAL_K)

    def fit(self, data: Dataset, context: Context) -> Chain:
        prepared = encoded(data, context.scale)
        k = self.k or (self._enough_voters(data) if self.calibrate else USUAL_K)
        return Chain(prepared.transforms, Neighbours(prepared.X, data.y, max(1, min(k, len(data.y) // 2))))

    def _enough_voters(self, data: Dataset) -> int:
        """Among five neighbours a rare class is seldom seen, even where its odds are ten times the usual."""
        wanted = min(RARE_VOTERS / data.priors.min(), data.class_counts.min(), MOST_K)
        return max(USUAL_K, int(wanted))
