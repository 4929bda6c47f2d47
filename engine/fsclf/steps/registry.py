"""The table of steps. A line here gives a method its place in recipes, its help and the contract tests."""

from importlib import import_module

from fsclf.errors import UsageError, nearest
from fsclf.learning.recipe import CLASSIFY, KEEP, MATCH, PROJECT
from fsclf.learning.step import Step

STEPS = {
    "fcbf": (KEEP, "steps.selection.fcbf.Fcbf"),
    "anova": (KEEP, "steps.selection.anova.Anova"),
    "stable": (KEEP, "steps.selection.stable.Stable"),
    "gspca": (KEEP, "steps.selection.gspca.GroupedSparsePca"),
    "spca": (KEEP, "steps.selection.spca.SparsePca"),
    "pcorr": (KEEP, "steps.selection.pcorr.PartialCorrelation"),
    "bp": (KEEP, "steps.selection.bp.NetworkElimination"),
    "pca": (PROJECT, "steps.projection.pca.Pca"),
    "kpca": (PROJECT, "steps.projection.pca.KernelPca"),
    "lda": (PROJECT, "steps.projection.discriminants.Lda"),
    "kda": (PROJECT, "steps.projection.discriminants.KernelLda"),
    "svm": (CLASSIFY, "steps.classifiers.svm.Svm"),
    "knn": (CLASSIFY, "steps.classifiers.knn.Knn"),
    "c45": (CLASSIFY, "steps.classifiers.c45.C45"),
    "rf": (CLASSIFY, "steps.classifiers.forest.RandomForest"),
    "nb": (CLASSIFY, "steps.classifiers.bayes.Bayes"),
    "logistic": (CLASSIFY, "steps.classifiers.logistic.Logistic"),
    "scorecard": (CLASSIFY, "steps.classifiers.scorecard.step.Scorecard"),
    "lasso": (CLASSIFY, "steps.classifiers.lasso.Lasso"),
    "tsp": (CLASSIFY, "steps.classifiers.tsp.TopScoringPairs"),
    "xgboost": (CLASSIFY, "steps.classifiers.boosting.Xgboost"),
    "bagging": (CLASSIFY, "steps.classifiers.bagging.Bagging"),
    "adaboost": (CLASSIFY, "steps.classifiers.adaboost.AdaBoost"),
    "stacking": (CLASSIFY, "steps.classifiers.stacking.Stacking"),
    "bo-xgboost": (CLASSIFY, "steps.classifiers.tuned.TunedXgboost"),
    "bo-svm": (CLASSIFY, "steps.classifiers.tuned.TunedSvm"),
    "bo-rf": (CLASSIFY, "steps.classifiers.tuned.TunedForest"),
    "auto": (CLASSIFY, "steps.classifiers.auto.Auto"),
    "siglip": (MATCH, "steps.matchers.Siglip"),
    "cae": (MATCH, "steps.matchers.Cae"),
    "cca": (MATCH, "steps.matchers.Cca"),
}


def step_class(name: str) -> type[Step]:
    if name not in STEPS:
        raise UsageError(f"unknown step {name!r}; {nearest(name, STEPS)} (`fsclf methods` lists them)")
    module, _, attribute = STEPS[name][1].rpartition(".")
    return getattr(import_module(f"fsclf.{module}"), attribute)
