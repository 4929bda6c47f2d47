"""`train`: a recipe and a table to a model."""

from dataclasses import replace
from typing import TYPE_CHECKING, Any, Unpack

import numpy as np

from fsclf.commands.keywords import DecidingOptions
from fsclf.commands.select import summarise
from fsclf.commands.training_set import set_up
from fsclf.errors import DataError, UsageError
from fsclf.learning.blanks import neutral_values
from fsclf.learning.fitting import FittedRecipe, fit_recipe
from fsclf.learning.recipe import Recipe
from fsclf.learning.selection import NoInformation
from fsclf.learning.step import Context
from fsclf.learning.trust import passed_on_trust, tempered
from fsclf.model.model import Model
from fsclf.model.output import refuse_clashes
from fsclf.model.profile import Profile, Scored
from fsclf.runtime.chunks import thinned
from fsclf.runtime.files import PathLike
from fsclf.runtime.provenance import versions
from fsclf.steps.parsing import parse
from fsclf.tables.cohorts.reference import Reference
from fsclf.tables.loading import Labelled
from fsclf.tables.reading import Source

if TYPE_CHECKING:
    from fsclf.retrieval.matchers.matcher import Matcher

SCORED_ROWS = 5_000
FEW_ROWS, ROWS_PER_FEATURE = 500, 20


class TrainingOptions(DecidingOptions, total=False):
    gap: int
    """With `time`, the periods that inner folds leave out before those that they test."""
    min_recall: float | None
    """The share of positives that must be caught. It takes the place of a cost."""
    images: PathLike | None
    """For a recipe that matches images with text, the folder of the captions table's images."""
    device: str
    """For such a recipe, `auto` (the default), `cpu`, or a PyTorch device such as `cuda`."""


def train(recipe: str, data: Source, **options: Unpack[TrainingOptions]) -> "Model | Matcher":
    """Fit a recipe, such as `fcbf+svm`, on a labelled table. A recipe such as `siglip+cae` takes captioned images."""
    parsed = parse(recipe)
    keywords: dict[str, Any] = dict(options)
    if parsed.matches_images:
        from fsclf.retrieval.matchers.training import train_matcher

        return train_matcher(parsed, data, **keywords)
    return _train_classifier(parsed.require_classifier(), data, **keywords)


def _train_classifier(recipe: Recipe, source: Source, *, min_recall: float | None = None, **options: Any) -> Model:
    if min_recall is not None and (not 0 < min_recall < 1 or "cost" in options or recipe.classifier.cost):
        raise UsageError("--min-recall is a share between 0 and 1, such as 0.9, and takes the place of a cost")
    labelled, training = set_up([recipe], source, **options)
    data, roles = labelled.data, labelled.table.roles
    refuse_clashes(roles.carried, data.classes, labelled.table.name)
    if min_recall is not None:
        _check_min_recall(min_recall, recipe, labelled)

    summarise(recipe, training.stage(recipe.leading_steps))
    fitted = fit_recipe(recipe, training, min_recall)
    if fitted.learned_nothing:
        raise fitted.failure or NoInformation
    fitted = tempered(fitted, recipe.classifier, passed_on_trust(labelled.table), data.priors)
    used = data.only(fitted.kept) if len(fitted.kept) < data.X.shape[1] else data
    population_weights = data.row_weights * fitted.decision.shift[data.y]
    profile = Profile.of(used.X, used.columns, population_weights, _usual_scores(recipe, fitted, labelled))
    return Model(
        recipe=recipe.text,
        columns=used.columns,
        classes=data.classes,
        roles=replace(roles, group_by=labelled.group_column),
        chain=fitted.chain,
        decision=fitted.decision,
        profile=profile,
        origin=_origin(labelled, training.context, fitted.cost, min_recall),
        neutral=neutral_values(used, recipe.classifier),
        unit_free=recipe.classifier.compares_within_rows,
        reference=Reference.of(used.X, labelled.counts_floor),
    )


def _origin(labelled: Labelled, context: Context, cost: str, min_recall: float | None) -> dict[str, Any]:
    """What a model records of how it was made."""
    data, roles = labelled.data, labelled.table.roles
    return {
        "data": labelled.table.name,
        "rows": len(data.y),
        "classes": dict(zip(data.classes, data.class_counts.tolist())),
        "selected_before": roles.selected,
        "seed": context.seed,
        "scale": context.scale,
        "cost": cost,
        "min_recall": min_recall,
        "base_rate": context.base_rate,
        "monotone": context.monotone,
        "versions": versions(),
        "findings": [finding.facts() for finding in labelled.findings],
    }


def _usual_scores(recipe: Recipe, fitted: FittedRecipe, labelled: Labelled) -> Scored:
    """Probabilities of training rows, and whether new rows of the same population can be expected to score alike.

    They cannot be where few rows steered many choices.
    """
    rows, features = labelled.data.X.shape
    is_ample = rows >= (FEW_ROWS if labelled.table.roles.selected else ROWS_PER_FEATURE * features)
    memorises = any(step.memorises for step in recipe.steps)
    if memorises and fitted.out_of_fold is not None:
        held_out, probabilities = fitted.out_of_fold
        return Scored(held_out, fitted.decision.probabilities(probabilities)[:, -1], is_ample)
    sample = thinned(np.arange(rows), SCORED_ROWS)
    return Scored(sample, fitted.predict_proba(labelled.data.X[sample])[:, -1], is_ample and not memorises)


def _check_min_recall(recall: float, recipe: Recipe, labelled: Labelled) -> None:
    if len(labelled.data.classes) > 2:
        raise UsageError("--min-recall needs two classes")
    labelled.require_positive("--min-recall")
    if selected := labelled.table.roles.selected:
        raise DataError(
            f"{labelled.table.name} was selected on all its rows, so its recall would be flattered; "
            f"run `fsclf train {selected}+{recipe.text} --min-recall {recall:g}` on the full table"
        )
