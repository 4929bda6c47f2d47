from dataclasses import replace

import numpy as np
import pytest
from scipy import stats
from sklearn import metrics as sk

import fsclf
from fsclf.learning.metrics import roc_auc
from fsclf.validation.metrics.scoring import METRICS, estimates, point_scores
from made_up_predictions import predictions, result, scored


@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("classes", [2, 4])
def test_metrics_are_scikit_learns(seed, classes, weighted):
    frame = predictions(83, classes, seed).assign(w=np.random.default_rng(seed).gamma(2, size=83) if weighted else 1)
    y, called, P = frame.actual, frame.predicted, frame.filter(like="p_").to_numpy()
    average, scores = ("binary", P[:, 1]) if classes == 2 else ("macro", P)
    weights = {"sample_weight": frame.w}
    expected = {
        "n": 83,
        "accuracy": sk.accuracy_score(y, called, **weights),
        "balanced_accuracy": sk.balanced_accuracy_score(y, called, **weights),
        "precision": sk.precision_score(y, called, average=average, **weights),
        "recall": sk.recall_score(y, called, average=average, **weights),
        "f1": sk.f1_score(y, called, average=average, **weights),
        "mcc": sk.matthews_corrcoef(y, called, **weights),
        "roc_auc": sk.roc_auc_score(y, scores, multi_class="ovr", **weights),
        "pr_auc": sk.average_precision_score(y, scores, **weights),
        "brier": np.average(np.square(P - np.eye(classes)[y]).sum(axis=1), weights=frame.w) / (1 + (classes == 2)),
        "log_loss": sk.log_loss(y, P, **weights),
    }
    if classes == 2:
        fallout, recall, _ = sk.roc_curve(y, scores, **weights)
        expected |= {
            "specificity": sk.recall_score(y, called, pos_label=0, **weights),
            "gini": 2 * expected["roc_auc"] - 1,
            "ks": np.abs(recall - fallout).max(),
            "mae": sk.mean_absolute_error(y, called, **weights),
            "mse": sk.mean_squared_error(y, called, **weights),
        }
    found = result(frame, weight="w")
    assert {name: found[name] for name in expected} == pytest.approx(expected)
    confusion = [list(row.values()) for row in found["confusion"].values()]
    assert confusion == pytest.approx(sk.confusion_matrix(y, called, **weights))
    assert roc_auc(y.to_numpy(), P, frame.w.to_numpy()) == pytest.approx(expected["roc_auc"])


def test_ks_is_scipys():
    frame = predictions(90)
    assert result(frame)["ks"] == pytest.approx(stats.ks_2samp(frame.p_1[::2], frame.p_1[1::2]).statistic)


@pytest.mark.parametrize("classes", [2, 3])
def test_influence_is_the_weight_times_the_derivative_by_it(classes):
    rng = np.random.default_rng(0)
    run = fsclf.evaluate(predictions(40, classes).assign(w=rng.gamma(3, size=40)), weight="w").entries[0].run
    nudge = 1e-7 * rng.normal(size=40)
    nudged = point_scores(replace(run, weights=run.weights * (1 + nudge)))
    changes = {name: (nudged[name] - each.value, each.influence @ nudge) for name, each in estimates(run)}
    assert changes.keys() == set(METRICS)
    for name, (real, expected) in changes.items():
        assert real == pytest.approx(expected, rel=1e-4), name


def test_whole_weights_give_the_figures_of_repeated_rows():
    frame = predictions(60).assign(w=np.random.default_rng(0).integers(0, 4, 60))
    weighted, repeated = result(frame, weight="w"), result(frame.loc[frame.index.repeat(frame.w)])
    names = [*METRICS, "observed_rate", "mean_probability"]
    assert [weighted[name] for name in names] == pytest.approx([repeated[name] for name in names])
    assert weighted["confusion"] == repeated["confusion"]
    assert weighted["left_out"] == (frame.w == 0).sum()


def test_ranking_metrics_are_averaged_over_folds_unless_one_lacks_a_class():
    frame = predictions().assign(fold=np.arange(80) // 20)
    by_fold = np.mean([sk.roc_auc_score(rows.actual, rows.p_1) for _, rows in frame.groupby("fold")])
    assert result(frame)["roc_auc"] == pytest.approx(by_fold)
    frame.loc[0, "fold"] = 9
    assert result(frame)["roc_auc"] == pytest.approx(sk.roc_auc_score(frame.actual, frame.p_1))


def test_a_score_that_only_knows_the_batch_ranks_nothing_within_batches():
    site = np.repeat([0, 1], 100)
    frame = scored(np.arange(200) % 10 < 2 + 6 * site, 0.2 + 0.6 * site, site=site)
    assert result(frame)["roc_auc"] == pytest.approx(0.8)
    assert result(frame, batch="site")["roc_auc"] == pytest.approx(0.5)
    confounded = result(frame.assign(actual=site), batch="site")
    assert confounded["roc_auc"] is None
    assert "each batch holds one class" in confounded["notes"][0]


def test_a_year_without_defaults_has_no_auc_and_says_why():
    frame = predictions().assign(year=lambda frame: np.where((frame.index < 20) & (frame.actual == 0), 2019, 2018))
    earlier, later = fsclf.evaluate(frame, by="year").results
    assert (earlier["dataset"], later["roc_auc"], later["intervals"]["roc_auc"]) == ("year 2018", None, None)
    assert "every row is 0" in later["notes"][0]


def test_labels_alone_can_be_judged():
    found = result(predictions()[["actual", "predicted"]])
    assert (found["accuracy"], found["roc_auc"]) == (result(predictions())["accuracy"], None)
