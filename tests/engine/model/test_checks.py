import numpy as np
import pandas as pd
import pytest

import fsclf
from fsclf.sklearn import RecipeClassifier
from made_up import planted, table


def applications(rows, seed=0):
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame(
        {
            "fico": rng.normal(690, 45, rows).round(),
            "rate": rng.uniform(0.05, 0.25, rows).round(4),
            "income": rng.lognormal(11, 0.6, rows).round(-2),
            "celsius": rng.normal(37, 0.5, rows).round(2),
            "channel": rng.choice(["web", "broker", "branch"], rows),
        }
    )
    log_odds = -1.9 - (frame.fico - 690) / 40 + frame.channel.map({"web": -1.2, "broker": 0.8, "branch": 0})
    return frame.assign(label=(rng.random(rows) < 1 / (1 + np.exp(-log_odds))).astype(int))


def genes(rows, seed=0, shift=0.0):
    frame = planted(rows, 40, strength=1.5, seed=seed)
    frame.iloc[:, :-1] += 8 + shift
    return frame


@pytest.fixture(scope="module")
def model():
    return fsclf.train("xgboost:trees=40", applications(3000))


@pytest.fixture(scope="module")
def signature():
    return fsclf.train("nb", genes(100))


@pytest.mark.parametrize("recipe", ["xgboost:trees=40", "logistic", "rf:trees=20", "knn", "nb", "c45", "pca+nb"])
@pytest.mark.parametrize("column", ["fico", "channel"])
def test_a_blank_that_training_never_saw_is_neutral_and_counted(recipe, column, caplog):
    trained, new = fsclf.train(recipe, applications(1500)), applications(600, seed=1)
    known = trained.predict_proba(new)[:500, 1].mean()
    new.loc[:499, column] = None
    assert trained.predict_proba(new)[:500, 1].mean() == pytest.approx(known, abs=0.06)
    assert f"scored as neutral: 500 in '{column}'" in caplog.text


