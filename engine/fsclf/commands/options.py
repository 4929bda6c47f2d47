"""From the user's options to labelled rows and a context for fitting."""

import shlex
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from fsclf.commands.photo_folders import or_photos
from fsclf.errors import DataError, UsageError, nearest
from fsclf.learning.decision import Decision
from fsclf.learning.preparation import SCALES
from fsclf.learning.recipe import CLASSIFY, PROJECT, Recipe
from fsclf.learning.stages import TrainingSet
from fsclf.learning.step import Context
from fsclf.runtime.files import PathLike
from fsclf.tables.casting import columns_named
from fsclf.tables.cells.numbers import is_plain
from fsclf.tables.cohorts.counts import LIBRARY_SIZE
from fsclf.tables.loading import Labelled, load
from fsclf.tables.reading import Source, read
from fsclf.tables.table import Table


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
    increasing: Sequence[str] = (),
    decreasing: Sequence[str] = (),
    **reading: Any,
) -> tuple[Labelled, TrainingSet]:
    """Read the table and check the options against it, before any time is spent on fitting."""
    if (scale := scale or Context.scale) not in SCALES:
        raise UsageError(f"--scale cannot be {scale!r}; {nearest(scale, SCALES)}")
    if base_rate is not None and not 0 < base_rate < 1:
        raise UsageError(f"--base-rate is a share between 0 and 1, such as 0.02, not {base_rate:g}")
    labelled = load(read(or_photos(source), **reading))
    blind = [step for recipe in recipes for step in recipe.blind_to_weights]
    if labelled.outcomes and not labelled.table.roles.weight:  # only probabilities depend on the weights of follow-up
        blind = [step for step in blind if any(step == r.names[-1] and r.kinds[-1] == CLASSIFY for r in recipes)]
    if blind and labelled.data.weights is not None:
        raise UsageError(f"{blind[0]} cannot honour row weights; try logistic, svm, xgboost or auto")
    if gap:
        if labelled.data.periods is None:
            raise UsageError("--gap needs the column of periods, as --time COL")
        labelled = replace(labelled, data=replace(labelled.data, gap=gap))
    if base_rate is not None:
        labelled.require_positive("--base-rate")
    classifiers = [recipe.classifier for recipe in recipes if recipe.kinds[-1] == CLASSIFY]
    for rule in {classifier.cost or str(cost) for classifier in classifiers}:
        Decision.of(rule, labelled.data, base_rate)
        if is_plain(rule) and float(rule) != 1:
            labelled.require_positive("a cost ratio")
    groups = None
    if feature_groups:
        from fsclf.steps.selection.grouping import read_feature_groups

        groups = read_feature_groups(feature_groups, labelled.table, labelled.data.columns.names)
    monotone = _monotone(labelled, recipes, increasing, decreasing) if increasing or decreasing else {}
    context = Context(seed, scale, groups, monotone, str(cost), base_rate)
    return labelled, TrainingSet(labelled.data, context)


def refuse_selection_bias(table: Table, command: str, instead: str) -> None:
    """Features chosen on all rows have seen any labels that are held out later. `...` in `instead` is the roles."""
    if selected := table.roles.selected:
        roles = table.roles
        named = [
            ("target", roles.target),
            ("group-by", roles.group_by),
            ("time", roles.time),
            ("weight", roles.weight),
            ("batch", None if roles.batch_is_guessed else roles.batch),
            ("follow-up", roles.follow_up),
            ("within", roles.within),
            *(("keep", name) for name in roles.keep if name != LIBRARY_SIZE),
        ]
        options = "".join(f" --{option} {shlex.quote(name)}" for option, name in named if name)
        raise DataError(
            f"{table.name} was selected by {selected} on all its rows, so {command} would flatter it; "
            f"run `{instead.replace('...', options, 1)}` on the full table, or pass --allow-selection-bias"
        )


def _monotone(
    labelled: Labelled, recipes: Sequence[Recipe], increasing: Sequence[str], decreasing: Sequence[str]
) -> dict[str, int]:
    option, columns = "--increasing or --decreasing", labelled.data.columns
    if len(labelled.data.classes) > 2 or not all(
        r.classifier.takes_monotone and PROJECT not in r.kinds for r in recipes
    ):
        raise UsageError(f"{option} needs two classes, no projection, and logistic, scorecard or (bo-)xgboost")
    labelled.require_positive(option)
    signs: dict[str, int] = {}
    for sign, names in ((1, increasing), (-1, decreasing)):
        for name in columns_named(labelled.table, (names,) if isinstance(names, str) else tuple(names), option):
            if name not in columns.names or name in columns.categories or signs.setdefault(name, sign) != sign:
                raise UsageError(f"{option} takes numeric features, each one way, so not {name!r}")
    return signs
