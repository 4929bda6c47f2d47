import numpy as np
import pandas as pd
import pytest

import fsclf
import weka
from fsclf.steps.selection.discretise import Discretiser
from made_up import dataset, planted

GENES = ["leukemia", "cns", "dlbcl_tumor", "dlbcl_stanford", "prostate", "lung_gordon", "srbct"]
CREDIT = [
    "german_credit",
    "credit_card_default",
    "financial_distress",
    "kazakhstan_corporate",
    "polish_1year",
    "polish_5year",
    "slovak_sme",
    "taiwan_bankruptcy",
]
TIED = {"dlbcl_outcome": 27, "lung_michigan": 1, "edge_duplicates": 1}


def path_of(reference, name):
    return next(
        path
        for pattern in (f"data/*/{name}.csv.gz", f"reference/*/inputs/{name}.csv")
        for path in reference.glob(pattern)
    )


def ranked_by_weka(path):
    return pd.read_csv(path, index_col="feature", dtype={"cut_points": str})


def assert_uncertainties_match(selected, ranked):
    report = selected.report.to_frame()
    np.testing.assert_allclose(report.score, ranked.su.reindex(report.feature).fillna(0), rtol=0, atol=1e-9)


def assert_cut_points_match(data, ranked):
    _, cuts = Discretiser(data).find_cuts(data.X.T.copy())
    expected = ranked.cut_points.reindex(data.columns.names).dropna().str.split().explode()
    np.testing.assert_allclose(cuts, expected.astype(float), rtol=1e-12)


@pytest.mark.parametrize("name", weka.TABLES)
def test_cut_points_uncertainties_and_selections_are_wekas(name):
    frame, ranked = weka.table(name), ranked_by_weka(weka.ANSWERS / f"{name}.ranked.csv")
    selected = fsclf.select("fcbf", frame)
    assert_cut_points_match(dataset(frame), ranked)
    assert_uncertainties_match(selected, ranked)
    assert set(selected.features) == set(pd.read_csv(weka.ANSWERS / f"{name}.selected.csv").feature)


@pytest.mark.parametrize("name", [*GENES, *CREDIT, *TIED])
def test_selections_on_gene_and_credit_tables_are_wekas(reference, name):
    as_weka = {"use": "copy*"} if name == "edge_duplicates" else {}  # each of them gives the label away
    selected = fsclf.select("fcbf", path_of(reference, name), **as_weka)
    assert_uncertainties_match(selected, ranked_by_weka(reference / f"reference/fcbf/all_features/{name}.csv.gz"))
    if name in TIED:
        assert len(selected.features) == TIED[name]
    else:
        assert set(selected.features) == set(pd.read_csv(reference / f"reference/fcbf/{name}.csv").feature)


@pytest.mark.parametrize("name", ["polish_5year", "leukemia"])
def test_cut_points_on_gene_and_credit_tables_are_wekas(reference, name):
    ranked = ranked_by_weka(reference / f"reference/fcbf/all_features/{name}.csv.gz")
    assert_cut_points_match(dataset(path_of(reference, name)), ranked)


def test_planted_signals_are_found_among_distinct_values():
    assert fsclf.select("fcbf", planted(400, 200, strength=1.2)).features[:2] == ("x0", "x1")


@pytest.mark.parametrize("seed", range(3))
def test_the_order_of_rows_columns_and_labels_never_matters(samples, seed):
    frame = pd.read_csv(samples / "tumours_train.csv")
    shuffled = frame.sample(frac=1, random_state=seed).sample(frac=1, axis=1, random_state=seed)
    shuffled["class"] = shuffled["class"].str[::-1]
    assert set(fsclf.select("fcbf", shuffled).features) == set(fsclf.select("fcbf", frame).features)


def test_the_report_names_what_displaced_a_feature():
    frame = planted().assign(twin=lambda frame: frame.x0 * 2)
    report = fsclf.select("fcbf:top=999", frame).report.to_frame().set_index("feature")
    kept, dropped = sorted(["x0", "twin"], key=lambda name: not report.selected[name])
    assert (report.displaced_by[dropped], report.reason[dropped]) == (kept, f"redundant with {kept}")
    assert len(fsclf.select("fcbf:top=1", frame).features) == 1


def test_without_information_selection_fails_and_folds_give_priors(caplog):
    frame = planted(40, 3, strength=0, seed=1)
    for run, recipe in ((fsclf.select, "fcbf"), (fsclf.train, "fcbf+nb")):
        with pytest.raises(fsclf.DataError, match="no feature tells anything"):
            run(recipe, frame)
    assert fsclf.crossval("fcbf:threshold=0.9+nb", frame).to_frame().p_c1.eq(0.5).all()
    assert "5 of 5 folds" in caplog.text


def test_keeping_fewer_than_were_asked_for_warns_and_names_anova(caplog):
    frame = planted(40, 30, strength=20)
    assert len(fsclf.select("fcbf:top=1", frame).features) == 1
    assert "anova" not in caplog.text
    assert len(fsclf.select("fcbf:top=20", frame).features) == 1
    assert "kept 1 of the 20" in caplog.text
    assert "anova:top=20" in caplog.text
