"""What a selection step is and what it finds, and the covariates that every selection keeps."""

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from fsclf.errors import DataError
from fsclf.learning.preparation import varies
from fsclf.learning.step import Context, Step
from fsclf.tables.dataset import Dataset


class NoInformation(DataError):
    """A selection kept nothing."""

    def __init__(self, message: str = "no feature tells anything about the class, so none can be selected") -> None:
        super().__init__(message)


@dataclass
class Selection:
    """An outcome for every feature, filled in as a method goes."""

    selected: np.ndarray
    scores: np.ndarray
    reasons: np.ndarray
    details: dict[str, np.ndarray] = field(default_factory=dict)  # further columns of the report
    summary: list[str] = field(default_factory=list)
    warning: str | None = None  # why there are fewer features than the user will expect

    @classmethod
    def of_varying(cls, data: Dataset, reason: str) -> "Selection":
        """A start, in which only the features that cannot tell any two rows apart are out."""
        varying, reasons = varies(data.X), np.full(data.X.shape[1], reason, dtype=object)
        constant = np.flatnonzero(~varying)
        reasons[constant] = np.where(np.isnan(data.X[:, constant]).all(axis=0), "no values", "constant")
        return cls(varying, np.full(len(varying), np.nan), reasons)

    def drop(self, features: Any, reason: str) -> None:
        self.selected[features], self.reasons[features] = False, reason

    def note(self, column: str, features: Any, values: Any) -> None:
        if column not in self.details:
            self.details[column] = np.full(len(self.selected), None)
        self.details[column][features] = values


class Selector(Step):
    """The base of steps that keep some of the columns."""

    def fit(self, data: Dataset, context: Context) -> Selection:
        raise NotImplementedError


def select_beside_covariates(step: Selector, data: Dataset, context: Context) -> Selection:
    """The step chooses among the other features, so a covariate neither displaces one nor counts towards a `top`."""
    if not data.columns.covariates:
        return step.fit(data, context)
    is_covariate = np.isin(data.columns.names, data.columns.covariates)
    others = np.flatnonzero(~is_covariate)
    whole = Selection(is_covariate, np.full(len(is_covariate), np.nan), np.full(len(is_covariate), "covariate", object))
    if not len(others):
        return whole
    part = step.fit(data.only(others), context)
    whole.selected[others], whole.scores[others], whole.reasons[others] = part.selected, part.scores, part.reasons
    for column, values in part.details.items():
        whole.note(column, others, values)
    return replace(part, selected=whole.selected, scores=whole.scores, reasons=whole.reasons, details=whole.details)
