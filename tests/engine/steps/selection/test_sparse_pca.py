import numpy as np
import pandas as pd
import pytest

import fsclf
from fsclf.steps.selection.sparse_components import SparseProblem
from made_up import messy

PITPROPS = [0.06, 0.16, 0.1, 0.5, 0.5, 0.5]


def solved(problem, penalties):
    return problem.alternate(problem.principal_directions(len(penalties)), np.array(penalties, float), 1e-10, 10_000)[0]


def assert_equal_up_to_sign(loadings, expected):
    np.testing.assert_allclose(loadings * np.sign((loadings * expected).sum(axis=0)), expected, atol=1e-5)


@pytest.fixture
def answer(reference):
    return lambda name, **options: pd.read_csv(reference / f"reference/spca/{name}.csv", **{"index_col": 0} | options)


@pytest.mark.parametrize(
    ("matrix", "case", "penalties", "ridge"),
    [
        ("pitprops", "pitprops_penalty", PITPROPS, 1e-6),
        ("taiwan", "taiwan_all_l1-0.5_ridge-1e-6", [0.5] * 4, 1e-6),
        ("taiwan", "taiwan_all_l1-1_ridge-1", [1] * 4, 1),
    ],
)
def test_loadings_are_rs(answer, matrix, case, penalties, ridge):
    problem = SparseProblem.of_correlations(answer(f"{matrix}.input").to_numpy(), ridge)
    assert_equal_up_to_sign(solved(problem, penalties), answer(f"{case}.tight.loadings").to_numpy())


def test_loadings_within_groups_are_rs(answer):
    G, cases = answer("taiwan.input"), answer("taiwan_groups.loadings", index_col=None).query("stop == 'tight'")
    assert len(cases) > 100
    for (penalty, ridge, _), case in cases.groupby(["para", "lambda", "group"]):
        problem = SparseProblem.of_correlations(G.loc[case.feature, case.feature].to_numpy(), ridge)
        assert_equal_up_to_sign(solved(problem, [penalty]), case[["loading"]].to_numpy())


def test_wide_loadings_are_those_of_arrayspc(answer, reference):
    X = pd.read_csv(reference / "data/genes/leukemia.csv.gz").drop(columns="class")
    problem = SparseProblem.of(((X - X.mean()) / X.std()).to_numpy(), ridge=1)
    expected = answer("leukemia_arrayspc.tight.loadings").reindex(X.columns).fillna(0).to_numpy()
    assert_equal_up_to_sign(solved(problem, [2 * 1380, 2 * 1100, 2 * 700, 2 * 700]), expected)


def test_pitprops_gives_the_published_sparsity_and_variance(answer):
    problem = SparseProblem.of_correlations(answer("pitprops.input").to_numpy(), 1e-6)
    loadings = solved(problem, PITPROPS)
    assert np.count_nonzero(loadings, axis=0).tolist() == [7, 4, 4, 1, 1, 1]
    assert round(100 * problem.adjusted_variance(loadings).sum(), 1) == 75.8


def test_gspca_keeps_at_most_half_and_something_of_every_group(samples):
    selected = fsclf.select("gspca", samples / "firms.csv", time="year", feature_groups=samples / "ratios.csv")
    report = selected.report.to_frame()
    assert report.groupby("group").selected.any().all()
    assert report.selected.mean() <= 0.5
    assert (report.loading[report.selected] != 0).all()
    assert report.set_index("feature").enters_at["tax_rate"] < report.set_index("feature").enters_at["return_on_assets"]
    assert "tax_rate" not in selected.features


@pytest.mark.parametrize("recipe", ["gspca", "pcorr", "bp"])
def test_a_groups_file_may_name_too_much_and_too_little(tmp_path, caplog, recipe):
    (groups := tmp_path / "groups.csv").write_text(
        "Feature,Group\nx0,a\nTWIN,a\nsum,A\nx4,a\nx1,alone\nstill,dead\nghost,a\n"
    )
    report = fsclf.select(recipe, messy(), feature_groups=groups).report.to_frame().set_index("feature")
    assert report.selected["x1"]
    assert report.group[["twin", "sum", "x2"]].tolist() == ["a", "a", "(ungrouped)"]
    assert "ignored: ghost" in caplog.text
    assert "(ungrouped): x2, x3" in caplog.text
