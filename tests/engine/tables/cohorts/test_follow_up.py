import numpy as np
import pandas as pd
import pytest
from scipy import stats

import fsclf
from made_up import dataset

OPTIONS = {"target": "dead", "follow_up": "months", "within": 12}


def patients(rows=300, seed=0):
    rng = np.random.default_rng(seed)
    risk = rng.normal(size=rows)
    to_event, to_loss = np.ceil(rng.exponential(25 * np.exp(-risk))), np.ceil(rng.exponential(20, rows))
    months = np.minimum(to_event, to_loss)
    return pd.DataFrame({"risk": risk, "months": months, "dead": (to_event <= to_loss).astype(int)})


def risk_by_kaplan_meier(frame):
    return stats.ecdf(stats.CensoredData.right_censored(frame.months, frame.dead == 0)).cdf.evaluate(12)


def test_the_weighted_share_of_positives_is_the_kaplan_meier_risk():
    frame = patients()
    data = dataset(frame, **OPTIONS)
    assert data.columns.names == ("risk",)
    assert data.y.sum() == ((frame.months <= 12) & (frame.dead == 1)).sum()
    assert data.priors[1] == pytest.approx(risk_by_kaplan_meier(frame))
    assert data.y.mean() > data.priors[1] + 0.03


def test_whole_weights_equal_repeated_rows():
    frame = patients().assign(w=np.arange(300) % 3 + 1)
    expected = risk_by_kaplan_meier(frame.loc[frame.index.repeat(frame.w)])
    assert dataset(frame, weight="w", **OPTIONS).priors[1] == pytest.approx(expected)


def test_predictions_carry_the_time_and_the_event_of_every_row():
    frame = patients()
    is_lost = (frame.months < 12) & (frame.dead == 0)
    scored = fsclf.predict(fsclf.train("logistic", frame, **OPTIONS), frame).to_frame()
    for predictions in (scored, fsclf.crossval("logistic", frame, **OPTIONS).to_frame()):
        np.testing.assert_array_equal(predictions[["months", "event"]], frame[["months", "dead"]])
        assert ((predictions.actual == "") == is_lost).all()
        assert ((predictions.censoring_weight == 0) == is_lost).all()
        assert stats.spearmanr(predictions.p_1, frame.risk).statistic > 0.9


def test_new_rows_are_scored_whatever_they_lack_of_the_outcome():
    frame = patients()
    model = fsclf.train("logistic", frame, **OPTIONS)
    for new in (frame[["risk"]], frame[["risk", "dead"]], frame.assign(dead=np.nan), frame.assign(dead=0, months=1)):
        predictions = fsclf.predict(model, new).to_frame()
        assert (len(predictions), set(predictions.get("actual", [""]))) == (300, {""})


def test_a_lost_row_stays_with_its_group_in_a_split_and_in_folds():
    frame = patients().assign(family=np.arange(300) // 3)
    train, test = (side.to_frame() for side in fsclf.split(frame, group_by="family", **OPTIONS))
    assert (len(train) + len(test), set(train.family) & set(test.family)) == (300, set())
    predictions = fsclf.crossval("logistic", frame, group_by="family", repeats=2, **OPTIONS).to_frame()
    assert predictions.groupby(["repeat", "family"]).fold.nunique().tolist() == [1] * 200


@pytest.mark.parametrize(
    ("words", "options"), [(["0:LIVING", "1:DECEASED"], {}), (["alive", "Dead"], {}), ([1, 2], {"positive": 2})]
)
def test_the_event_may_be_written_in_words(words, options):
    frame = patients()
    assert (
        dataset(frame.assign(dead=np.take(words, frame.dead)), **OPTIONS, **options).y == dataset(frame, **OPTIONS).y
    ).all()


@pytest.mark.parametrize(
    ("change", "options", "message"),
    [
        ({"dead": lambda frame: frame.dead + 1}, {}, "--positive"),
        ({"months": lambda frame: frame.months - 2}, {}, "0 or more, not '-1'"),
        ({}, {"within": 3650}, "that column's units"),
        ({}, {"within": None}, "goes with --within"),
        ({}, {"follow_up": None}, "goes with --within"),
    ],
)
def test_what_gives_no_two_classes_is_refused(change, options, message):
    with pytest.raises(fsclf.FsclfError, match=message):
        dataset(patients().assign(**change), **OPTIONS | options)
