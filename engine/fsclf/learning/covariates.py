"""Covariates: features that every selection keeps."""

from dataclasses import replace
from typing import Any

import numpy as np

from fsclf.learning.selection import Selection
from fsclf.learning.step import Context
from fsclf.tables.dataset import Dataset


def select_beside_covariates(step: Any, data: Dataset, context: Context) -> Selection:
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
