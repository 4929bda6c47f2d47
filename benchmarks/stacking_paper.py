"""The twelve contenders of Xiong, Ye and Wu on eight gene sets, under the honest protocol and the paper's.

python benchmarks/stacking_paper.py [REPEATS]
"""

import sys

import numpy as np
from scipy.stats import f_oneway

import fsclf
from harness import GENES, data_file, show

CONTENDERS = [
    "stacking",
    *(f"stacking:meta={meta}" for meta in ("knn", "c45", "svm")),
    "bagging",
    "adaboost",
    "nb",
    *(f"{step}:cost=equal" for step in ("nb", "svm", "knn", "rf", "c45")),
]
BESIDE = ["auto", "svm:kernel=linear"]  # on all genes, and on the same folds


def run(title: str, recipes: list[str], selected_first: bool, repeats: int) -> None:
    sources = [fsclf.select("fcbf", data_file(name)).table if selected_first else data_file(name) for name in GENES]
    scored = [fsclf.crossval(recipes, source, repeats=repeats, allow_selection_bias=True) for source in sources]
    evaluation = fsclf.evaluate(*scored)
    anova, friedman = evaluation.tests[-2:]
    rows, by_recipe = [], []
    for recipe in recipes:
        scores = [result["balanced_accuracy"] for result in evaluation.results if result["recipe"] == recipe]
        by_recipe.append(scores)
        rows.append(
            [f"`{recipe}`", *(f"{s:.2f}" for s in scores), np.mean(scores), f"{friedman['mean_ranks'][recipe]:.1f}"]
        )
    accuracies = [result["accuracy"] for result in evaluation.results if result["recipe"] == recipes[0]]
    rows.append([f"accuracy of `{recipes[0]}`", *accuracies, np.mean(accuracies), ""])
    show(f"Balanced accuracy, {title}", ["recipe", *GENES, "mean", "mean rank"], rows)
    print(f"\nThe paper's one-way analysis of variance: p = {f_oneway(*by_recipe).pvalue:.2g}.")
    print(f"Blocked by data set: p = {anova['p']:.2g}. Friedman's test: p = {friedman['p']:.2g}.", flush=True)


if __name__ == "__main__":
    repeats = int(sys.argv[1]) if sys.argv[1:] else 3
    run("selected in each fold", [*(f"fcbf+{recipe}" for recipe in CONTENDERS), *BESIDE], False, repeats)
    run("selected first", CONTENDERS, True, repeats)
