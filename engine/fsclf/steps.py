"""The table of steps. A line here gives a method its place in recipes, its help and the contract tests."""

from importlib import import_module
from typing import Any

from fsclf.errors import UsageError, nearest

KEEP, PROJECT, CLASSIFY, MATCH = "keep", "project", "classify", "match"

STEPS = {
    "fcbf": (KEEP, "selection.fcbf.Fcbf"),
    "gspca": (KEEP, "selection.gspca.GroupedSparsePca"),
    "spca": (KEEP, "selection.spca.SparsePca"),
    "pcorr": (KEEP, "selection.pcorr.PartialCorrelation"),
    "bp": (KEEP, "selection.bp.NetworkElimination"),
    "pca": (PROJECT, "projection.Pca"),
    "kpca": (PROJECT, "projection.KernelPca"),
    "lda": (PROJECT, "projection.Lda"),
    "kda": (PROJECT, "projection.KernelLda"),
    "svm": (CLASSIFY, "classifiers.svm.Svm"),
    "knn": (CLASSIFY, "classifiers.knn.Knn"),
    "c45": (CLASSIFY, "classifiers.c45.C45"),
    "rf": (CLASSIFY, "classifiers.forest.RandomForest"),
    "nb": (CLASSIFY, "classifiers.bayes.Bayes"),
    "logistic": (CLASSIFY, "classifiers.logistic.Logistic"),
    "xgboost": (CLASSIFY, "classifiers.boosting.Xgboost"),
    "bagging": (CLASSIFY, "classifiers.bagging.Bagging"),
    "adaboost": (CLASSIFY, "classifiers.adaboost.AdaBoost"),
    "stacking": (CLASSIFY, "classifiers.stacking.Stacking"),
    "bo-xgboost": (CLASSIFY, "classifiers.tuned.TunedXgboost"),
    "bo-svm": (CLASSIFY, "classifiers.tuned.TunedSvm"),
    "bo-rf": (CLASSIFY, "classifiers.tuned.TunedForest"),
    "auto": (CLASSIFY, "classifiers.auto.Auto"),
    "siglip": (MATCH, "retrieval.recipes.Siglip"),
    "cae": (MATCH, "retrieval.recipes.Cae"),
    "cca": (MATCH, "retrieval.recipes.Cca"),
}


def step_class(name: str) -> Any:
    if name not in STEPS:
        raise UsageError(f"unknown step {name!r}; {nearest(name, STEPS)} (`fsclf methods` lists them)")
    module, _, attribute = STEPS[name][1].rpartition(".")
    return getattr(import_module(f"fsclf.{module}"), attribute)
