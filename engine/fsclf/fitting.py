"""Fitting a recipe's steps, one after another, on training rows."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from fsclf.dataset import Dataset
from fsclf.forms.composite import Chain, Keep, Padded, Prior, Transform
from fsclf.selection.outcome import NoInformation, Selection
from fsclf.settings import Context


@dataclass(frozen=True)
class Stage:
    """The training rows after some leading steps, and how they came to be so."""

    data: Dataset
    kept: np.ndarray  # the input features that the leading selections left
    transforms: tuple[Transform, ...] = ()  # from those features on
    selections: tuple[tuple[np.ndarray, Selection], ...] = ()  # each leading selection, and the features that it saw

    def after(self, step: Any, context: Context) -> "Stage":
        learned = step.fit(self.data, context)
        if not isinstance(learned, Selection):
            data = self.data.with_features(learned.transform(self.data.X), "component ")
            return replace(self, data=data, transforms=(*self.transforms, *learned.transforms))
        chosen = np.flatnonzero(learned.selected)
        if not len(chosen):
            raise NoInformation("no feature tells anything about the class, so none can be selected")
        if self.transforms:
            return replace(self, data=self.data.only(chosen), transforms=(*self.transforms, Keep(chosen)))
        return Stage(self.data.only(chosen), self.kept[chosen], (), (*self.selections, (self.kept, learned)))


@dataclass
class Fitter:
    """Fits recipes on one set of training rows. Leading steps that recipes share are fitted once."""

    data: Dataset
    context: Context
    _stages: dict[tuple[Any, ...], Stage] = field(default_factory=dict)

    def stage(self, steps: Sequence[Any]) -> Stage:
        if not steps:
            return Stage(self._seen_classes(), np.arange(self.data.X.shape[1]))
        if (key := tuple(steps)) not in self._stages:
            self._stages[key] = self.stage(steps[:-1]).after(steps[-1], self.context)
        return self._stages[key]

    def fit(self, steps: Sequence[Any]) -> tuple[np.ndarray, Chain]:
        """The features that a recipe needs, and the chain that scores them."""
        stage = self.stage(steps[:-1])
        chain = steps[-1].fit(stage.data, replace(self.context, cost=steps[-1].cost or self.context.cost))
        seen = self.data.class_counts > 0
        scorer = chain.scorer if seen.all() else Padded(chain.scorer, seen)
        return stage.kept, replace(chain, transforms=(*stage.transforms, *chain.transforms), scorer=scorer)

    def fit_in_fold(self, steps: Sequence[Any]) -> Chain:
        """A chain over all the features. Where there is nothing to learn, it gives the class priors."""
        try:
            if (self.data.class_counts > 0).sum() > 1:
                kept, chain = self.fit(steps)
                narrowing = (Keep(kept),) if len(kept) < self.data.X.shape[1] else ()
                return replace(chain, transforms=(*narrowing, *chain.transforms))
        except NoInformation:
            pass
        return Chain((Keep(np.empty(0, int)),), Prior(self.data.priors))

    def _seen_classes(self) -> Dataset:
        seen, y = np.unique(self.data.y, return_inverse=True)
        return replace(self.data, y=y, classes=tuple(self.data.classes[at] for at in seen))
