"""`auto` beside default CatBoost on the reference split of the nine general tables. Needs the `catboost` package.

python benchmarks/auto.py [CONTENDER...]
"""

import sys
import time
from collections.abc import Iterator

import numpy as np
import pandas as pd
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import train_test_split

import fsclf
from harness import SHARED, data_file, show

TABLES = sorted(path.name.removesuffix(".csv.gz") for path in SHARED.glob("data/tables/*.csv.gz"))


def catboost(train: pd.DataFrame, test: pd.DataFrame) -> pd.DataFrame:
    from catboost import CatBoostClassifier

    text = list(test.select_dtypes(exclude="number"))
    blanks = dict.fromkeys(text, "")
    model = CatBoostClassifier(cat_features=text, thread_count=1, verbose=False, allow_writing_files=False)
    model.fit(train.drop(columns="class").fillna(blanks), train["class"])
    return pd.DataFrame(model.predict_proba(test.fillna(blanks)), columns=model.classes_)


def ours(recipe: str, train: pd.DataFrame, test: pd.DataFrame) -> pd.DataFrame:
    with fsclf.workers(1):
        model = fsclf.train(recipe, train)
        return pd.DataFrame(model.predict_proba(test), columns=model.classes_)


def run(contender: str, name: str) -> tuple[float, float]:
    """The test AUC, as the mean of each class against the rest, and the CPU seconds to fit and score."""
    frame = pd.read_csv(data_file(name))
    train, test = train_test_split(frame, test_size=0.3, stratify=frame["class"], random_state=0)
    features, start = test.drop(columns="class"), time.process_time()
    probabilities = catboost(train, features) if contender == "CatBoost" else ours(contender, train, features)
    seconds = time.process_time() - start
    return np.mean([roc_auc_score(test["class"] == label, probabilities[label]) for label in probabilities]), seconds


def rows(contenders: list[str]) -> Iterator[list[object]]:
    for contender in contenders:
        auc, seconds = np.transpose([run(contender, name) for name in TABLES])
        yield [contender, *auc, f"{auc.mean():.4f}", f"{seconds.sum():.1f}"]


if __name__ == "__main__":
    show("Test ROC AUC", ["", *TABLES, "mean", "CPU seconds in all"], rows(sys.argv[1:] or ["auto", "CatBoost"]))
