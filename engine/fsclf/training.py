"""`train`: a recipe and a table to a model."""

import sys
from dataclasses import replace
from typing import Any

import numpy as np

from fsclf.costs import Decision
from fsclf.errors import DataError, UsageError
from fsclf.fitting import Fitter
from fsclf.forms.composite import Chain
from fsclf.model import Model
from fsclf.options import set_up
from fsclf.parallel import in_threads
from fsclf.predicting import refuse_clashes
from fsclf.profile import Profile
from fsclf.progress import log, track
from fsclf.recipe import Recipe, parse
from fsclf.selecting import summarise
from fsclf.settings import Context
from fsclf.splits import Fold, inner_folds
from fsclf.tables import Source
from fsclf.tables.loading import Labelled
from fsclf.version import __version__

SCORED_ROWS = 5_000
RECALL_FOLDS = 5
FEW_ROWS, ROWS_PER_FEATURE = 500, 20


def train(recipe: str, data: Any, **options: Any) -> Any:
    """Fit a recipe on a table, or on captioned images. `options` are those of the command, as keywords."""
    parsed = parse(recipe)
    if parsed.matches_images:
        from fsclf.retrieval.training import train_matcher

        return train_matcher(parsed, data, **options)
    return _train_classifier(parsed.require_classifier(), data, **options)


def _train_classifier(recipe: Recipe, source: Source, *, min_recall: float | None = None, **options: Any) -> Model:
    if min_recall is not None and (not 0 < min_recall < 1 or "cost" in options or recipe.steps[-1].cost):
        raise UsageError("--min-recall is a share between 0 and 1, such as 0.9, and takes the place of a cost")
    labelled, context = set_up([recipe], source, **options)
    data, roles = labelled.data, labelled.table.roles
    refuse_clashes(roles.carried, data.classes, labelled.table.name)
    rule = recipe.steps[-1].cost or context.cost
    if min_recall is not None:
        rule = repr(_cost_for_recall(min_recall, recipe, labelled, context))

    fitter = Fitter(data, context)
    kept, chain = fitter.fit(recipe.steps)
    summarise(recipe, fitter.stage(recipe.steps[:-1]))
    used = data.only(kept) if len(kept) < data.X.shape[1] else data
    decision = Decision.of(rule, data, context.base_rate)
    scores = chain.held_out
    if scores is None or not len(scores):
        scores = chain.predict_proba(used.X[:: len(data.y) // SCORED_ROWS + 1])
    fresh = _scores_as_on_new_rows(recipe, labelled, chain)
    profile = Profile.of(used.X, used.columns.levels, decision.probabilities(scores)[:, -1], fresh)
    libraries = [name for name in ("numpy", "sklearn", "xgboost") if name in sys.modules]
    origin = {
        "rows": len(data.y),
        "classes": dict(zip(data.classes, data.class_counts.tolist())),
        "selected_before": roles.selected,
        "seed": context.seed,
        "scale": context.scale,
        "cost": rule,
        "min_recall": min_recall,
        "base_rate": context.base_rate,
        "monotone": context.monotone,
        "versions": {"fsclf": __version__} | {name: sys.modules[name].__version__ for name in libraries},
    }
    roles = replace(roles, group_by=labelled.group_column)
    return Model(recipe.text, used.columns, data.classes, roles, chain, decision, profile, origin)


def _scores_as_on_new_rows(recipe: Recipe, labelled: Labelled, chain: Chain) -> bool:
    """Training rows score more sharply than new ones wherever few rows steered many choices."""
    rows, features = labelled.data.X.shape
    if "kda" in recipe.names or (chain.held_out is not None and not len(chain.held_out)):
        return False
    if labelled.table.roles.selected:
        return rows >= FEW_ROWS
    steered = chain.held_out is None or any(step.sees_labels for step in recipe.steps[:-1])
    return not steered or rows >= ROWS_PER_FEATURE * features


def _cost_for_recall(recall: float, recipe: Recipe, labelled: Labelled, context: Context) -> float:
    """The cost ratio at which new positives are expected to be caught at least this often."""
    data = labelled.data
    if len(data.classes) > 2:
        raise UsageError("--min-recall needs two classes")
    labelled.require_positive("--min-recall")
    if labelled.table.roles.selected:
        raise DataError(
            f"{labelled.table.name} was selected on all its rows, so its recall would be flattered; "
            f"run `fsclf train {labelled.table.roles.selected}+{recipe.text} --min-recall {recall:g}` on the full table"
        )

    def score_positives(fold: Fold) -> np.ndarray:
        chain = Fitter(data.rows(fold.train), context).fit_in_fold(recipe.steps)
        return chain.predict_proba(data.X[fold.test[data.y[fold.test] == 1]])

    folds = inner_folds(data, RECALL_FOLDS, context.seed)
    learned = np.vstack(list(track(in_threads(score_positives, folds, data.X.size), "recall: folds", len(folds))))
    scores = np.sort(Decision.of("equal", data, context.base_rate).probabilities(learned)[:, 1])
    may_miss = int((1 - recall) * (len(scores) + 1) + 1e-9)
    if not may_miss:
        raise DataError(
            f"{len(scores)} held-out positive rows are too few to promise a recall of {recall:g}; ask for less"
        )
    if not (threshold := float(scores[may_miss - 1]) * (1 - 1e-6)):
        raise DataError(
            f"{recipe.text} gives too many positives a probability of 0 to reach that recall; try svm or xgboost"
        )
    log.info(f"a recall of {recall:g} needs a cost ratio of {(1 - threshold) / threshold:.3g}")
    return (1 - threshold) / threshold
