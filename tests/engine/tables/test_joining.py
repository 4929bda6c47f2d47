import numpy as np
import pandas as pd
import pytest

import fsclf
from made_up import dataset

SAMPLES = [f"S{at}" for at in range(12)]
GENES = pd.DataFrame(np.random.default_rng(0).normal(8, 1, (5, 12)).round(2), list("ABCDE"), SAMPLES)
SHEET = pd.DataFrame({"state": ["ill", "well"] * 6, "age": range(40, 64, 2)}, SAMPLES)[::-1]


def assert_is_the_study(data):
    assert data.columns.names == tuple(GENES.index)
    np.testing.assert_array_equal(data.X, GENES.T)
    assert [data.classes[at] for at in data.y] == SHEET.state[SAMPLES].tolist()


@pytest.mark.parametrize("frame", [GENES, GENES.T, GENES.rename_axis("gene")])
@pytest.mark.parametrize("labels", [SHEET, SHEET.state, SHEET.reset_index(names="sample")])
def test_frames_are_joined_by_their_index_named_or_not(frame, labels):
    assert_is_the_study(dataset(frame, labels=labels, target="state"))


@pytest.mark.parametrize("save", [pd.DataFrame.to_parquet, pd.DataFrame.to_feather])
def test_the_index_that_pandas_stored_names_the_genes(tmp_path, save):
    save(GENES, path := tmp_path / "genes")
    assert_is_the_study(dataset(path, labels=SHEET.state))


def test_a_sample_is_never_taken_for_the_names_of_the_genes(tmp_path):
    SHEET.state.to_csv(path := tmp_path / "sheet.csv")
    for labels in (SHEET.state[SAMPLES], path):
        with pytest.raises(fsclf.DataError, match="starts with the sample 'S0'"):
            dataset(GENES.reset_index(drop=True), labels=labels)


def test_one_patient_is_scored_from_a_series_or_from_a_file_with_covariates_beside_it(tmp_path):
    model = fsclf.train("logistic", GENES, labels=SHEET, target="state", covariate="age")
    in_cohort = fsclf.predict(model, GENES, labels=SHEET).to_frame().p_well[3]
    GENES.S3.to_csv(path := tmp_path / "S3.htseq.tsv", sep="\t", header=False)
    for patient in (GENES.S3, path):
        alone = fsclf.predict(model, patient, labels=SHEET.loc[["S3"]]).to_frame()
        assert alone.p_well.tolist() == [in_cohort]
    with_only_an_age = fsclf.predict(model, path, labels=SHEET.age[["S3"]]).to_frame()
    assert with_only_an_age.p_well.tolist() == [in_cohort] and "actual" not in with_only_an_age


def test_genes_as_rows_are_found_in_another_letter_case():
    model = fsclf.train("logistic", GENES, labels=SHEET.state)
    np.testing.assert_array_equal(model.predict_proba(GENES.rename(str.lower)), model.predict_proba(GENES))


def test_a_dead_probe_of_a_gene_changes_no_score():
    model = fsclf.train("logistic", GENES, labels=SHEET.state)
    with_dead_probes = pd.concat([GENES[:2] * 0, GENES])
    np.testing.assert_array_equal(model.predict_proba(with_dead_probes), model.predict_proba(GENES))


@pytest.mark.parametrize("option", ["only", "labels"])
def test_a_list_in_place_of_a_path_is_refused(option):
    with pytest.raises(fsclf.UsageError, match=f"{option} takes the path"):
        fsclf.read(GENES, **{option: ["A"]})
