"""The comparisons of the two credit papers, on 1:1 samples as they drew them.

    python benchmarks/credit_papers.py [distress] [screening] [gspca]

The Taiwanese and Polish sets have no years, and are cross-validated. The Slovak set is tested forward in time, each
of its last three years counting as a data set.
"""

import sys
from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
from scipy.stats import f_oneway

import fsclf
from fsclf.learning.folds import draw
from harness import data_file, groups_file, show

UNDATED = ("taiwan_bankruptcy", "polish_5year", "polish_1year")
SEVEN_SCHEMES = ["svm", "pca+svm", "kpca+svm", "lda+knn", "kda+knn", "spca+svm", "gspca+svm"]
SIX_MODELS = [f"pcorr+bp+{step}:cost=equal" for step in ("svm", "rf", "xgboost", "bo-svm", "bo-rf", "bo-xgboost")]


def one_to_one(frame: pd.DataFrame, seed: int = 0) -> pd.DataFrame:
    y = (frame["class"] == "bankrupt").to_numpy(int)
    return frame.iloc[draw(y, np.full(2, y.sum()), np.random.default_rng(seed))]


def predictions(recipes: list[str], folds: int) -> Iterator[pd.DataFrame]:
    for name in UNDATED:
        sample = one_to_one(pd.read_csv(data_file(name)))
        scored = fsclf.crossval(recipes, sample, folds=folds, feature_groups=groups_file(name), positive="bankrupt")
        yield scored.to_frame().assign(data=name)
    years = pd.concat(one_to_one(rows) for _, rows in pd.read_csv(data_file("slovak_sme")).groupby("year"))
    scored = fsclf.crossval(recipes, years, time="year", positive="bankrupt", plain=True).to_frame()
    yield scored.assign(data="slovak " + scored.year).drop(columns="year")


def compare(title: str, recipes: list[str], folds: int) -> None:
    scored = pd.concat(predictions(recipes, folds))
    judged = {metric: fsclf.evaluate(scored, by="data", metric=metric) for metric in ("roc_auc", "f1", "accuracy")}
    results = pd.DataFrame(judged["roc_auc"].results)
    table = results.pivot(index="recipe", columns="dataset", values="roc_auc").rename(columns=lambda name: name[5:])
    means = results.groupby("recipe")[list(judged)].mean().add_prefix("mean ")
    table = table.join(means).loc[recipes]
    show(
        f"{title}: ROC AUC by data set", ["recipe", *table], ([f"`{name}`", *row] for name, *row in table.itertuples())
    )
    tests: list[list[Any]] = []
    for metric, evaluation in judged.items():
        one_way = f_oneway(*(scores for _, scores in results.groupby("recipe")[metric])).pvalue
        tests.append([metric, one_way, *(test["p"] for test in evaluation.tests[-2:])])
    show(
        "p-values across the data sets",
        ["metric", "one-way analysis of variance", "blocked by data set", "Friedman"],
        tests,
    )


def distress() -> None:
    compare("Seven schemes", SEVEN_SCHEMES, 5)


def screening() -> None:
    compare("Six models", SIX_MODELS, 3)


def gspca() -> None:
    rows = []
    for name in UNDATED:
        frame, scores, kept = pd.read_csv(data_file(name)), [], []
        for seed in range(5):
            scored = fsclf.crossval("svm,gspca+svm", one_to_one(frame, seed), feature_groups=groups_file(name))
            scores.append({result["recipe"]: result["roc_auc"] for result in fsclf.evaluate(scored).results})
            kept += map(len, scored.kept["gspca+svm"])
        rows.append([name, *pd.DataFrame(scores).mean()[["svm", "gspca+svm"]], f"{max(kept)} of {frame.shape[1] - 1}"])
    rows.append(["mean", *np.mean([row[1:3] for row in rows], axis=0), ""])
    show("ROC AUC over five 1:1 samples", ["data", "`svm`", "`gspca+svm`", "most features kept"], rows)


if __name__ == "__main__":
    for part in sys.argv[1:] or ["distress", "screening", "gspca"]:
        globals()[part]()
