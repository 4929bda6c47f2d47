"""Columns as people have them, in training and in scoring."""

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

import fsclf
from fsclf.tables.dataset import POOLED, is_special
from made_up import dataset, planted, table

LEARNERS = ["logistic", "nb", "knn", "svm", "c45", "rf", "xgboost", "scorecard", "pca+logistic"]


def labelled(signal, rng, **columns):
    return pd.DataFrame(
        {**columns, "x": rng.normal(size=len(signal)), "label": signal + rng.logistic(size=len(signal)) > 0}
    )


def held_out_auc(recipe, frame, **options):
    train, test = frame[::2], frame[1::2]
    model = fsclf.train(recipe, train, **options)
    return roc_auc_score(test.label, model.predict_proba(test)[:, 1])


@pytest.fixture(scope="module")
def awkward():
    """Each of the first four columns is of an awkward type, and tells about the label."""
    rng, rows = np.random.default_rng(0), 1500
    days, postcode, kind = rng.integers(0, 4000, rows), rng.integers(0, 120, rows), rng.integers(0, 4, (2, rows))
    effects = {
        "opened": (days - 2000) / 800,
        "postcode": 4.0 * (postcode % 2) - 2,
        "bureau": 4.0 * (kind[0] == 0) - 1,
        "dti": 4.0 * (kind[1] == 0) - 1,
    }
    columns = {
        "opened": (pd.Timestamp("2000-01-01") + pd.to_timedelta(days, "D")).strftime("%d/%m/%Y"),
        "postcode": [f"{at:03}xx" for at in postcode],
        "bureau": np.where(kind[0] == 0, "NOHIT", rng.integers(300, 850, rows).astype(str)),
        "dti": np.where(kind[1] == 0, np.nan, rng.normal(size=rows)),
    }
    return {name: labelled(effects[name], rng, **{name: columns[name]}) for name in columns}


@pytest.mark.parametrize("recipe", LEARNERS)
@pytest.mark.parametrize("column", ["opened", "postcode", "bureau", "dti"])
def test_every_learner_can_use_dates_large_categories_special_codes_and_blanks(awkward, column, recipe):
    assert held_out_auc(recipe, awkward[column]) > 0.68


def test_a_large_category_of_noise_costs_boosted_trees_little():
    rng = np.random.default_rng(0)
    signal, postcodes = rng.normal(size=6000), [f"{at:03}xx" for at in rng.integers(300, size=6000)]
    frame = labelled(signal, rng, debt=signal, postcode=postcodes)
    assert held_out_auc("xgboost", frame) > held_out_auc("xgboost", frame, drop="postcode") - 0.02


@pytest.mark.parametrize("recipe", ["logistic", "xgboost", "fcbf+nb"])
@pytest.mark.parametrize("column", ["opened", "postcode", "bureau"])
def test_reasons_and_drift_speak_of_such_a_column_rightly(awkward, column, recipe, tmp_path):
    train, test = awkward[column][:1200], awkward[column][1200:]
    fsclf.train(recipe, train).save(tmp_path / "model.joblib")
    scored = fsclf.predict(tmp_path / "model.joblib", test, explain=1).to_frame()
    about_it = (scored.reason_1 == column).to_numpy()
    assert about_it.mean() > 0.5
    assert scored.value_1[about_it].tolist() == test[column][about_it].tolist()
    for rows, has_drifted in [(test, False), (train[train.label], True)] * (column != "opened"):  # dates always move on
        assert (
            fsclf.drift(tmp_path / "model.joblib", rows).to_frame().set_index("feature").beyond_chance[column]
            == has_drifted
        )


@pytest.mark.parametrize("dates", [["1970-01-02", "1970-02-01"], ["Jan-1970", "Feb-1970"], ["19700102", "19700201"]])
def test_dates_are_days(dates):
    data = dataset(f"opened,class\n{dates[0]},a\n{dates[1]},b\n,a\n")
    np.testing.assert_array_equal(data.X[1:, 0], [31, np.nan])
    assert list(data.columns.dates) == ["opened"]


def test_under_time_dates_are_measured_back_from_the_period():
    text = (
        "opened,month,class\n2018-01-22,2018-02,a\n2019-05-01,2019-06,b\n2019-05-30,2019-06,a\n2018-01-01,2018-02,b\n"
    )
    assert dataset(text, time="month").X[:, 0].tolist() == [10, 31, 2, 31]
    model = fsclf.train("nb", table(text, time="month"))
    later = model.predict_proba(table("opened,month\n2030-01-22,2030-02\n"))
    np.testing.assert_array_equal(later, model.predict_proba(table(text))[:1])
    with pytest.raises(fsclf.DataError, match="no column 'month' for the period"):
        model.predict_proba(table("opened\n2030-01-22\n"))


