"""`scorecard` beside optbinning's default `Scorecard`, on the reference split of eight public sets and on a long table.

    pip install optbinning
    python benchmarks/scorecard.py

Both start from a DataFrame, are told which columns are text, and take turns in one warm process.
"""

import statistics
import time
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
import pandas as pd
from optbinning import BinningProcess, Scorecard
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import train_test_split

import fsclf
from harness import data_file, generated, show

SETS = ("bank_churn", "blood", "coupon", "credit_data", "heloc", "hmda", "lending_club", "online_shoppers")
LONG_ROWS, LONG_FEATURES = 300_000, 20


def text_columns(X: pd.DataFrame) -> list[str]:
    return list(X.select_dtypes(exclude="number"))


def fit_ours(X: pd.DataFrame, y: pd.Series) -> Any:
    return fsclf.train("scorecard", X.assign(label=y), categorical=text_columns(X))


def fit_peer(X: pd.DataFrame, y: pd.Series) -> Any:
    binning = BinningProcess(list(X), categorical_variables=text_columns(X))
    return Scorecard(binning, LogisticRegression(max_iter=1000)).fit(X, y)


def timed(fit: Callable[..., Any], X: pd.DataFrame, y: pd.Series) -> tuple[float, Any]:
    start = time.perf_counter()
    model = fit(X, y)
    return time.perf_counter() - start, model


def contest(frame: pd.DataFrame, test_size: float, runs: int) -> list[float]:
    """Both test AUCs, our features and their mean number of bins, and both median times to fit."""
    frame = frame.astype(dict.fromkeys(frame.select_dtypes(bool), str))
    X, y = frame.drop(columns="class"), (frame["class"] == frame["class"].value_counts().idxmin()).astype(int)
    X, X_test, y, y_test = train_test_split(X, y, test_size=test_size, stratify=frame["class"], random_state=0)
    rounds = [[timed(fit, X, y) for fit in (fit_ours, fit_peer)] for _ in range(runs)]
    seconds = [statistics.median(taken for taken, _ in results) for results in zip(*rounds)]
    ours, peer = (model for _, model in rounds[0])
    aucs = [roc_auc_score(y_test, model.predict_proba(X_test)[:, 1]) for model in (ours, peer)]
    bins = ours.terms().to_frame().query("rows > 0").groupby("feature").size()
    return [*aucs, len(bins), bins.mean(), *seconds]


def line(name: str, figures: Any) -> list[object]:
    auc, peer_auc, features, bins, seconds, peer_seconds = figures
    sizes = f"{features:.0f}", f"{bins:.1f}"
    return [name, f"{auc:.4f}", f"{peer_auc:.4f}", *sizes, seconds, peer_seconds, f"{peer_seconds / seconds:.1f}x"]


def rows() -> Iterator[list[object]]:
    results = []
    for name in SETS:
        results.append(contest(pd.read_csv(data_file(name)), 0.3, runs=3))
        yield line(name, results[-1])
    yield line("mean", np.mean(results, axis=0))
    yield line(f"generated, {LONG_ROWS:,} rows", contest(generated(LONG_ROWS * 5 // 4, LONG_FEATURES), 0.2, runs=1))


if __name__ == "__main__":
    header = ["", "test AUC", "optbinning's", "features", "bins each", "seconds", "optbinning's", "speed-up"]
    show("Scorecards", header, rows())
