"""`methods`: the steps that a recipe can name, with their settings."""

from dataclasses import Field, fields
from typing import Any

from fsclf.steps.registry import STEPS, step_class


def methods(name: str | None = None) -> list[dict[str, Any]]:
    """The steps, or one of them, each with its settings and their defaults."""
    return [_describe_step(each) for each in ([name.lower()] if name else STEPS)]


def _describe_step(name: str) -> dict[str, Any]:
    step = step_class(name)
    cost_last = sorted(fields(step), key=lambda field: field.name == "cost")
    summary = (step.__doc__ or "").partition("\n")[0]
    return {"step": name, "kind": STEPS[name][0], "summary": summary, "settings": [*map(_describe_setting, cost_last)]}


def _describe_setting(field: Field[Any]) -> dict[str, Any]:
    choices, help = field.metadata["choices"], field.metadata["help"]
    return {"setting": field.name, "default": field.default, "choices": choices, "help": help}
