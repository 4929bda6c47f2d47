import io
import re
import sqlite3
from functools import cache

import duckdb
import numpy as np
import pandas as pd
import psycopg
import pytest

import fsclf
from made_up import messy, planted, risks

DEBT, JOB = 'debt "net" %', "job's; -- title"
JOBS = ["O'Brien's", 'say "hi"', "back\\slash", "Zoë", "ZOË", "a\nb", "100%", "'); DROP TABLE rows; --", "v3_age"]


def book(rows, seed=0):
    """With codes, blanks that tell, dates, truth values, many categories, and names that need quoting."""
    table, rng = risks(rows, seed, rate=-1).round(3).rename(columns={"debt": DEBT}), np.random.default_rng(seed + 1)
    bad = (table.label == "bad").to_numpy()

    def likelier_if_bad(share):
        return rng.random(rows) < np.where(bad, 3 * share, share)

    table.loc[likelier_if_bad(0.06), "cash"] = np.nan
    table.loc[likelier_if_bad(0.06), "size"] = -9
    table.loc[likelier_if_bad(0.02), "size"] = 999
    table["bureau"] = np.where(likelier_if_bad(0.06), "NOHIT", (rng.integers(500, 700, rows) + 60 * ~bad).astype(str))
    table["rate"] = [f"{percent:.2f}%" for percent in rng.normal(12 + 2 * bad, 3)]
    table[JOB] = np.where(likelier_if_bad(0.1), rng.choice(JOBS[:4], rows), rng.choice([*JOBS[4:], None], rows))
    table["town"] = [f"T{number}" for number in np.where(likelier_if_bad(0.2), 0, 5) + rng.zipf(1.3, rows) % 900]
    table["plan"] = np.where(likelier_if_bad(0.15), 1, rng.integers(2, 5, rows))
    table["owner"] = ~likelier_if_bad(0.2)
    opened = pd.Timestamp("2010-01-01") + pd.to_timedelta(rng.integers(0, 2000, rows) + 900 * bad, "D")
    return table.assign(opened=opened.strftime("%Y-%m-%d"), id=np.arange(rows))


@cache
def trained(recipe, **options):
    roles = {"special": ["size=-9", "size=-8"], "na": "size=999", "categorical": "plan", "use": "town"}
    return fsclf.train(recipe, book(900), positive="bad", **roles, **options)


@cache
def of_three_classes(recipe):
    return fsclf.train(recipe, messy(classes=3), cost=4, positive="c1")


def awkward_rows():
    """With what training never saw: blanks, new categories, other spellings and far values."""
    rows = book(150, seed=7).drop(columns="label")
    for at, name in enumerate(rows.columns.drop(["id", "owner"])):
        rows[name] = rows[name].mask(rows.index % 37 == at)
    rows.loc[:6, JOB] = ["new", " o'brien's ", "zoë", "Zoe\u0308", "N/A", "", "100%"]
    rows.loc[7:10, "town"] = ["t1", "nowhere", "null", ""]
    rows.loc[11:14, "bureau"] = ["nohit", " 640 ", "n/a", ""]
    rows.loc[15:18, "size"] = [-8, 1e9, -1e9, np.inf]
    return rows


def assert_same(model, rows, database, dialect, **options):
    expected = fsclf.predict(model, rows, allow_shift=True).to_frame().filter(regex="^(?!_fsclf|actual)")
    found = database(model.to_sql("rows", dialect, **options), rows)
    assert sorted(found) == sorted(expected)
    chances = list(expected.filter(regex="^p_"))
    np.testing.assert_allclose(found[chances], expected[chances], atol=1e-6, rtol=0)
    for name in expected.columns.intersection(["predicted", "points"]):
        assert found[name].tolist() == expected[name].tolist()


RECIPES = [
    "scorecard",
    "fcbf+scorecard",
    "logistic",
    "anova:top=8+svm:kernel=linear",
    "pca+logistic",
    "lasso",
    "c45",
    "rf:trees=8",
    "xgboost:trees=25",
]


@pytest.mark.parametrize("recipe", RECIPES)
def test_the_query_scores_awkward_rows_as_predict_does(recipe, database, dialect):
    assert_same(trained(recipe, base_rate=0.05), awkward_rows(), database, dialect)


@pytest.mark.parametrize("recipe", ["scorecard", "logistic"])
def test_columns_may_be_text_as_imported_or_have_types(recipe, database, dialect):
    model, rows = trained(recipe, scale="standard", cost=3), book(80, seed=3).drop(columns="label")
    as_text = pd.read_csv(io.StringIO(rows.to_csv(index=False)), dtype=str, keep_default_na=False)
    typed = rows.assign(opened=pd.to_datetime(rows.opened), rate=rows.rate.str.replace("%", "e-2").map(float))
    for table in (as_text, typed):
        assert_same(model, table, database, dialect)


