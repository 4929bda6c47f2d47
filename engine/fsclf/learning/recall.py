"""`--min-recall`: a cost ratio from out-of-fold predictions, for users who can name a sensitivity but not a cost."""

import numpy as np

from fsclf.errors import DataError
from fsclf.runtime.progress import log


def cost_for_recall(recall: float, positives: np.ndarray) -> float:
    """The cost ratio at which new positives are expected to be caught at least this often.

    `positives` are the probabilities that positive rows got from models that had not seen them.
    """
    may_miss = int((1 - recall) * (len(positives) + 1) + 1e-9)
    if not may_miss:
        raise DataError(
            f"{len(positives)} held-out positive rows are too few to promise a recall of {recall:g}; ask for less"
        )
    threshold = float(np.sort(positives)[may_miss - 1]) * (1 - 1e-6)
    if not threshold:
        raise DataError("too many positives get a probability of 0 to reach that recall; try svm or xgboost")
    ratio = (1 - threshold) / threshold
    log.info(f"a recall of {recall:g} needs a cost ratio of {ratio:.3g}")
    return ratio
