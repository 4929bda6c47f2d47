"""`train`: a recipe and a table to a model."""

from dataclasses import replace
from typing import TYPE_CHECKING, Any, Unpack

from fsclf.commands.keywords import DecidingOptions
from fsclf.commands.options import set_up
from fsclf.commands.select import summarise
from fsclf.errors import DataError, UsageError
from fsclf.fitted.composite import Chain
from fsclf.learning.blanks import neutral_values
from fsclf.learning.fitting import fit_recipe
from fsclf.learning.recipe import Recipe
from fsclf.model.model import Model
from fsclf.model.output import refuse_clashes
from fsclf.model.profile import Profile
from fsclf.runtime.chunks import thinned
from fsclf.runtime.files import PathLike
from fsclf.runtime.progress import log
from fsclf.runtime.provenance import versions
from fsclf.steps.parsing import parse
from fsclf.tables.loading import Labelled
from fsclf.tables.reading import Source

if TYPE_CHECKING:
    from fsclf.retrieval.matchers.matcher import Matcher

SCORED_ROWS = 5_000
FEW_ROWS, ROWS_PER_FEATURE = 500, 20
LOW_TRUST = 0.5


class TrainingOptions(DecidingOptions, total=False):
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
    if min_recall is not None and (not 0 < min_recall < 1 or "cost" in options or recipe.steps[-1].cost):
        raise UsageError("--min-recall is a share between 0 and 1, such as 0.9, and takes the place of a cost")
    labelled, training = set_up([recipe], source, **options)
    data, roles, context = labelled.data, labelled.table.roles, training.context
    refuse_clashes(roles.carried, data.classes, labelled.table.name)
    if min_recall is not None:
        _check_min_recall(min_recall, recipe, labelled)

    summarise(recipe, training.stage(recipe.steps[:-1]))
    fitted = fit_recipe(recipe.steps, training, min_recall)
    kept, chain, decision = fitted.kept, fitted.chain, fitted.decision
    if chain.notes.get("trust_in_selection", 1) < LOW_TRUST:
        log.warning(
            "luck could explain the features that were selected, so the probabilities stay near the classes' shares; "
            "`fsclf crossval` shows whether the recipe works"
        )
    used = data.only(kept) if len(kept) < data.X.shape[1] else data
    scores = chain.held_out
    if scores is None or not len(scores):
        scores = chain.predict_proba(thinned(used.X, SCORED_ROWS))
    fresh = _scores_as_on_new_rows(recipe, labelled, chain)
    profile = Profile.of(used.X, used.columns, decision.probabilities(scores)[:, -1], fresh)
    origin = {
        "rows": len(data.y),
        "classes": dict(zip(data.classes, data.class_counts.tolist())),
        "selected_before": roles.selected,
        "seed": context.seed,
        "scale": context.scale,
        "cost": fitted.cost,
        "min_recall": min_recall,
        "base_rate": context.base_rate,
        "monotone": context.monotone,
        "versions": versions(),
    }
    roles = replace(roles, group_by=labelled.group_column)
    classifier = recipe.steps[-1]
    neutral, unit_free = neutral_values(used, classifier, chain), classifier.compares_within_rows
    return Model(recipe.text, used.columns, data.classes, roles, chain, decision, profile, origin, neutral, unit_free)


def _scores_as_on_new_rows(recipe: Recipe, labelled: Labelled, chain: Chain) -> bool:
    """Training rows score more sharply than new ones wherever few rows steered many choices."""
    rows, features = labelled.data.X.shape
    if "kda" in recipe.names or (chain.held_out is not None and not len(chain.held_out)):
        return False
    if labelled.table.roles.selected:
        return rows >= FEW_ROWS
    steered = chain.held_out is None or any(step.sees_labels for step in recipe.steps[:-1])
    return not steered or rows >= ROWS_PER_FEATURE * features


def _check_min_recall(recall: float, recipe: Recipe, labelled: Labelled) -> None:
    if len(labelled.data.classes) > 2:
        raise UsageError("--min-recall needs two classes")
    labelled.require_positive("--min-recall")
    if selected := labelled.table.roles.selected:
        raise DataError(
            f"{labelled.table.name} was selected on all its rows, so its recall would be flattered; "
            f"run `fsclf train {selected}+{recipe.text} --min-recall {recall:g}` on the full table"
        )
