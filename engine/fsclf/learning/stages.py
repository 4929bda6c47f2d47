"""The selections and projections that lead a recipe, fitted one after another."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from fsclf.fitted.composite import Keep, Transform
from fsclf.learning.selection import NoInformation, Selection
from fsclf.learning.step import Context
from fsclf.tables.dataset import Dataset


@dataclass(frozen=True)
class Stage:
    """The training rows after some leading steps, and how they came to be so."""

    data: Dataset
    kept: np.ndarray  # the input features that the leading selections left
    transforms: tuple[Transform, ...] = ()  # from those features on
    selections: tuple[tuple[np.ndarray, Selection], ...] = ()  # each leading selection, and the features that it saw
    trust: float = 1.0  # that of all selections so far

    def after(self, step: Any, context: Context) -> "Stage":
        learned = step.fit(self.data, context)
        if not isinstance(learned, Selection):
            data = self.data.with_features(learned.transform(self.data.X), "component ")
            return replace(self, data=data, transforms=(*self.transforms, *learned.transforms))
        chosen = np.flatnonzero(learned.selected)
        if not len(chosen):
            raise NoInformation
        narrowed = replace(self, data=self.data.only(chosen), trust=self.trust * learned.trust)
        if self.transforms:
            return replace(narrowed, transforms=(*self.transforms, Keep(chosen)))
        return replace(narrowed, kept=self.kept[chosen], selections=(*self.selections, (self.kept, learned)))


@dataclass
class TrainingSet:
    """Training rows and the user's choices. It remembers its stages, so that recipes share their leading steps."""

    data: Dataset
    context: Context
    trust: float = 1.0  # in any selection that came before these rows got here
    _stages: dict[tuple[Any, ...], Stage] = field(default_factory=dict)

    def rows(self, chosen: np.ndarray) -> "TrainingSet":
        return TrainingSet(self.data.rows(chosen), self.context, self.trust)

    def stage(self, steps: Sequence[Any]) -> Stage:
        """The rows after these steps, with only the classes that occur among them."""
        if not steps:
            return Stage(self._seen_classes(), np.arange(self.data.X.shape[1]), trust=self.trust)
        key = tuple(steps)
        if key not in self._stages:
            self._stages[key] = self.stage(steps[:-1]).after(steps[-1], self.context)
        return self._stages[key]

    def _seen_classes(self) -> Dataset:
        seen, y = np.unique(self.data.y, return_inverse=True)
        return replace(self.data, y=y, classes=tuple(self.data.classes[at] for at in seen))
