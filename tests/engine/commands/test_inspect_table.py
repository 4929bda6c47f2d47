import json

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

import fsclf
from made_up import frame, messy, risks


def by_name(facts):
    return {column["name"]: column for column in facts["columns"]}


def information_value(bins, bad):
    shares = pd.crosstab(bins, bad, normalize="columns")
    return ((shares[True] - shares[False]) * np.log(shares[True] / shares[False])).sum()


def test_the_figures_are_those_of_pandas_and_scikit_learn():
    table = risks(3000, rate=-0.5)
    table.loc[:299, "cash"] = np.nan
    columns, bad = by_name(fsclf.inspect(table)), table.label == "bad"
    assert (columns["cash"]["missing"], columns["cash"]["distinct"], columns["cash"]["trend"]) == (300, 2700, "down")
    assert columns["cash"]["roc_auc"] == pytest.approx(roc_auc_score(bad[300:], -table.cash[300:]))
    assert columns["region"]["roc_auc"] == pytest.approx(
        roc_auc_score(bad, bad.groupby(table.region).transform("mean"))
    )
    tenths = pd.qcut(table.cash, 10, labels=False).fillna(-1)
    assert columns["cash"]["information_value"] == pytest.approx(information_value(tenths, bad))
    assert columns["region"]["information_value"] == pytest.approx(information_value(table.region, bad))


def test_whole_weights_give_the_figures_of_repeated_rows():
    table = risks(500, rate=0).assign(w=np.arange(500) % 3 + 1)
    weighted = by_name(fsclf.inspect(table, weight="w"))["debt"]
    repeated = by_name(fsclf.inspect(table.loc[table.index.repeat(table.w)]))["debt"]
    for figure in ("roc_auc", "information_value"):
        assert weighted[figure] == pytest.approx(repeated[figure])


def test_it_gives_every_role_and_the_findings_without_stopping(cli):
    table = risks(300).assign(No=np.arange(300), year=2018 + np.arange(300) // 150, after=lambda table: table.label)
    options = ("--time", "year", "--keep", "size", "--drop", "age", "--seed", "1")
    shown = cli("inspect", "--format", "json", *options, stdin=table.to_csv(index=False))
    facts = json.loads(shown.out)
    roles = "dropped feature feature carried feature label identifier period feature"
    assert [column["role"] for column in facts["columns"]] == roles.split()
    assert [(each["kind"], each["stops"]) for each in facts["findings"]] == [("leak", True), ("counter", False)]
    assert [sum(period["classes"].values()) for period in facts["periods"]] == [150, 150]
    assert shown.status == 0


@pytest.mark.parametrize("table", [messy(classes=3), messy().drop(columns="label"), messy()[["label"]], messy()[:6]])
def test_any_table_can_be_shown(cli, table):
    text = table.rename(columns={"x0": "red\x1b[31m"}).to_csv(index=False)
    shown = cli("inspect", stdin=text)
    assert (shown.status, "\x1b" in shown.out) == (0, False)
    assert "NaN" not in cli("inspect", "--format", "json", stdin=text).out
    assert len(frame(cli("inspect", "--format", "csv", stdin=text).out)) == table.shape[1]


def test_noise_looks_weak_among_many_categories_and_beside_a_tiny_class():
    table = risks(3000, rate=0).assign(zip=[f"z{at}" for at in np.random.default_rng(1).integers(0, 300, 3000)])
    table.loc[:4, "label"] = "late"
    columns = by_name(fsclf.inspect(table))
    assert max(columns["zip"]["roc_auc"], columns["region"]["roc_auc"]) < 0.54 < columns["debt"]["roc_auc"]
