"""Recipes: steps joined by `+`, each with `:key=value` settings, as in `fcbf:top=20+stacking:meta=knn`."""

from dataclasses import dataclass, replace
from typing import cast

from fsclf.errors import UsageError
from fsclf.learning.classifier import Classifier
from fsclf.learning.selection import Selector
from fsclf.learning.stages import LeadingStep, Projection
from fsclf.learning.step import Step

KEEP, PROJECT, CLASSIFY, MATCH = "keep", "project", "classify", "match"  # the kinds of step


@dataclass(frozen=True)
class Recipe:
    text: str
    names: tuple[str, ...]
    kinds: tuple[str, ...]
    steps: tuple[Step, ...]

    @property
    def classifier(self) -> Classifier:
        """The last step, of a recipe that has passed `require_classifier`."""
        return cast(Classifier, self.steps[-1])

    @property
    def leading_steps(self) -> tuple[LeadingStep, ...]:
        """The selections and projections: every step but the classifier."""
        return tuple(step for step in self.steps if isinstance(step, Selector | Projection))

    @property
    def matches_images(self) -> bool:
        return MATCH in self.kinds

    @property
    def blind_to_weights(self) -> list[str]:
        """The steps that cannot honour row weights."""
        return [name for name, step in zip(self.names, self.steps) if not step.takes_weights]

    def with_selectors(self, count: int) -> "Recipe":
        """Among the first `count` steps, a classifier that can also select, as `lasso` can, does that instead."""
        kinds, steps = list(self.kinds), list(self.steps)
        for at, step in enumerate(self.steps[:count]):
            if isinstance(step, Classifier) and (selector := step.as_selector()):
                kinds[at], steps[at] = KEEP, selector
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
