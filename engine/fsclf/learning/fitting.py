"""Fitting a recipe's steps, one after another, on training rows."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from fsclf.fitted.composite import Chain, Keep, Padded, Prior, Transform
from fsclf.fitted.linear import Softmax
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
            raise NoInformation("no feature tells anything about the class, so none can be selected")
        narrowed = replace(self, data=self.data.only(chosen), trust=self.trust * learned.trust)
        if self.transforms:
            return replace(narrowed, transforms=(*self.transforms, Keep(chosen)))
        return replace(narrowed, kept=self.kept[chosen], selections=(*self.selections, (self.kept, learned)))


@dataclass
class Fitter:
    """Fits recipes on one set of training rows. Leading steps that recipes share are fitted once."""

    data: Dataset
    context: Context
    trust: float = 1.0  # in any selection that came before these rows got here
    _stages: dict[tuple[Any, ...], Stage] = field(default_factory=dict)

    def stage(self, steps: Sequence[Any]) -> Stage:
        if not steps:
            return Stage(self._seen_classes(), np.arange(self.data.X.shape[1]), trust=self.trust)
        if (key := tuple(steps)) not in self._stages:
            self._stages[key] = self.stage(steps[:-1]).after(steps[-1], self.context)
        return self._stages[key]

    def fit(self, steps: Sequence[Any]) -> tuple[np.ndarray, Chain]:
        """The features that a recipe needs, and the chain that scores them."""
        stage, classifier = self.stage(steps[:-1]), steps[-1]
        chain = classifier.fit(stage.data, replace(self.context, cost=classifier.cost or self.context.cost))
        if stage.trust < 1 and getattr(classifier, "calibrate", True):
            chain = _tempered(chain, stage.trust, stage.data.priors)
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


def _tempered(chain: Chain, trust: float, priors: np.ndarray) -> Chain:
    """With its log-odds drawn towards the priors', as even its held-out rows helped to choose the features."""
    if not isinstance(link := chain.scorer, Softmax):
        return chain  # votes and naive Bayes make no claim to be calibrated
    anchor = (1 - trust) * np.log(priors)
    held_out = chain.held_out
    if held_out is not None and len(held_out):
        held_out = Softmax(trust, anchor).predict_proba(np.log(np.maximum(held_out, 1e-300)))
    notes = chain.notes | {"trust_in_selection": trust}
    return Chain(chain.transforms, Softmax(trust * link.slope, trust * link.bias + anchor), notes, held_out)
