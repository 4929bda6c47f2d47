"""Cross-validated log loss on wide noise, where the best that any recipe can do is to give the class priors.

python benchmarks/calibration.py [DRAWS]
"""

import sys
from collections.abc import Iterator

import numpy as np
import pandas as pd
from sklearn.metrics import log_loss

import fsclf
from harness import show

ROWS, GENES, POSITIVES = 60, 2_000, 24
CLASSIFIERS = ["logistic", "nb", "knn", "c45", "rf", "svm", "xgboost", "bagging", "adaboost"]
RECIPES = [
    *CLASSIFIERS,
    *(f"fcbf+{name}" for name in [*CLASSIFIERS, "stacking", "scorecard", "bo-xgboost:trials=3"]),
    *("lasso", "tsp", "scorecard", "auto", "anova:top=20+logistic", "anova:top=20+nb"),
    *("lda+knn", "lda+svm", "kda+knn", "pca+logistic", "kpca+svm", "spca+svm"),
]


def noise(seed: int) -> pd.DataFrame:
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame(rng.normal(size=(ROWS, GENES))).add_prefix("gene")
    return frame.assign(label=rng.permutation(ROWS) < POSITIVES)


def rows(draws: int) -> Iterator[list[object]]:
    share = POSITIVES / ROWS
    of_the_priors = -share * np.log(share) - (1 - share) * np.log(1 - share)
    scored = [fsclf.crossval(RECIPES, noise(seed)).to_frame() for seed in range(draws)]
    for recipe in RECIPES:
        own = [frame[frame.recipe == recipe] for frame in scored]
        excess = [log_loss(frame.actual == "True", frame.p_True) - of_the_priors for frame in own]
        yield [f"`{recipe}`", float(np.mean(excess)), max(excess)]


if __name__ == "__main__":
    draws = int(sys.argv[1]) if sys.argv[1:] else 5
    show("Log loss above that of the priors", ["recipe", "mean", "worst draw"], rows(draws))
