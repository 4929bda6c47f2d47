import numpy as np
import pandas as pd
import pytest
from scipy.stats import norm, rankdata

import fsclf
from fsclf.fitted.pairs import Pairs
from fsclf.steps.classifiers.pair_search import ranked_within_rows
from fsclf.tables.dataset import special_value
from made_up import dataset


def cohort(samples, seed, classes=2, genes=120):
    """Genes of unequal levels, of which ten rise in each class."""
    rng, y = np.random.default_rng(seed), np.arange(samples) % classes
    X = np.sin(np.arange(genes)) + 8 + rng.normal(size=(samples, genes)) + 1.5 * (np.arange(genes) // 10 == y[:, None])
    return pd.DataFrame(X).add_prefix("g").assign(label=[f"c{at}" for at in y])


def in_other_units(frame):
    genes, gains = frame.drop(columns="label"), np.random.default_rng(0).uniform(1, 50, len(frame))
    return (2**genes).mul(gains, axis=0).assign(label=frame.label)


@pytest.fixture(scope="module")
def model():
    return fsclf.train("tsp", cohort(60, 0))


def test_units_matter_neither_in_training_nor_in_scoring(model):
    new = cohort(40, 1)
    expected = model.predict_proba(new)
    assert np.mean(model.predict(new) == new.label) > 0.9
    np.testing.assert_array_equal(model.predict_proba(in_other_units(new)), expected)
    np.testing.assert_allclose(fsclf.train("tsp", in_other_units(cohort(60, 0))).predict_proba(new), expected)


def test_one_patient_with_only_the_models_genes_scores_as_in_the_cohort(model):
    new, genes = in_other_units(cohort(40, 1)), list(model.columns.names)
    assert len(genes) < 60
    np.testing.assert_allclose(model.predict_proba(new[3:4][genes]), model.predict_proba(new)[3:4])


def test_the_pairs_that_are_present_vote(model):
    new = in_other_units(cohort(40, 1)).drop(columns=list(model.columns.names[::3]))
    with pytest.raises(fsclf.DataError, match="lacks"):
        model.predict(new)
    assert np.mean(model.predict(new, allow_missing=True) == new.label) > 0.9


def test_a_vote_is_the_mean_over_the_pairs_that_have_two_numbers():
    pairs = Pairs(np.array([0, 2, 0]), np.array([1, 1, 2]), np.array([0, 0, 1]), np.ones(3))
    X = np.array([[3, 2, 1], [3, 2, np.nan], [2, 2, 3], [special_value(0), 2, 1], [np.nan] * 3])
    assert pairs.transform(X).tolist() == [[0, 1], [1, 0], [0.5, -1], [-1, 0], [0, 0]]


def test_each_class_has_its_pairs_with_the_papers_strength_and_limited_reuse():
    frame = cohort(60, 0, classes=3)
    model = fsclf.train("tsp:pairs=4:reuse=1", frame)
    (pairs,), X = model.chain.transforms, frame[list(model.columns.names)].to_numpy()
    for output, name in enumerate(model.classes):
        higher, lower = pairs.higher[pairs.outputs == output], pairs.lower[pairs.outputs == output]
        above, inside = X[:, higher] > X[:, lower], frame.label == name
        strengths = above[inside].mean(axis=0) - above[~inside].mean(axis=0)
        np.testing.assert_allclose(pairs.strengths[pairs.outputs == output], strengths)
        assert len({*higher, *lower}) == 8


def test_equal_values_share_their_rank():
    data = dataset(cohort(6, 0, genes=30).round())
    ranks = np.floor(rankdata(data.X, axis=1) - 0.5 + 1e-9)
    np.testing.assert_allclose(ranked_within_rows(data).X, norm.ppf((ranks + 0.5) / 30), atol=0.2)
    np.testing.assert_array_equal(rankdata(ranked_within_rows(data).X, axis=1), rankdata(data.X, axis=1))


def test_a_table_without_pairs_or_with_a_covariate_is_refused():
    with pytest.raises(fsclf.DataError, match="no two numeric features"):
        fsclf.train("tsp", cohort(40, 0)[["g0", "label"]])
    with pytest.raises(fsclf.UsageError, match="--covariate"):
        fsclf.train("tsp", cohort(40, 0), covariate="g50")
