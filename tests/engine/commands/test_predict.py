import numpy as np
import pandas as pd
import pytest

import fsclf
from fsclf.model.reasons import contributions
from made_up import messy, planted, risks, table


@pytest.fixture(scope="module")
def model():
    return fsclf.train("logistic", risks(400))


def test_a_model_needs_only_the_columns_that_it_kept():
    frame = planted()
    model = fsclf.train("fcbf+nb", frame)
    np.testing.assert_array_equal(
        model.predict_proba(frame[["x1", "x0"]].assign(extra="text")), model.predict_proba(frame)
    )


def test_an_absent_column_is_named_or_on_request_imputed(model):
    new = risks(5, seed=1)
    with pytest.raises(fsclf.DataError, match="needs: 'debt'"):
        model.predict(new.drop(columns="debt"))
    imputed = model.predict_proba(new.drop(columns="debt"), allow_missing=True)
    np.testing.assert_array_equal(imputed, model.predict_proba(new.assign(debt=np.nan)))


def test_a_word_among_numbers_is_an_error_in_scoring_too(model):
    with pytest.raises(fsclf.DataError, match="line 2, column 'cash': 'lots'"):
        model.predict(table("age,debt,cash,size,region\n1,1,lots,1,north\n"))


def test_categories_match_loosely_and_new_ones_count_as_missing(model, caplog):
    rows = risks(1).iloc[[0] * 5].assign(region=["south", " SOUTH", "west", "west", None])
    first, loose, new, _, missing = model.predict_proba(rows)[:, 1]
    assert first == loose != new == missing
    assert "2 in 'region'" in caplog.text


def test_a_loose_match_must_be_the_only_one(caplog):
    model = fsclf.train("nb", pd.DataFrame({"gene": ["AA", "Aa", "aa"] * 6, "label": ["x", "y", "y"] * 6}))
    assert model.predict(pd.DataFrame({"gene": ["AA", "Aa", "aA"]}))[:2].tolist() == ["x", "y"]
    assert "1 in 'gene'" in caplog.text


def test_a_row_without_a_label_is_scored(model):
    scored = fsclf.predict(model, risks(3).assign(label=["BAD", None, "good"])).to_frame()
    assert scored.actual.tolist() == ["bad", "", "good"]
    assert scored.p_bad.notna().all()


@pytest.mark.parametrize("labels", [(-1, 1), (False, True), ("no", "yes")])
def test_labels_come_back_as_given(labels):
    frame = planted(strength=9)
    frame["label"] = frame.label.map(dict(zip(("c0", "c1"), labels)))
    assert fsclf.train("nb", frame).predict(frame).tolist() == frame.label.tolist()


def test_the_training_table_is_known_again_in_any_order(model, caplog):
    model.predict(risks(400, seed=1))
    assert not caplog.text
    model.predict(table(risks(400)[::-1].to_csv(index=False)))
    assert "trained on" in caplog.text


def test_rows_that_helped_to_select_are_not_passed_off_as_new(caplog):
    selected = fsclf.select("fcbf", planted()).table.to_frame()
    fsclf.train("nb", selected[:80]).predict(selected[80:])
    assert "flattered" in caplog.text


def test_a_carried_column_may_not_take_a_name_of_the_predictions(model):
    with pytest.raises(fsclf.DataError, match="'fold'"):
        fsclf.predict(model, risks(3).assign(fold=1), keep="fold").to_frame()


@pytest.mark.parametrize("classes", [2, 3])
@pytest.mark.parametrize("recipe", ["logistic", "svm:kernel=linear", "xgboost", "bo-xgboost:trials=3"])
def test_exact_contributions_add_up_to_the_score(recipe, classes):
    model = fsclf.train(recipe, messy(classes=classes))
    scored = fsclf.predict(model, messy(30, classes, seed=1), explain=99).to_frame()
    logs = np.log(scored.filter(regex="^p_").to_numpy(float))
    own = logs[np.arange(30), [model.classes.index(name) for name in scored.predicted]]
    score = logs[:, 1] - logs[:, 0] if classes == 2 else own - logs.mean(axis=1)
    np.testing.assert_allclose(scored.baseline + scored.filter(like="contribution_").sum(axis=1), score, atol=1e-4)
    spread = scored.baseline.groupby(scored.predicted if classes > 2 else [0] * 30).agg(np.ptp)
    assert spread.max() < 1e-4  # the baseline is the model's constant, and hides no remainder


@pytest.mark.parametrize("recipe", ["logistic", "xgboost", "svm", "rf", "pca+nb"])
def test_a_planted_driver_is_the_top_reason(recipe):
    rows = risks(40, seed=1).assign(debt=2.5)
    scored = fsclf.predict(fsclf.train(recipe, risks(1500)), rows, explain=2).to_frame()
    assert (scored.reason_1 == "debt").mean() > 0.8
    assert (scored.contribution_1.abs() >= scored.contribution_2.abs()).all()


def test_a_typical_row_has_no_reasons():
    model = fsclf.train("svm", risks(300))
    assert np.abs(contributions(model, model.profile.typical[None])[1]).max() < 1e-9


def test_a_column_serves_one_feature_and_one_role():
    frame = planted().rename(columns={"x0": "PD", "x1": "pd", "label": "default"}).assign(note=None, label="retail")
    model = fsclf.train("nb", frame, target="default", keep="label")
    scored = fsclf.predict(model, frame.drop(columns="default").assign(note="called")).to_frame()
    assert list(scored) == ["label", "predicted", "p_c0", "p_c1"]
    with pytest.raises(fsclf.DataError, match="needs: 'PD'"):
        model.predict(frame.drop(columns="PD"))


def test_a_model_of_decimal_commas_does_not_guess_at_a_point():
    model = fsclf.train("nb", table("amount\tr\tclass\n3.412\t0,5\tx\n950\t1,5\ty\n"))
    with pytest.raises(fsclf.DataError, match="--decimal"):
        model.predict(table("amount\tr\n3.900\t1\n"))
