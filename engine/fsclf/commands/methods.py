"""`methods`: the steps that a recipe can name, with their settings."""

from dataclasses import fields
from typing import Any

from fsclf.steps.registry import STEPS, step_class


def methods(name: str | None = None) -> list[dict[str, Any]]:
    """The steps, or one of them, each with its settings and their defaults."""
    described = []
    for known in [name.lower()] if name else STEPS:
        step = step_class(known)
        settings = [
            {"setting": f.name, "default": f.default, "choices": f.metadata["choices"], "help": f.metadata["help"]}
            for f in sorted(fields(step), key=lambda f: f.name == "cost")
        ]
        summary = (step.__doc__ or "").partition("\n")[0]
        described.append({"step": known, "kind": STEPS[known][0], "summary": summary, "settings": settings})
    return described