def test_held_out_rows_get_neutral_blanks_too():
    frame = applications(1500).assign(year=np.arange(1500) // 500)
    frame.loc[frame.year == 2, "fico"] = np.nan
    scored = fsclf.crossval("xgboost:trees=40", frame, time="year", folds=2).to_frame()
    assert scored.p_1[scored.row > 1000].mean() == pytest.approx(frame.label.mean(), abs=0.05)


def test_the_scikit_learn_adapter_gives_neutral_blanks_too():
    frame = applications(1500)
    X = frame.drop(columns="label")
    adapter = RecipeClassifier("xgboost:trees=40").fit(X, frame.label)
    assert adapter.predict_proba(X.assign(fico=np.nan))[:, 1].mean() == pytest.approx(frame.label.mean(), abs=0.05)


def test_blanks_that_training_saw_keep_their_meaning(caplog):
    frame = applications(1500)
    frame.loc[frame.index[frame.label == 1][:100], "income"] = np.nan
    trained = fsclf.train("xgboost:trees=40", frame)
    assert trained.predict_proba(applications(5, seed=1).assign(income=np.nan))[:, 1].min() > 0.5
    assert not caplog.text


def test_a_wholly_empty_column_is_an_absent_one(model):
    empty = applications(50, seed=1).assign(income=np.nan)
    with pytest.raises(fsclf.DataError, match=r"no values.*'income'.*--allow-missing"):
        model.predict(empty)
    absent = model.predict_proba(empty.drop(columns="income"), allow_missing=True)
    np.testing.assert_array_equal(model.predict_proba(empty, allow_missing=True), absent)
    assert len(model.predict(empty[:1])) == 1


@pytest.mark.parametrize(("count", "code"), [(80, 9999), (1, 9999), (40, 0)])
def test_codes_beyond_the_training_range_are_counted(model, caplog, count, code):
    new = applications(1000, seed=1)
    new["fico"] = new.fico.clip(600, 780).mask(new.index < count, code)
    model.predict(new)
    assert f"outside the training range: {count} in 'fico'" in caplog.text


@pytest.mark.parametrize(
    ("column", "factor", "offset", "rows"),
    [
        ("rate", 100, 0, 500),
        ("rate", 100, 0, 1),
        ("rate", 0.01, 0, 1),
        ("income", 0.001, 0, 20),
        ("income", 100, 0, 500),
        ("celsius", 1.8, 32, 20),
    ],
)
def test_a_column_in_other_units_stops_the_run(model, caplog, column, factor, offset, rows):
    new = applications(rows, seed=1)
    new[column] = new[column] * factor + offset
    with pytest.raises(fsclf.DataError, match=rf"other units: '{column}' .*--allow-shift") as refusal:
        model.predict(new)
    assert "tsp" not in str(refusal.value)
    assert len(model.predict(new, allow_shift=True)) == rows
    assert "other units" in caplog.text


@pytest.mark.parametrize("rows", [1, 60])
@pytest.mark.parametrize("change", [lambda x: x + 6, lambda x: x - 8, np.exp2], ids=["raised", "centred", "unlogged"])
def test_patients_in_other_units_stop_the_run(signature, rows, change):
    with pytest.raises(fsclf.DataError, match=r"`tsp`.*--batch.*--allow-shift"):
        signature.predict(change(genes(rows, seed=1).drop(columns="label")))


def test_a_smaller_shift_gets_a_warning_with_the_same_advice(signature, caplog):
    signature.predict(genes(60, seed=1, shift=1))
    assert all(part in caplog.text for part in ("have moved", "`tsp`", "--batch"))


def test_pairs_of_genes_are_scored_in_any_units(caplog):
    pairs = fsclf.train("tsp", genes(60))
    np.testing.assert_array_equal(pairs.predict(genes(20, seed=1, shift=6)), pairs.predict(genes(20, seed=1)))
    assert not caplog.text


def test_sound_batches_and_single_rows_pass_in_silence(model, signature, caplog):
    for seed, rows in enumerate([1, 1, 1, 2, 5, 10, 30, 100, 5000], 1):
        model.predict(applications(rows, seed))
        signature.predict(genes(rows, seed))
    assert not caplog.text


def test_later_years_with_giant_firms_and_another_economy_are_scored():
    def firms(years, seed):
        rng = np.random.default_rng(seed)
        year = rng.choice(years, 800)
        size = rng.lognormal(4 + (year - 2000) / 10, 2.2)
        frame = pd.DataFrame({f"amount{at}": size * rng.lognormal(0, 0.4, 800) for at in range(16)})
        economy = {"age": year - 1999, "inflation": 4 * 0.6 ** (year - 2000), "prices": 90 * 1.3 ** (year - 2000)}
        return frame.assign(**economy, label=rng.integers(2, size=800))

    trained, later = fsclf.train("nb", firms([2000, 2001, 2002, 2003], 0)), firms([2010, 2011, 2012], 1)
    giants = later.nlargest(5, "amount0")
    for batch in (later, later[later.age == 13], giants, *(giants[at : at + 1] for at in range(5))):
        assert len(trained.predict(batch)) == len(batch)


def test_dates_may_move_past_the_training_range(caplog):
    def dated(start, seed):
        return planted(300, 3, seed=seed).assign(opened=pd.date_range(start, periods=300).strftime("%Y-%m-%d"))

    trained = fsclf.train("nb", dated("1971-01-01", 0), use="opened")
    caplog.clear()
    trained.predict(dated("2020-01-01", 1))
    assert not caplog.text
    fsclf.drift(trained, dated("2020-01-01", 1)).check(0.25)


@pytest.mark.parametrize(("old", "new", "count"), [(3000, 10, "3,000 of its 3,010"), (100, 400, "100 of its 500")])
def test_training_rows_are_counted_among_new_ones(model, caplog, old, new, count):
    model.predict(pd.concat([applications(new, seed=1), applications(3000)[:old]], ignore_index=True))
    assert f"trained on {count} rows" in caplog.text


def test_rows_that_merely_coincide_are_not_taken_for_training_rows(caplog):
    def flags(seed):
        return pd.DataFrame(np.random.default_rng(seed).integers(2, size=(400, 9)), columns=[*"abcdefgh", "label"])

    fsclf.train("nb", flags(0)).predict(flags(1))
    assert "trained on" not in caplog.text


def test_a_header_without_rows_gets_a_warning(model, caplog):
    assert not len(model.predict(table("fico,rate,income,celsius,channel\n")))
    assert caplog.text.count("no rows") == 1
