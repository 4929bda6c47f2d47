"""`bo-xgboost` and `auto` on the reference split of six credit sets, beside `BayesSearchCV` and AutoGluon.

    python benchmarks/tuning.py [CONTENDER...]

AutoGluon's figures are those recorded with the reference data, for a budget of 60 s on two cores.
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
from peers import bayes_search

RECORDED = pd.read_csv(SHARED / "reference/peer_scores.csv").query("peer == 'autogluon_best_60s'").set_index("dataset")


def run(contender: str, name: str) -> tuple[float, float, float]:
    """The test AUC, the seconds to fit and score, and the mean probability over the observed rate."""
    if contender == "AutoGluon":
        return RECORDED.roc_auc[name], RECORDED.seconds[name], np.nan
    frame = pd.read_csv(data_file(name)).drop(columns=["ID", "year"], errors="ignore")
    frame = frame.astype(dict.fromkeys(frame.drop(columns="class").select_dtypes(exclude="number"), "category"))
    train, test = train_test_split(frame, test_size=0.3, stratify=frame["class"], random_state=0)
    rare, start = frame["class"].value_counts().idxmin(), time.perf_counter()
    if contender == "BayesSearchCV":
        model = bayes_search("xgboost", 30).fit(train.drop(columns="class"), train["class"] == rare)
    else:
        model = fsclf.train(contender, train)
    chances, seconds = model.predict_proba(test.drop(columns="class"))[:, 1], time.perf_counter() - start
    return roc_auc_score(test["class"] == rare, chances), seconds, chances.mean() / (test["class"] == rare).mean()


def rows(contenders: list[str]) -> Iterator[list[object]]:
    for contender in contenders:
        auc, seconds, rates = np.transpose([run(contender, name) for name in RECORDED.index])
        spread = "" if np.isnan(rates[0]) else f"{rates.min():.2f} to {rates.max():.2f}"
        yield [contender, *auc, f"{auc.mean():.4f}", f"{seconds.sum():.0f}", spread]


if __name__ == "__main__":
    header = ["", *RECORDED.index, "mean", "seconds in all", "mean probability / observed rate"]
    show("Test ROC AUC", header, rows(sys.argv[1:] or ["xgboost", "bo-xgboost", "BayesSearchCV", "auto", "AutoGluon"]))
