import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

import fsclf
from fsclf.validation.permutation import with_shuffled_labels
from made_up import dataset


def cohorts(effect=0.0, shares=(0.2, 0.8), rows=100, seed=0):
    rng, batch = np.random.default_rng(seed), np.arange(rows) % len(shares)
    is_case = rng.random(rows) < np.array(shares)[batch]
    X = rng.normal(8, 1, (rows, 60)) + rng.normal(0, 1, (len(shares), 60))[batch]
    X[:, :5] += effect * is_case[:, None]
    return pd.DataFrame(X).add_prefix("G").assign(batch=[f"B{at}" for at in batch], label=is_case.astype(int))


def pooled_auc(predictions):
    frame = predictions.to_frame()
    return roc_auc_score(frame.actual == "1", frame.p_1)


def test_a_batch_that_goes_with_the_class_scores_at_chance_and_not_below(caplog):
    scores = [pooled_auc(fsclf.crossval("logistic", cohorts(seed=seed))) for seed in range(5)]
    assert np.mean(scores) == pytest.approx(0.5, abs=0.08)
    assert all(words in caplog.text for words in ("taken for the batch", "removes some of its signal"))
    assert pooled_auc(fsclf.crossval("logistic", cohorts(), batch="none", drop="batch")) > 0.6


def test_every_batch_gets_the_same_moments_and_keeps_its_labels_under_shuffling():
    data = dataset(cohorts(), batch="batch")
    first, second = (data.X[data.batches == at] for at in (0, 1))
    np.testing.assert_allclose([first.mean(axis=0), first.std(axis=0)], [second.mean(axis=0), second.std(axis=0)])
    shuffled = with_shuffled_labels(data, np.random.default_rng(0))
    assert np.bincount(data.batches, shuffled.y).tolist() == np.bincount(data.batches, data.y).tolist()


def test_a_new_cohort_scores_alike_in_any_units_with_or_without_its_column():
    model = fsclf.train("logistic", cohorts(2, (0.5, 0.5)), batch="batch")
    new = cohorts(2, (0.5,), seed=1)
    genes = new.filter(like="G")
    chances = model.predict_proba(new)
    assert ((chances[:, 1] > 0.5) == new.label).mean() > 0.9
    np.testing.assert_allclose(model.predict_proba(100 * genes - 7), chances, atol=1e-6)
    assert fsclf.read(fsclf.predict(model, new)).roles.batch == "batch"


def test_a_small_batch_is_refused_unless_the_role_was_only_guessed():
    frame = cohorts(2, (0.5, 0.5))
    with pytest.raises(fsclf.DataError, match=r"'B9'.*tsp"):
        dataset(frame.assign(batch=["B9", *frame.batch[1:]]), batch="batch")
    named = fsclf.train("logistic", frame, batch="batch")
    with pytest.raises(fsclf.DataError, match="tsp"):
        named.predict_proba(frame[:1])
    guessed = fsclf.train("logistic", frame)
    np.testing.assert_allclose(
        guessed.predict_proba(frame[:1]),
        fsclf.predict(named, frame[:1], batch="none").to_frame().filter(like="p_"),
        rtol=1e-6,
    )


def test_among_few_columns_a_batch_is_a_feature_like_any():
    assert "batch" in dataset(cohorts().iloc[:, -5:]).columns.names


@pytest.mark.parametrize("name", ["seq_run", "Sequencing Run", "lane", "run_id"])
def test_a_sequencing_run_is_a_batch(name):
    assert dataset(cohorts().rename(columns={"batch": name})).batches is not None
