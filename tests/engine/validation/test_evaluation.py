import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from sklearn import metrics as sk

import fsclf
from fsclf.reports.page import render
from fsclf.validation import scoring, significance
from fsclf.validation.requirements import check
from fsclf.validation.stability import stability_index
from made_up import planted, table


def predictions(rows=80, classes=2, seed=0, signal=1.0):
    rng = np.random.default_rng(seed)
    actual = np.arange(rows) % classes
    odds = np.exp(rng.normal(size=(rows, classes)).round() + signal * np.eye(classes)[actual])  # with ties
    chances = pd.DataFrame(odds / odds.sum(axis=1, keepdims=True)).add_prefix("p_")
    return pd.DataFrame({"actual": actual, "predicted": odds.argmax(axis=1)}).join(chances)


def result(frame, **options):
    return fsclf.evaluate(frame, **options).results[0]


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("classes", [2, 4])
def test_metrics_are_scikit_learns(seed, classes):
    frame = predictions(83, classes, seed)
    y, called, P = frame.actual, frame.predicted, frame.filter(like="p_").to_numpy()
    average, scores = ("binary", P[:, 1]) if classes == 2 else ("macro", P)
    expected = {
        "n": 83,
        "accuracy": sk.accuracy_score(y, called),
        "balanced_accuracy": sk.balanced_accuracy_score(y, called),
        "precision": sk.precision_score(y, called, average=average),
        "recall": sk.recall_score(y, called, average=average),
        "f1": sk.f1_score(y, called, average=average),
        "mcc": sk.matthews_corrcoef(y, called),
        "roc_auc": sk.roc_auc_score(y, scores, multi_class="ovr"),
        "pr_auc": sk.average_precision_score(y, scores),
        "brier": sk.brier_score_loss(y, scores),
        "log_loss": sk.log_loss(y, P),
    }
    if classes == 2:
        expected |= {
            "specificity": sk.recall_score(y, called, pos_label=0),
            "gini": 2 * expected["roc_auc"] - 1,
            "ks": stats.ks_2samp(scores[y == 0], scores[y == 1]).statistic,
            "mae": sk.mean_absolute_error(y, called),
            "mse": sk.mean_squared_error(y, called),
        }
    found = result(frame)
    assert {name: found[name] for name in expected} == pytest.approx(expected)
    assert [list(row.values()) for row in found["confusion"].values()] == sk.confusion_matrix(y, called).tolist()


