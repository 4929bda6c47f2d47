"""The tables on which Weka's answers are kept in fixtures/weka, rebuilt from scikit-learn's copies."""

from pathlib import Path

import numpy as np
from sklearn import datasets

ANSWERS = Path(__file__).parent / "fixtures/weka"
TABLES = ["iris", "wine", "wine_missing", "breast_cancer"]


def table(name):
    bunch = getattr(datasets, f"load_{name.removesuffix('_missing')}")(as_frame=True)
    frame = bunch.data.rename(columns=lambda column: column.removesuffix(" (cm)").replace(" ", "_").replace("/", "_"))
    if name.endswith("_missing"):
        frame = frame.mask(np.random.default_rng(0).random(frame.shape) < 0.15)
    return frame.assign(**{"class": bunch.target_names[bunch.target]})
