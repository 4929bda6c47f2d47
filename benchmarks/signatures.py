"""Gene signatures: transfers between cohorts, false discoveries, and the times of `lasso` and `tsp`.

python benchmarks/signatures.py [transfers] [discoveries] [lasso] [tsp]

`discoveries` needs the package ipss, which is its peer.
"""

import json
import sys
import time
import warnings
from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np
import pandas as pd
from sklearn.linear_model import LogisticRegression, LogisticRegressionCV
from sklearn.metrics import balanced_accuracy_score, roc_auc_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from threadpoolctl import threadpool_limits

import fsclf
from harness import FSCLF, SHARED, data_file, race, save, scratch, show

TRANSFERS = [
    ("er", "breast_scanb", "breast_tcga_er"),
    ("er", "breast_scanb", "breast_vdx"),
    ("er", "breast_scanb", "breast_nki"),
    ("er", "breast_vdx", "breast_scanb"),
    ("er", "breast_nki", "breast_tcga_er"),
    ("her2", "breast_scanb", "breast_tcga_her2"),
    ("grade3", "breast_scanb", "breast_nki"),
    ("grade3", "breast_nki", "breast_scanb"),
    ("tissue", "prostate_study1", "prostate_study4"),
]
DRAWS = 20  # seeds 0 to 19; the constants of `stable` were set on seeds from 1,000
PLANTED, EFFECT, SAMPLES, GENES = 10, 1.5, 300, 2_000


@cache
def cohort(name: str) -> tuple[pd.DataFrame, pd.DataFrame]:
    """A cohort's genes and its clinical columns. TCGA's counts become log counts per million."""
    clinical = json.loads((SHARED / "data/cohorts/clinical_columns.json").read_text())[name]
    frame = pd.read_csv(data_file(name), index_col="sample_id")
    genes = frame.drop(columns=clinical).astype(float).copy()
    if "tcga" in name:
        genes = np.log2(genes.div(genes.sum(axis=1), axis=0) * 1e6 + 1)
    return genes, frame[clinical]


def labelled(name: str, label: str, genes: pd.Index) -> pd.DataFrame:
    expression, clinical = cohort(name)
    return expression[genes].assign(label=clinical[label]).dropna(subset="label").reset_index(drop=True)


def cpu_seconds(function: Callable[[], Any]) -> tuple[float, Any]:
    """The time of a call on one core, and its result."""
    with fsclf.workers(1), threadpool_limits(1), warnings.catch_warnings(action="ignore"):
        start = time.process_time()
        result = function()
        return time.process_time() - start, result


def transfers() -> None:
    rows = []
    for label, source, destination in TRANSFERS:
        shared = cohort(source)[0].columns.intersection(cohort(destination)[0].columns)
        train, test = labelled(source, label, shared), labelled(destination, label, shared)
        tsp = fsclf.train("tsp", train, target="label")
        assert np.allclose(tsp.predict_proba(test[:1]), tsp.predict_proba(test)[:1])
        batched = fsclf.train("anova+logistic", train.assign(cohort=source), target="label", batch="cohort")
        scores = []
        for model, table in ((tsp, test), (batched, test.assign(cohort=destination))):
            scores.append(balanced_accuracy_score(test.label, model.predict(table)))
            scores.append(roc_auc_score(test.label == model.classes[-1], model.predict_proba(table)[:, -1]))
        rows.append([label, source, destination, *scores])
    rows.append(["mean", "", "", *np.mean([row[3:] for row in rows], axis=0)])
    header = ["label", "trained on", "scored on", "`tsp`", "AUC", "`anova+logistic` with `--batch`", "AUC"]
    show("Balanced accuracy in another cohort, on the genes that both have", header, rows)


def planted(seed: int, effects: int) -> tuple[pd.DataFrame, np.ndarray]:
    """Real genes, and labels drawn from a logistic model of the first few."""
    rng = np.random.default_rng(seed)
    genes = cohort("breast_scanb")[0].sample(SAMPLES, random_state=rng).sample(GENES, axis=1, random_state=rng)
    log_odds = StandardScaler().fit_transform(genes)[:, :effects] @ (EFFECT * rng.choice([-1, 1], effects))
    return genes.reset_index(drop=True), (rng.logistic(size=SAMPLES) < log_odds).astype(int)


