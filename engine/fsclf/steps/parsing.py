"""From the text of a recipe, such as `fcbf:top=20+stacking:meta=knn`, to its steps."""

import re
from dataclasses import Field, fields
from typing import Any, get_args, get_type_hints

from fsclf.errors import UsageError, nearest
from fsclf.learning.recipe import CLASSIFY, MATCH, Recipe
from fsclf.learning.step import Step
from fsclf.steps.registry import STEPS, step_class

_BETWEEN_STEPS = re.compile(r"(?<!\d[eE])\+")  # a plus, but not that of a number such as 1e+2
_LARGEST = 2**31 - 1
_TRUTH = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}
_EXPECTED = {int: "a whole number", float: "a number", bool: "true or false"}


def parse(text: str) -> Recipe:
    parts = [part.strip().split(":") for part in _BETWEEN_STEPS.split(text)]
    names = tuple(name.lower() for name, *_ in parts)
    steps = tuple(_step(name, assignments) for name, (_, *assignments) in zip(names, parts))
    kinds = tuple(STEPS[name][0] for name in names)
    recipe = Recipe(text, names, kinds, steps).with_selectors(len(steps) - 1)
    if CLASSIFY in recipe.kinds[:-1]:
        raise UsageError(
            f"{text}: a classifier can only be the last step; `crossval` compares recipes joined by commas"
        )
    if recipe.matches_images and set(recipe.kinds) != {MATCH}:
        raise UsageError(f"{text} mixes steps for tables with steps for images")
    return recipe


def _step(name: str, assignments: list[str]) -> Step:
    step = step_class(name)
    settings = {field.name: field for field in fields(step)}
    values: dict[str, Any] = {}
    for assignment in assignments:
        typed, _, text = assignment.partition("=")
        key = typed.strip().lower().replace("-", "_")
        if key not in settings:
            raise UsageError(f"{name} has no setting {typed!r}; {nearest(key, settings)}")
        label = f"{name}:{key}"
        if not text.strip():
            raise UsageError(f"{label} needs a value after =; `fsclf methods {name}` describes it")
        value = _value(text.strip(), _type_of(step, key), settings[key], label)
        if values.setdefault(key, value) != value:
            raise UsageError(f"{label} takes one value, but was given {values[key]!r} and {value!r}")
    return step(**values)


def _type_of(step: type[Step], key: str) -> type:
    """The type of a setting, which for `int | None` is `int`."""
    hint = get_type_hints(step)[key]
    return (get_args(hint) or [hint])[0]


def _value(text: str, kind: type, field: Field[Any], label: str) -> Any:
    if choices := field.metadata["choices"]:
        if text.lower() not in choices:
            raise UsageError(f"{label} cannot be {text!r}; {nearest(text, choices)}")
        return text.lower()
    try:
        value = _TRUTH[text.lower()] if kind is bool else kind(text)
    except (KeyError, ValueError):
        raise UsageError(f"{label} takes {_EXPECTED[kind]}, not {text!r}") from None
    low, high = field.metadata["low"] or 0, field.metadata["high"] or _LARGEST
    if kind in (int, float) and not low <= value <= high:
        raise UsageError(f"{label} must be from {low:g} to {high:,}, not {text}")
    return value
