"""From the user's options to labelled rows and a context for fitting."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from fsclf.commands.keywords import OneOrMore, as_tuple, refuse_negative
from fsclf.commands.photo_folders import or_photos
from fsclf.errors import UsageError, nearest
from fsclf.learning.decision import Decision
from fsclf.learning.preparation import SCALES
from fsclf.learning.recipe import CLASSIFY, PROJECT, Recipe
from fsclf.learning.stages import TrainingSet
from fsclf.learning.step import Context
from fsclf.runtime.files import PathLike
from fsclf.tables.casting import columns_named
from fsclf.tables.cells.numbers import is_plain
from fsclf.tables.loading import Labelled, load
from fsclf.tables.reading import Source, read


def set_up(
    recipes: Sequence[Recipe],
    source: Source,
    *,
    seed: int = 0,
    gap: int = 0,
    scale: str | None = None,
    feature_groups: PathLike | None = None,
    cost: str | float = "balanced",
    base_rate: float | None = None,
    increasing: OneOrMore = (),
    decreasing: OneOrMore = (),
    **reading: Any,
) -> tuple[Labelled, TrainingSet]:
    """Read the table and check the options against it, before any time is spent on fitting."""
    refuse_negative(seed=seed, gap=gap)
    if (scale := scale or Context.scale) not in SCALES:
        raise UsageError(f"--scale cannot be {scale!r}; {nearest(scale, SCALES)}")
    if base_rate is not None and not 0 < base_rate < 1:
        raise UsageError(f"--base-rate is a share between 0 and 1, such as 0.02, not {base_rate:g}")
    labelled = load(read(or_photos(source), **reading))
    if labelled.data.weights is not None:
        _check_weights(labelled, recipes)
    if gap:
        if labelled.data.periods is None:
            raise UsageError("--gap needs the column of periods, as --time COL")
        labelled = replace(labelled, data=replace(labelled.data, gap=gap))
    _check_costs(labelled, recipes, str(cost), base_rate)
    groups = None
    if feature_groups:
        from fsclf.steps.selection.grouping import read_feature_groups

        groups = read_feature_groups(feature_groups, labelled.table, labelled.data.columns.names)
    monotone = _monotone(labelled, recipes, increasing, decreasing) if increasing or decreasing else {}
    context = Context(seed, scale, groups, monotone, str(cost), base_rate)
    return labelled, TrainingSet(labelled.data, context)


def _check_weights(labelled: Labelled, recipes: Sequence[Recipe]) -> None:
    """Weights that come from follow-up alone matter only to the probabilities, and so only to a classifier."""
    refused = [name for recipe in recipes for name in recipe.blind_to_weights]
    if labelled.outcomes and not labelled.table.roles.weight:
        classifiers = {recipe.names[-1] for recipe in recipes if recipe.kinds[-1] == CLASSIFY}
        refused = [name for name in refused if name in classifiers]
    if refused:
        raise UsageError(f"{refused[0]} cannot honour row weights; try logistic, svm, xgboost or auto")


def _check_costs(labelled: Labelled, recipes: Sequence[Recipe], cost: str, base_rate: float | None) -> None:
    if base_rate is not None:
        labelled.require_positive("--base-rate")
    classifiers = [recipe.classifier for recipe in recipes if recipe.kinds[-1] == CLASSIFY]
    for rule in {classifier.cost or cost for classifier in classifiers}:
        Decision.of(rule, labelled.data, base_rate)  # this raises for a rule that cannot be read
        if is_plain(rule) and float(rule) != 1:
            labelled.require_positive("a cost ratio")


def _monotone(
    labelled: Labelled, recipes: Sequence[Recipe], increasing: OneOrMore, decreasing: OneOrMore
) -> dict[str, int]:
    """+1 for each feature with which the risk may only rise, and -1 for each with which it may only fall."""
    option, columns = "--increasing or --decreasing", labelled.data.columns
    all_honour_it = all(recipe.classifier.takes_monotone and PROJECT not in recipe.kinds for recipe in recipes)
    if len(labelled.data.classes) > 2 or not all_honour_it:
        raise UsageError(f"{option} needs two classes, no projection, and logistic, scorecard or (bo-)xgboost")
    labelled.require_positive(option)
    signs: dict[str, int] = {}
    for sign, names in ((1, increasing), (-1, decreasing)):
        for name in columns_named(labelled.table, as_tuple(names), option):
            if name not in columns.names or name in columns.categories or signs.setdefault(name, sign) != sign:
                raise UsageError(f"{option} takes numeric features, each one way, so not {name!r}")
    return signs