def discoveries() -> None:
    from ipss import ipss

    def by_fsclf(recipe: str) -> Callable[[pd.DataFrame, np.ndarray], Any]:
        return lambda genes, y: genes.columns.get_indexer(
            fsclf.select(recipe, genes.assign(label=y), target="label").features
        )

    def by_ipss(genes: pd.DataFrame, y: np.ndarray) -> Any:
        np.random.seed(0)
        return ipss(genes.to_numpy(), y, selector="l1", target_fdr=0.1)["selected_features"]

    selectors = {"`stable:fdr=0.1`": by_fsclf("stable:fdr=0.1"), "ipss, lasso": by_ipss}
    selectors["`anova:fdr=0.1`"] = by_fsclf("anova:fdr=0.1")

    def measure(name: str, effects: int) -> list[object]:
        draws = []
        for seed in range(DRAWS):
            genes, y = planted(seed, effects)
            seconds, kept = cpu_seconds(lambda: selectors[name](genes, y))  # noqa: B023
            found = int(np.sum(np.less(kept, effects)))
            draws.append([len(kept), found, (len(kept) - found) / max(len(kept), 1), seconds])
        return [effects, name, *np.mean(draws, axis=0)]

    header = ["planted", "selector", "kept", "planted among them", "share not planted", "CPU seconds"]
    rows = (measure(name, effects) for effects in (PLANTED, 0) for name in selectors)
    show(f"Means of {DRAWS} draws of {SAMPLES} samples and {GENES:,} genes of SCAN-B", header, rows)


def lasso() -> None:
    frame = labelled("breast_scanb", "er", cohort("breast_scanb")[0].columns)
    X, y = frame.drop(columns="label").to_numpy(), frame.label.to_numpy()

    penalty, scaled = 0.03, StandardScaler().fit_transform(X)
    peer = LogisticRegression(C=1 / (penalty * len(y)), l1_ratio=1, solver="liblinear", tol=1e-8, max_iter=10_000)
    expected = peer.set_params(intercept_scaling=1e3).fit(scaled, y).coef_[0]
    report = fsclf.select(f"lasso:penalty={penalty}:l1_ratio=1", frame, target="label", scale="standard").report
    gap = np.abs(report.to_frame().coefficient.fillna(0).to_numpy(float) - expected).max()
    print(
        f"At a penalty of {penalty}, {np.count_nonzero(expected)} coefficients are within {gap:.1g} of scikit-learn's."
    )

    def searching(**settings: Any) -> Callable[[], Any]:
        search = LogisticRegressionCV(scoring="neg_log_loss", **settings)
        return lambda: make_pipeline(StandardScaler(), search).fit(X, y)

    fits = {
        "`lasso`": lambda: fsclf.train("lasso", frame, target="label"),
        "LogisticRegressionCV, lasso by liblinear": searching(l1_ratios=[1], solver="liblinear"),
        "LogisticRegressionCV, its default ridge": searching(l1_ratios=[0]),
    }
    rows = ([name, min(cpu_seconds(fit)[0] for _ in range(2))] for name, fit in fits.items())
    show("ER status of SCAN-B, 400 x 10,000, from memory and with five folds", ["", "CPU seconds"], rows)


def tsp() -> None:
    frame = labelled("breast_scanb", "er", cohort("breast_scanb")[0].columns)
    commands = ["select fcbf", "train tsp", "train lasso"]
    with scratch():
        save(frame, "genes.csv")
        results = race([f"{FSCLF} {command} genes.csv --target label > result" for command in commands], 5)
    rows = [[f"`{command}`", result.seconds] for command, result in zip(commands, results)]
    show("The same table from a CSV file, as whole processes", ["", "seconds"], rows)


if __name__ == "__main__":
    parts = {part.__name__: part for part in (transfers, discoveries, lasso, tsp)}
    for name in sys.argv[1:] or parts:
        parts[name]()
