import io

import numpy as np
import pandas as pd
import pytest

import fsclf
from fsclf.tables.cohorts.counts import are_counts
from made_up import dataset

GENES = 300
LEVELS = np.random.default_rng(0).lognormal(4, 1.8, GENES)


def counts(rows=40, deeper=1.0, effect=1.0, seed=1):
    """Cases are `deeper` times as deep as controls, and their first five genes are `effect` times as high."""
    rng, is_case = np.random.default_rng(seed), np.arange(rows) % 2 == 1
    means = np.maximum(LEVELS, 200 * (np.arange(GENES) < 5)) * rng.gamma(20, 0.05, (rows, GENES))
    means[is_case, :5] *= effect
    depths = rng.uniform(0.7, 1.4, rows) * np.where(is_case, deeper, 1)
    frame = pd.DataFrame(rng.poisson(means * depths[:, None]), [f"S{at}" for at in range(rows)]).add_prefix("G")
    return frame.rename_axis("sample_id").assign(label=np.where(is_case, "case", "control"))


def piped(result):
    result.write(stream := io.BytesIO())
    return io.BytesIO(stream.getvalue())


def auc(predictions):
    from sklearn.metrics import roc_auc_score

    frame = predictions.to_frame()
    return roc_auc_score(frame.actual == "case", frame.p_case)


def test_depth_alone_scores_at_chance():
    tables = [counts(deeper=3, seed=seed) for seed in range(4)]
    assert np.mean([auc(fsclf.crossval("logistic", frame)) for frame in tables]) < 0.65
    assert auc(fsclf.crossval("logistic", tables[0], counts=False)) > 0.95


def test_a_deeper_class_is_left_no_less_noisy_than_the_other():
    data = dataset(counts(rows=200, deeper=4))
    spreads = [data.X[data.y == at].std(axis=0).mean() for at in (0, 1)]
    assert spreads[0] == pytest.approx(spreads[1], rel=0.03)


def test_depth_that_is_too_confounded_stops_the_run():
    with pytest.raises(fsclf.DataError, match=r"times as deep.*--counts"):
        dataset(counts(deeper=12))
    assert len(dataset(counts(deeper=12), counts=True).y) == 40


def test_values_are_log2_counts_per_million_and_a_covariate_is_not():
    frame = counts()
    data, genes = dataset(frame.assign(age=np.arange(40) % 7 + 50), covariate="age"), frame.drop(columns="label")
    np.testing.assert_allclose(data.X[:, 0], np.log2(1e6 * genes.G0 / genes.sum(axis=1)))
    assert data.X[0, data.columns.names.index("age")] == 50


@pytest.mark.parametrize("plain", [False, True])
def test_the_library_size_survives_select_and_one_patient_scores_as_in_the_cohort(plain):
    frame, new = counts(effect=3), counts(effect=3, seed=2)
    model = fsclf.train("logistic", piped(fsclf.select("anova:top=5", frame, plain=plain)))
    chances = model.predict_proba(new)
    assert ((chances[:, 1] > 0.5) == (new.label == "case")).all()
    htseq = new.iloc[3].drop("label").mul(10).to_csv(sep="\t", header=False) + "__no_feature\t9999999\n"
    np.testing.assert_allclose(model.predict_proba(io.BytesIO(htseq.encode())), chances[[3]], rtol=1e-5)


def test_the_sides_of_a_split_keep_their_index_and_library_sizes():
    frame = counts(effect=3)
    train, test = fsclf.split(frame)
    model, tested = fsclf.train("logistic", piped(train)), test.to_frame()
    np.testing.assert_allclose(
        model.predict_proba(piped(test)), model.predict_proba(frame.loc[tested.index]), rtol=1e-5
    )


def test_a_model_of_counts_refuses_what_it_cannot_normalise_and_tsp_takes_anything():
    frame, new = counts(effect=4), counts(effect=4, seed=2).drop(columns="label")
    model, pairs = fsclf.train("anova:top=5+logistic", frame), fsclf.train("tsp", frame)
    for intensities in (np.log2(new + 1), new * 1.1 + 20):
        with pytest.raises(fsclf.DataError, match=r"raw counts.*tsp"):
            model.predict_proba(intensities)
    with pytest.raises(fsclf.DataError, match="has 5 genes"):
        model.predict_proba(new[list(model.columns.names)])
    with pytest.raises(fsclf.UsageError, match="normalises counts"):
        model.to_sql("samples")
    assert auc(fsclf.predict(model, np.log2(new + 1).assign(label=frame.label), batch="all")) > 0.95
    for other in (np.log2(new + 1), new[list(pairs.columns.names)][:1]):
        np.testing.assert_array_equal(pairs.predict_proba(other), pairs.predict_proba(new)[: len(other)])


def test_a_model_of_logarithms_refuses_counts_unless_they_are_a_batch():
    frame = counts(effect=4)
    model = fsclf.train("anova:top=5+logistic", np.log2(frame.drop(columns="label") + 1).assign(label=frame.label))
    with pytest.raises(fsclf.DataError, match="other units"):
        model.predict_proba(frame)
    assert auc(fsclf.predict(model, counts(effect=4, seed=2), batch="all")) > 0.95


RAW = counts().drop(columns="label").to_numpy(float)
NOISE = np.random.default_rng(0).uniform(0.9, 1.1, RAW.shape)
OTHERS = {
    "genotypes": RAW % 3,
    "pixels": np.minimum(RAW, 255),
    "logarithms": np.log2(RAW + 1),
    "floored intensities": np.maximum(RAW, 20),
    "differences": RAW - 30,
    "FPKM": RAW * NOISE / 50,
    "TPM": 1e6 * RAW / RAW.sum(axis=1, keepdims=True),
}


@pytest.mark.parametrize("values", OTHERS.values(), ids=OTHERS)
def test_other_measurements_are_not_taken_for_counts(values):
    assert not are_counts(values, ["G1"])


def test_estimated_counts_are_counts():
    assert are_counts(RAW * NOISE, ["ENSG00000141510"])
    assert not are_counts(OTHERS["TPM"], ["ENSG00000141510"])


def test_no_score_depends_on_the_order_of_namesakes(tmp_path):
    frame = counts(effect=3).iloc[:, [0, 20, 21, -1]]
    frame.label.to_csv(labels := tmp_path / "labels.csv")
    genes = frame.drop(columns="label").T.set_axis(pd.Index(["1-Mar", "1-Mar", "TP53"], name="gene"))
    model = fsclf.train("logistic", genes, labels=labels)
    np.testing.assert_array_equal(model.predict_proba(genes), model.predict_proba(genes[::-1]))


def test_a_failed_library_is_neither_learned_from_nor_scored():
    sound, failed = counts(effect=3), counts(effect=3)
    failed.iloc[4, :GENES] //= 200
    with pytest.raises(fsclf.DataError, match="row 5: the library has failed"):
        dataset(failed)
    assert len(dataset(failed.assign(label=failed.label.drop("S4"))).y) == len(failed) - 1
    assert len(dataset(failed, counts=True).y) == len(failed)

    model = fsclf.train("anova+logistic", sound)
    for options in ({}, {"batch": "all"}):
        with pytest.raises(fsclf.DataError, match=r"row 5: .* reads are too few"):
            fsclf.predict(model, failed, **options).to_frame()
    assert len(fsclf.predict(model, failed, counts=True).to_frame()) == len(failed)
