"""Whether contenders differ over several data sets. Each function takes a table of data sets by contenders."""

from itertools import permutations
from math import factorial

import numpy as np
from scipy import special

from fsclf.validation.inference.paired import mcnemar

MOST_ENUMERATED = 1_000  # arrangements of the ranks


def blocked_anova(scores: np.ndarray) -> tuple[float, float]:
    """F and p of an analysis of variance that is blocked by data set, so that hard and easy sets hide no lead."""
    sets, contenders = scores.shape
    within_set = scores - scores.mean(axis=1, keepdims=True)
    leads = within_set.mean(axis=0)
    freedom = (sets - 1) * (contenders - 1)
    between, residual = sets * leads.var(ddof=1), np.square(within_set - leads).sum() / freedom
    if between < 1e-20:
        return 0.0, 1.0
    f = between / max(residual, 1e-20)  # a lead that is the same on every set leaves no residual
    return float(f), float(special.fdtrc(contenders - 1, freedom, f))


def ranks(scores: np.ndarray) -> np.ndarray:
    """Each contender's rank on each data set: 1 for the highest score, with ties sharing their ranks."""
    rounded = scores.round(12)
    behind = np.sign(rounded[:, None, :] - rounded[:, :, None]).sum(axis=2)
    return (scores.shape[1] + 1 + behind) / 2


def friedman(scores: np.ndarray) -> tuple[float, float]:
    """Chi-squared and p of Friedman's test, corrected for ties. For two contenders or a tiny table, p is exact."""
    sets, contenders = scores.shape
    centred = ranks(scores) - (contenders + 1) / 2
    if contenders == 2 or not centred.any():
        return mcnemar(centred[:, 0])
    chi_squared = (contenders - 1) * np.square(centred.sum(axis=0)).sum() / np.square(centred).sum()
    if factorial(contenders) ** (sets - 1) <= MOST_ENUMERATED:
        return float(chi_squared), _exact_p(centred)
    return float(chi_squared), float(special.chdtrc(contenders - 1, chi_squared))


def _exact_p(centred: np.ndarray) -> float:
    """The share of all orders of each set's ranks in which the contenders' sums are as far apart as they are."""
    sums = centred[:1]
    for of_set in centred[1:]:
        sums = (sums[:, None] + np.array(list(permutations(of_set)))).reshape(-1, len(of_set))
    return float(np.mean(np.square(sums).sum(axis=1) >= np.square(centred.sum(axis=0)).sum()))
