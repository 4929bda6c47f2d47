"""`train`: a recipe and a table to a model."""

import sys
from dataclasses import replace
from typing import Any

from fsclf.commands.options import set_up
from fsclf.commands.select import summarise
from fsclf.errors import UsageError
from fsclf.fitted.composite import Chain
from fsclf.fitted.distance import Neighbours
from fsclf.learning.decision import Decision
from fsclf.learning.fitting import Fitter
from fsclf.learning.recall import cost_for_recall
from fsclf.learning.recipe import Recipe
from fsclf.model.model import Model
from fsclf.model.output import refuse_clashes
from fsclf.model.profile import Profile
from fsclf.runtime.chunks import thinned
from fsclf.runtime.progress import log
from fsclf.steps.parsing import parse
from fsclf.tables.loading import Labelled
from fsclf.tables.reading import Source
from fsclf.version import __version__

SCORED_ROWS, VOTING_ROWS = 5_000, 500
FEW_ROWS, ROWS_PER_FEATURE = 500, 20
LOW_TRUST = 0.5


def train(recipe: str, data: Any, **options: Any) -> Any:
    """Fit a recipe on a table, or on captioned images. `options` are those of the command, as keywords."""
    parsed = parse(recipe)
    if parsed.matches_images:
        from fsclf.retrieval.matchers.training import train_matcher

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
        rule = repr(cost_for_recall(min_recall, recipe, labelled, context))

    fitter = Fitter(data, context, labelled.trust)
    kept, chain = fitter.fit(recipe.steps)
    summarise(recipe, fitter.stage(recipe.steps[:-1]))
    if chain.notes.get("trust_in_selection", 1) < LOW_TRUST:
        log.warning(
            "luck could explain the features that were selected, so the probabilities stay near the classes' shares; "
            "`fsclf crossval` shows whether the recipe works"
        )
    used = data.only(kept) if len(kept) < data.X.shape[1] else data
    decision = Decision.of(rule, data, context.base_rate)
    if isinstance(voters := chain.scorer, Neighbours):  # it keeps its rows, so need hold none out in every fold
        chain = replace(chain, held_out=voters.predict_proba(thinned(voters.points, VOTING_ROWS), skip_nearest=1))
    scores = chain.held_out
    if scores is None or not len(scores):
        scores = chain.predict_proba(thinned(used.X, SCORED_ROWS))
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
