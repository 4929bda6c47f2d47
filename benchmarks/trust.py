"""The rule for a table that arrives already selected: log loss on new rows, by the steepness of its curve.

    python benchmarks/trust.py

Training rows are selected and then learned from, as in `select | train`. Beside that stands the whole recipe, which
redoes the selection in its inner folds and needs no such rule.
"""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from sklearn.metrics import log_loss
from sklearn.model_selection import StratifiedKFold

import fsclf
from fsclf.fitted.linear import softmax
from fsclf.learning.trust import trust_in
from fsclf.tables.loading import load
from harness import GENES, data_file, show

STEEPNESSES = (4, 8, 16, 32)
SELECTORS = ("fcbf", "anova:top=20")


def tables() -> Iterator[tuple[str, pd.DataFrame]]:
    for shift in (0, 0.6, 1.2):
        rng, y = np.random.default_rng(0), np.arange(90) % 2
        X = rng.normal(size=(90, 3_000))
        X[:, :15] += shift * y[:, None]
        yield f"15 of 3,000 genes shifted by {shift}", pd.DataFrame(X).add_prefix("gene").assign(**{"class": y})
    yield from ((name, pd.read_csv(data_file(name)).copy()) for name in GENES)


def losses(selector: str, train: pd.DataFrame, test: pd.DataFrame) -> list[float]:
    selected = fsclf.select(selector, train, plain=True).to_frame()
    data, model = load(fsclf.read(selected)).data, fsclf.train("svm", selected)
    trusts = [1, *(trust_in(data, train.shape[1] - 1, steepness) for steepness in STEEPNESSES)]
    logs = np.log(model.predict_proba(test) + 1e-30)
    positives = [softmax(trust * logs + (1 - trust) * np.log(data.priors))[:, 1] for trust in trusts]
    positives.append(fsclf.train(f"{selector}+svm", train).predict_proba(test)[:, 1])
    return [log_loss(test["class"] == model.classes_[1], probabilities) for probabilities in positives]


def rows() -> Iterator[list[object]]:
    means = []
    for name, frame in tables():
        folds = list(StratifiedKFold(3, shuffle=True, random_state=0).split(frame, frame["class"]))
        runs = [losses(selector, frame.iloc[a], frame.iloc[b]) for a, b in folds for selector in SELECTORS]
        means.append(np.mean(runs, axis=0))
        yield [name, *means[-1]]
    yield ["mean", *np.mean(means, axis=0)]


if __name__ == "__main__":
    header = ["table", "full trust", *(f"steepness {each}" for each in STEEPNESSES), "whole recipe"]
    show("Log loss on new rows", header, rows())
