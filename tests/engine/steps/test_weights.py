"""Selections and projections take a row of weight 2 as two rows."""

from dataclasses import replace

import numpy as np
import pytest

from fsclf.learning.step import Context
from fsclf.steps.parsing import parse
from made_up import dataset, messy

COUNTS = np.random.default_rng(0).integers(1, 4, 120)


@pytest.fixture(scope="module")
def both():
    data = dataset(messy(classes=3).drop(columns=["x3", "twin"]))
    return replace(data, weights=COUNTS.astype(float)), data.rows(np.repeat(np.arange(120), COUNTS))


@pytest.mark.parametrize("step", ["fcbf", "anova", "pcorr", "spca", "gspca", "lasso:penalty=0.02"])
def test_a_selection_with_whole_weights_is_that_of_repeated_rows(both, step):
    (selector,) = parse(step).require_selection().steps
    weighted, repeated = (selector.fit(data, Context(scale="standard")) for data in both)
    np.testing.assert_array_equal(weighted.selected, repeated.selected)
    np.testing.assert_allclose(weighted.scores, repeated.scores, rtol=1e-4, atol=1e-6)


@pytest.mark.parametrize("step", ["pca", "kpca", "lda", "kda"])
def test_a_projection_with_whole_weights_is_that_of_repeated_rows(both, step):
    (projector,) = parse(step).steps
    weighted, repeated = (projector.fit(data, Context(scale="standard")).transform(both[0].X) for data in both)
    np.testing.assert_allclose(weighted @ weighted.T, repeated @ repeated.T, atol=1e-3)  # the same but for a rotation
