import numpy as np
import pandas as pd
import pytest

import fsclf
from made_up import planted, risks, table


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