@pytest.mark.parametrize("recipe", ["scorecard", "c45", "rf:trees=3", "xgboost:trees=8"])
def test_values_at_and_beside_every_threshold(recipe, database, dialect):
    table = risks(500, rate=0)[["debt", "label"]]
    model = fsclf.train(recipe, table)
    limits = np.unique([float(found) for found in re.findall(r"debt [<>]=? (\S+)", model.to_sql("rows", "postgres"))])
    singles = np.append(limits, table.debt).astype(np.float32)
    beside = [np.nextafter(values, way) for values in (limits, singles) for way in (-np.inf, np.inf)]
    assert len(limits)
    assert_same(
        model, pd.DataFrame({"debt": np.concatenate([limits, singles, table.debt, *beside])}), database, dialect
    )


@pytest.mark.parametrize("recipe", ["logistic", "c45", "rf:trees=5", "xgboost:trees=5", "bo-xgboost:trials=2", "tsp"])
def test_more_classes(recipe, database, dialect):
    assert_same(of_three_classes(recipe), messy(60, 3, seed=4), database, dialect)


@pytest.mark.parametrize("decision", [{"cost": 9}, {"cost": "equal"}, {"threshold": 0.3}, {"threshold": 0.7}])
def test_ties_fall_as_in_predict(decision, database, dialect):
    model = fsclf.train("rf:trees=10:calibrate=no", risks(150, rate=-1), positive="bad").with_decision(**decision)
    assert_same(model, risks(200, seed=1), database, dialect)


@pytest.mark.parametrize("spelling", ["%b-%Y", "%d/%m/%Y", "%-m/%-d/%Y", "%Y%m%d", "%b-%y", "%Y-%m-%d %H:%M:%S"])
def test_dates_are_measured_back_from_the_period(spelling, database, dialect):
    rng, table = np.random.default_rng(0), risks(300, rate=0)
    issued = pd.Timestamp("2015-01-01") + pd.to_timedelta(rng.integers(0, 900, 300), "D")
    opened = issued - pd.to_timedelta((3000 + 700 * table.debt.to_numpy()).round(), "D")
    table = table[["label"]].assign(issued=issued.strftime("%b-%Y"), opened=opened.strftime(spelling))
    model = fsclf.train("logistic", table, time="issued")
    assert model.columns.dates_before == "issued"
    assert_same(model, table[:60], database, dialect)


@pytest.mark.parametrize(("column", "cell"), [("bureau", "12 or so"), ("opened", "spring")])
def test_a_cell_that_predict_refuses_stops_the_query(column, cell, database, dialect):
    with pytest.raises((sqlite3.Error, duckdb.Error, psycopg.Error), match=cell):
        database(trained("logistic", base_rate=0.05).to_sql("rows", dialect), book(3).assign(**{column: cell}))


def test_an_absent_column_stops_the_query(database, dialect):
    with pytest.raises((sqlite3.Error, duckdb.Error, psycopg.Error), match="bureau"):
        database(trained("logistic", base_rate=0.05).to_sql("rows", dialect), book(3).drop(columns="bureau"))


@pytest.mark.parametrize("recipe", ["rf:trees=1:calibrate=no", "xgboost:trees=1100:depth=1:calibrate=no"])
def test_deep_trees_and_long_sums_fit_the_limits(recipe, database, dialect):
    runs = np.arange(1200) // 8  # of one class, which a tree has to peel off one at a time
    table = pd.DataFrame({"x": runs + 0.5, "label": np.where(runs % 2, "a", "b")})
    assert_same(
        fsclf.train(recipe, table), table[::11].assign(x=lambda rows: rows.x.mask(rows.x < 3)), database, dialect
    )


def test_a_deep_tree_shares_out_blanks(database, dialect):
    table, rows = risks(1500), risks(100, seed=1)
    table["label"] = np.where((table.debt + table.cash > 0) == (table.age > -0.5), "bad", "good")  # many small steps
    model = fsclf.train("c45:calibrate=no", table)
    assert "_subtree" in model.to_sql("rows", dialect)
    assert_same(model, rows.mask(np.random.default_rng(0).random(rows.shape) < 0.2), database, dialect)


def test_a_model_too_wide_for_the_database_is_refused():
    with pytest.raises(fsclf.DataError, match="postgres allows 1,600"):
        fsclf.train("logistic:calibrate=no", planted(20, 1700), scale="standard").to_sql("rows", "postgres")


@pytest.mark.parametrize("recipe", ["svm", "knn", "nb", "kpca+logistic", "adaboost"])
def test_other_models_are_refused(recipe, cli):
    done = cli("export", "--table", "rows", stdin=fsclf.train(recipe, planted()).to_bytes())
    assert (done.status, done.out) == (1, "")
    assert "cannot be written as SQL" in done.err


def test_the_command_quotes_the_table_and_carries_what_it_is_told(cli, database, dialect):
    name, model = 'new "rows"; --', trained("scorecard", base_rate=0.05)
    done = cli("export", "--table", name, "--dialect", dialect, "--keep", JOB, stdin=model.to_bytes())
    assert list(database(done.out, book(3), name)) == [JOB, "predicted", "p_good", "p_bad", "points"]
