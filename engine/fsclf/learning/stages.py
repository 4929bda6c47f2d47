"""The selections and projections that lead a recipe, fitted one after another."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any, TypeAlias

import numpy as np

from fsclf.fitted.composite import Keep, Pipe, Transform
from fsclf.learning.recoding import recoded, with_category_scores
from fsclf.learning.selection import NoInformation, Selection, Selector, select_beside_covariates
from fsclf.learning.step import Context, Step
from fsclf.tables.dataset import Dataset


class Projection(Step):
    """The base of steps that replace the features by a few combinations of them."""

    def fit(self, data: Dataset, context: Context) -> Pipe:
        raise NotImplementedError


@dataclass(frozen=True)
class Recoding(Step):
    """The step that no recipe names: blanks, special codes and large categories become plain features."""

    only_large_categories: bool = False


LeadingStep: TypeAlias = Selector | Projection | Recoding


@dataclass(frozen=True)
class Stage:
    """The training rows after some leading steps, and how they came to be so."""

    data: Dataset
    kept: np.ndarray  # the input features that the leading selections left
    transforms: tuple[Transform, ...] = ()  # from those features on
    selections: tuple[tuple[np.ndarray, Selection], ...] = ()  # each leading selection, and the features that it saw

    def after(self, step: LeadingStep, context: Context) -> "Stage":
        match step:
            case Recoding():
                return self._recoded(step, context)
            case Projection():
                return self._recoded(Recoding(), context)._projected(step, context)
            case Selector():
                return self._selected(select_beside_covariates(step, self.data, context))

    def _recoded(self, step: Recoding, context: Context) -> "Stage":
        recode = with_category_scores if step.only_large_categories else recoded
        transforms, data = recode(self.data, context.seed)
        return replace(self, data=data, transforms=(*self.transforms, *transforms))

    def _projected(self, step: Projection, context: Context) -> "Stage":
        pipe = step.fit(self.data, context)
        data = self.data.with_features(pipe.transform(self.data.X), "component ")
        return replace(self, data=data, transforms=(*self.transforms, *pipe.transforms))

    def _selected(self, selection: Selection) -> "Stage":
        chosen = np.flatnonzero(selection.selected)
        stage = replace(self, data=self.data.only(chosen))
        if self.transforms:
            stage = replace(stage, transforms=(*self.transforms, Keep(chosen)))
        else:
            stage = replace(stage, kept=self.kept[chosen], selections=(*self.selections, (self.kept, selection)))
        if not len(chosen):
            raise NothingSignificant(selection.warning, stage) if selection.warning else NoInformation()
        return stage


class NothingSignificant(NoInformation):
    """No feature is within a limit on false discoveries. Nothing can be trained, but to `select` that is an answer."""

    def __init__(self, message: str, stage: Stage) -> None:
        super().__init__(message)
        self.stage = stage


@dataclass
class TrainingSet:
    """Training rows and the user's choices. It remembers its stages, so that recipes share their leading steps."""

    data: Dataset
    context: Context
    inner_splits: dict[Any, Any] = field(default_factory=dict)  # what `InnerFolds` remembers, for recipes to share
    _stages: dict[tuple[LeadingStep, ...], Stage] = field(default_factory=dict)

    def stage(self, steps: Sequence[LeadingStep]) -> Stage:
        """The rows after these steps, with only the classes that occur among them."""
        key = tuple(steps)
        if key not in self._stages:
            self._stages[key] = self.stage(steps[:-1]).after(steps[-1], self.context) if steps else self._first_stage()
        return self._stages[key]

    def _first_stage(self) -> Stage:
        seen, y = np.unique(self.data.y, return_inverse=True)
        data = replace(self.data, y=y, classes=tuple(self.data.classes[at] for at in seen))
        return Stage(data, np.arange(data.X.shape[1]))