def test_ranking_metrics_are_averaged_over_folds_unless_one_lacks_a_class():
    frame = predictions().assign(fold=np.arange(80) // 20)
    by_fold = np.mean([sk.roc_auc_score(rows.actual, rows.p_1) for _, rows in frame.groupby("fold")])
    assert result(frame)["roc_auc"] == pytest.approx(by_fold)
    frame.loc[0, "fold"] = 9
    assert result(frame)["roc_auc"] == pytest.approx(sk.roc_auc_score(frame.actual, frame.p_1))


def test_a_year_without_defaults_has_no_auc_and_says_why():
    frame = predictions().assign(year=lambda frame: np.where((frame.index < 20) & (frame.actual == 0), 2019, 2018))
    earlier, later = fsclf.evaluate(frame, by="year").results
    assert (earlier["dataset"], later["roc_auc"], later["intervals"]["roc_auc"]) == ("year 2018", None, None)
    assert "every row is 0" in later["notes"][0]


def width(frame, metric="roc_auc", **options):
    return np.ptp(result(frame, **options)["intervals"][metric])


def test_intervals_are_as_wide_as_theory_says_and_copies_do_not_narrow_them(monkeypatch):
    frame = predictions(400).assign(row=range(400))
    accuracy = (frame.actual == frame.predicted).mean()
    assert width(frame, "accuracy") == pytest.approx(2 * 1.96 * np.sqrt(accuracy * (1 - accuracy) / 400), rel=0.1)
    repeated = pd.concat(frame.assign(repeat=number) for number in range(5))
    assert result(repeated)["n"] == 400
    assert width(repeated) == pytest.approx(width(frame), rel=0.15)
    grouped = repeated.drop(columns="repeat").rename(columns={"row": "patient"})
    assert width(grouped, group_by="patient") == pytest.approx(width(frame), rel=0.15)
    full = width(predictions(4000))
    monkeypatch.setattr(scoring, "BOOTSTRAP_UNITS", 800)
    assert width(predictions(4000)) == pytest.approx(full, rel=0.2)


def test_no_errors_in_a_few_rows_is_not_certainty():
    low, high = result(predictions(30, signal=20))["intervals"]["accuracy"]
    assert 0.8 < low < 0.95 < high == 1


def test_delong_equals_the_papers_formula_written_out():
    positive, a, b = (
        predictions().actual.to_numpy(bool),
        predictions().p_1.to_numpy(),
        predictions(seed=1).p_1.to_numpy(),
    )
    wins = np.array([np.sign(scores[positive, None] - scores[~positive]) / 2 + 0.5 for scores in (a, b)])
    covariance = np.cov(wins.mean(axis=2)) / 40 + np.cov(wins.mean(axis=1)) / 40
    z = (wins[0].mean() - wins[1].mean()) / np.sqrt(np.array([1, -1]) @ covariance @ [1, -1])
    assert significance.delong(positive, a, b, np.arange(80)) == pytest.approx((z, 2 * stats.norm.sf(abs(z))))
    copies = significance.delong(*(np.tile(part, 3) for part in (positive, a, b, np.arange(80))))
    assert copies.statistic == pytest.approx(z, rel=0.02)


@given(st.integers(0, 30), st.integers(1, 30))
def test_mcnemar_is_the_exact_binomial_test(wins, losses):
    first = np.repeat([True, False, True], [wins, losses, 5])
    second = np.repeat([False, True, True], [wins, losses, 5])
    assert significance.mcnemar(first, second, np.arange(len(first))).p == pytest.approx(
        stats.binomtest(wins, wins + losses).pvalue
    )


@pytest.mark.parametrize("seed", range(5))
def test_anova_and_friedman_are_scipys(seed):
    scores = np.random.default_rng(seed).random((6, 4)).round(1)
    test, ranks = significance.friedman(scores)
    assert test == pytest.approx(tuple(stats.friedmanchisquare(*scores.T)))
    assert ranks == pytest.approx(stats.rankdata(-scores, axis=1).mean(axis=0))
    assert significance.anova(scores) == pytest.approx(tuple(stats.f_oneway(*scores.T)))


def test_holm_on_a_worked_example():
    assert significance.holm(np.array([0.01, 0.04, 0.03, 0.005])) == pytest.approx([0.03, 0.06, 0.06, 0.02])


def contest(seed):
    signals = {"weak": 0.2, "<b>strong": 3}
    return pd.concat(predictions(seed=seed, signal=s).assign(recipe=name, row=range(80)) for name, s in signals.items())


def test_contenders_are_ranked_and_tested():
    evaluation = fsclf.evaluate(*map(contest, range(3)), metric="brier")
    assert [found["recipe"] for found in evaluation.results] == ["<b>strong", "weak"] * 3
    assert [test["test"] for test in evaluation.tests] == ["delong", "mcnemar"] * 3 + ["anova", "friedman"]
    assert evaluation.tests[0]["p"] < 0.001
    assert evaluation.tests[-1]["mean_ranks"] == {"<b>strong": 1, "weak": 2}


def test_the_report_is_self_contained_and_keeps_names_as_text():
    page = render(fsclf.evaluate(contest(0)))
    assert page.count('src="data:image/svg+xml') == page.count("src=") == 4
    assert "&lt;b&gt;strong" in page
    assert "<b>" not in page


def test_requirements_know_which_way_is_better():
    results = [{"roc_auc": 0.8, "brier": 0.2, "mcc": None}]
    check(results, ["roc_auc=0.8", "brier=0.25"])
    for limit in ("roc_auc=0.81", "brier=0.1", "mcc=0"):
        with pytest.raises(fsclf.CheckFailed):
            check(results, [limit])


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("predicted,p_a,p_b\na,0.5,0.5\n", "no label"),
        ("actual,predicted,p_a,p_b\nc,a,0.5,0.5\n", "line 2, column 'actual': 'c' is none"),
        ("actual,predicted,p_a,p_b\na,a,0.5,50\n", "column 'p_b'"),
    ],
)
def test_broken_predictions_are_refused(text, message):
    with pytest.raises(fsclf.DataError, match=message):
        fsclf.evaluate(table(text))


def test_labels_alone_can_be_judged():
    found = result(predictions()[["actual", "predicted"]])
    assert (found["accuracy"], found["roc_auc"]) == (result(predictions())["accuracy"], None)


def test_the_stability_index_is_one_for_equal_selections_and_zero_for_random_ones():
    assert stability_index(np.tile([True, False, False], (5, 1))) == 1
    assert abs(stability_index(np.random.default_rng(0).random((20, 500)) < 0.1)) < 0.02
    report = fsclf.crossval("fcbf+nb", planted(200)).stability.to_frame()
    assert report[["feature", "chosen"]][:2].to_numpy().tolist() == [["x0", 5], ["x1", 5]]
