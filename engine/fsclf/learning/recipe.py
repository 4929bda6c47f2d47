"""Recipes: steps joined by `+`, each with `:key=value` settings, as in `fcbf:top=20+stacking:meta=knn`."""

from dataclasses import dataclass, replace
from typing import Any

from fsclf.errors import UsageError

KEEP, PROJECT, CLASSIFY, MATCH = "keep", "project", "classify", "match"  # the kinds of step


@dataclass(frozen=True)
class Recipe:
    text: str
    names: tuple[str, ...]
    kinds: tuple[str, ...]
    steps: tuple[Any, ...]

    @property
    def matches_images(self) -> bool:
        return MATCH in self.kinds

    @property
    def blind_to_weights(self) -> list[str]:
        """The steps that cannot honour row weights."""
        return [name for name, step in zip(self.names, self.steps) if not getattr(step, "takes_weights", False)]

    def with_selectors(self, count: int) -> "Recipe":
        """Among the first `count` steps, a classifier that can also select, as `lasso` can, does that instead."""
        kinds, steps = list(self.kinds), list(self.steps)
        for at, step in enumerate(self.steps[:count]):
            if hasattr(step, "as_selector"):
                kinds[at], steps[at] = KEEP, step.as_selector()
        return replace(self, kinds=tuple(kinds), steps=tuple(steps))

    def require_selection(self) -> "Recipe":
        selecting = self.with_selectors(len(self.steps))
        for name, kind in zip(selecting.names, selecting.kinds):
            if kind != KEEP:
                whole = self.text if self.kinds[-1] in (CLASSIFY, MATCH) else f"{self.text}+svm"
                raise UsageError(
                    f"{name} does not choose among columns, so it cannot select; try `fsclf train {whole}`"
                )
        return selecting

    def require_classifier(self) -> "Recipe":
        if self.matches_images:
            raise UsageError(
                f"{self.text} matches images with text; it is trained on captions and used by `fsclf index`"
            )
        if self.kinds[-1] != CLASSIFY:
            raise UsageError(f"{self.text} does not end in a classifier; try {self.text}+svm")
        return self