def test_new_dates_are_read_in_the_order_of_training_or_refused(awkward):
    model = fsclf.train("logistic", awkward["opened"])
    scores = model.predict_proba(table("opened,x\n01/06/2004,0\n2004-06-01,0\n"))
    assert scores[0, 1] == scores[1, 1]
    with pytest.raises(fsclf.DataError, match="line 3, column 'opened': '06/25/2004' is not a date"):
        model.predict_proba(table("opened,x\n01/06/2004,0\n06/25/2004,0\n"))


def test_rare_categories_of_many_are_pooled_and_new_ones_join_them():
    rng = np.random.default_rng(0)
    job = np.append(np.arange(1200) % 110, 1000 + np.arange(100))
    frame = labelled(np.zeros(len(job)), rng, job=[f"job {at}" for at in job])
    model = fsclf.train("logistic", frame)
    assert model.columns.categories["job"][110:] == (POOLED,)
    rare, new = model.predict_proba(table("job,x\njob 1000,0\nastronaut,0\n"))
    np.testing.assert_array_equal(rare, new)


def test_a_large_category_of_noise_scores_as_chance():
    rng = np.random.default_rng(0)
    frame = labelled(np.zeros(3000), rng, job=[f"job {at}" for at in rng.integers(0, 200, 3000)])
    assert fsclf.train("logistic", frame[::2]).predict_proba(frame[1::2])[:, 1].std() < 0.08


def test_a_word_that_recurs_is_a_special_code_and_a_rare_one_an_error():
    text = "age,class\n" + "".join(f"{'50plus' if at % 5 == 0 else at % 30},{at % 2}\n" for at in range(100))
    data = dataset(text + ".a,0\n")
    assert data.columns.specials == {"age": ("50plus",)}
    assert (is_special(data.X).sum(), np.isnan(data.X).sum()) == (20, 1)
    with pytest.raises(fsclf.DataError, match="line 102, column 'age': '4O' is not a number"):
        dataset(text + "4O,0\n")


def test_a_special_code_holds_in_a_part_of_the_table_where_it_is_rare():
    frame = planted(200).astype({"x3": object})
    frame.loc[:4, "x3"] = ">20"
    train, test = fsclf.split(frame)
    assert len(fsclf.predict(fsclf.train("nb", train), test).to_frame()) == 60


@pytest.mark.parametrize(("option", "columns"), [("-9", ["a", "b"]), ("b=-9", ["b"]), ("[ab]=-9.0", ["a", "b"])])
def test_special_codes_are_for_all_columns_or_for_some(option, columns):
    assert list(dataset("a,b,c,class\n-9,-9,1,x\n2,3,4,y\n", special=option).columns.specials) == columns


def test_a_special_code_is_off_the_scale():
    frame = planted(200)
    scores = [
        fsclf.train(
            "logistic", (coded := frame.assign(x0=frame.x0.mask(frame.index < 30, code))), special=code
        ).predict_proba(coded)
        for code in (-9, 9999)
    ]
    np.testing.assert_array_equal(*scores)


def test_a_code_for_missing_can_be_one_columns_own():
    text = "ltv,units,class\n99,1,x\n70,99,y\n80,2,x\n60,3,y\n"
    np.testing.assert_array_equal(dataset(text, na="units=99").X[:2], [[99, 1], [70, np.nan]])
    model = fsclf.train("nb", table(text, na="units=99"))
    np.testing.assert_array_equal(*model.predict_proba(table("ltv,units\n99,99\n99,\n70,2\n"))[:2])
    with pytest.raises(fsclf.DataError, match="no column 'unit' for --na"):
        dataset(text, na="unit=99")


def test_na_beside_other_abbreviations_is_a_category():
    text = "region,class\nNA,x\nEU,y\nAPAC,x\n"
    assert dataset(text).columns.categories == {"region": ("APAC", "EU", "NA")}
    assert dataset(text, na="NA").columns.categories == {"region": ("APAC", "EU")}


@pytest.mark.parametrize("spellings", [(False, True), (0, 1), ("FALSE", "1")])
def test_true_is_one(spellings):
    frame = planted().assign(flag=lambda frame: [spellings[int(x > 1)] for x in frame.x0])[["flag", "label"]]
    scores = fsclf.train("logistic", frame).predict_proba(table("flag\nTrue\nTRUE\n1\n0\nfalse\n"))[:, 1]
    assert scores[0] == scores[1] == scores[2] != scores[3] == scores[4]


def test_among_dates_a_cell_that_recurs_is_a_special_code_and_a_slip_an_error():
    dates = [*pd.date_range("2020-01-01", periods=50).astype(str), *["0000-00-00", "never"] * 5]
    text = "paid,class\n" + "".join(f"{date},{at % 2}\n" for at, date in enumerate(dates))
    assert dataset(text).columns.specials == {"paid": ("0000-00-00", "never")}
    with pytest.raises(fsclf.DataError, match="line 62, column 'paid': '2020-13-45' is not a date"):
        dataset(text + "2020-13-45,0\n")
