"""From the text of a recipe, such as `fcbf:top=20+stacking:meta=knn`, to its steps."""

import math
import re
from dataclasses import Field, fields
from typing import Any, get_args, get_type_hints

from fsclf.errors import UsageError, nearest
from fsclf.learning.recipe import CLASSIFY, MATCH, Recipe
from fsclf.learning.step import Step
from fsclf.steps.registry import STEPS, step_class

_TRUTH = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}
_EXPECTED = {int: "a whole number", float: "a number", bool: "true or false"}


def parse(text: str) -> Recipe:
    parts = [part.strip().split(":") for part in re.split(r"(?<!\d[eE])\+", text)]
    names = tuple(part[0].lower() for part in parts)
    steps = tuple(_step(name, part[1:]) for name, part in zip(names, parts))
    recipe = Recipe(text, names, tuple(STEPS[name][0] for name in names), steps).with_selectors(len(steps) - 1)
    if CLASSIFY in recipe.kinds[:-1]:
        raise UsageError(
            f"{text}: a classifier can only be the last step; `crossval` compares recipes joined by commas"
        )
    if recipe.matches_images and set(recipe.kinds) != {MATCH}:
        raise UsageError(f"{text} mixes steps for tables with steps for images")
    return recipe


def _step(name: str, assignments: list[str]) -> Step:
    step = step_class(name)
    known = {field.name: field for field in fields(step)}
    values = {}
    for assignment in assignments:
        typed, equals, value = assignment.partition("=")
        key = typed.strip().lower().replace("-", "_")
        if key not in known:
            raise UsageError(f"{name} has no setting {typed!r}; {nearest(key, known)}")
        if not equals:
            raise UsageError(f"{name}:{key} needs a value, as in {name}:{key}={known[key].default}")
        hint = get_type_hints(step)[key]
        values[key] = _value(value.strip(), (get_args(hint) or [hint])[0], known[key], f"{name}:{key}")
    return step(**values)


def _value(text: str, kind: type, field: Field[Any], label: str) -> Any:
    try:
        value = _TRUTH[text.lower()] if kind is bool else kind(text)
    except (KeyError, ValueError):
        raise UsageError(f"{label} takes {_EXPECTED[kind]}, not {text!r}") from None
    if choices := field.metadata["choices"]:
        if (value := text.lower()) not in choices:
            raise UsageError(f"{label} cannot be {text!r}; {nearest(text, choices)}")
    elif kind in (int, float):
        low, high = field.metadata["low"] or 0, field.metadata["high"] or math.inf
        if not low <= value <= min(high, 2**31 - 1):
            raise UsageError(f"{label} must be from {low:g} to {min(high, 2**31 - 1):,}, not {text}")
    return value
