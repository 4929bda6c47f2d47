import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import special, stats

import fsclf
from fsclf.validation.inference import across, paired
from made_up_predictions import contest, only_test, predictions, scored


def test_delong_equals_the_papers_formula_written_out():
    a, b = predictions(signal=2), predictions(seed=1)
    positive = a.actual.to_numpy(bool)
    scores = [frame.p_1.to_numpy() for frame in (a, b)]
    wins = np.array([np.sign(each[positive, None] - each[~positive]) / 2 + 0.5 for each in scores])
    covariance = np.cov(wins.mean(axis=2)) / 40 + np.cov(wins.mean(axis=1)) / 40
    difference, error = wins[0].mean() - wins[1].mean(), np.sqrt(np.array([1, -1]) @ covariance @ [1, -1])
    evaluation = fsclf.evaluate(contest(a=a, b=b), metric="roc_auc")
    for test in (only_test(evaluation, "delong"), only_test(evaluation, "paired")):
        assert (test["statistic"], test["p"]) == pytest.approx(
            (difference / error, 2 * stats.norm.sf(difference / error))
        )
    assert test["interval"] == pytest.approx(stats.norm.interval(0.95, difference, error))


def test_mcnemar_is_the_exact_binomial_test():
    a, b = predictions(signal=2), predictions(seed=1)
    wins = (a.predicted == a.actual).astype(int) - (b.predicted == b.actual)
    expected = stats.binomtest((wins > 0).sum(), (wins != 0).sum()).pvalue
    assert only_test(fsclf.evaluate(contest(a=a, b=b)), "mcnemar")["p"] == pytest.approx(expected)


def test_recipes_that_rank_alike_in_every_fold_do_not_differ_in_auc():
    a = predictions(600).assign(fold=np.arange(600) // 120)
    shifted = special.expit(special.logit(a.p_1.round(6)) + 2 * (a.fold - 2))
    a["p_1"] = a.p_1.round(6)
    evaluation = fsclf.evaluate(contest(a=a, b=scored(a.actual, shifted, fold=a.fold)), metric="roc_auc")
    assert [only_test(evaluation, kind)["p"] for kind in ("paired", "delong")] == [1, 1]


def test_the_test_is_of_the_metric_that_ranks_the_table():
    actual = np.arange(500) < 50
    careful = scored(actual, np.where((np.arange(500) >= 10) & (np.arange(500) < 90), 0.9, 0.1))
    both = contest(idle=scored(actual, np.full(500, 0.1)), careful=careful)
    test = only_test(fsclf.evaluate(both), "paired")
    assert (test["metric"], test["recipes"]) == ("balanced_accuracy", ["careful", "idle"])
    assert test["difference"] == pytest.approx((0.8 + 410 / 450) / 2 - 0.5)
    assert test["p"] < 1e-9
    assert 0.25 < test["interval"][0] < test["difference"] < test["interval"][1]
    assert only_test(fsclf.evaluate(both, metric="accuracy"), "paired")["p"] == 1


def test_a_lead_in_a_loss_is_negative():
    test = only_test(
        fsclf.evaluate(contest(weak=predictions(), strong=predictions(signal=3)), metric="brier"), "paired"
    )
    assert test["recipes"] == ["strong", "weak"]
    assert test["interval"][1] < 0


def test_few_positive_groups_raise_few_false_alarms():
    rng, alarms = np.random.default_rng(0), 0
    patient = np.repeat(np.arange(23), 10)
    actual = patient < 3
    for _ in range(60):
        a, b = (special.expit(actual + rng.normal(size=23)[patient] + rng.normal(size=230) / 2) for _ in "ab")
        both = contest(a=scored(actual, a, patient=patient), b=scored(actual, b, patient=patient))
        alarms += only_test(fsclf.evaluate(both, group_by="patient"), "delong")["p"] < 0.05
    assert alarms <= 4


def test_a_steady_lead_on_data_sets_of_any_difficulty_is_found():
    rng = np.random.default_rng(0)
    scores = np.linspace(0.55, 0.95, 8)[:, None] + [0.03, 0] + rng.normal(0, 0.005, (8, 2))
    t, p = stats.ttest_rel(*scores.T)
    assert across.blocked_anova(scores) == pytest.approx((t**2, p))
    assert p < 0.001
    assert across.blocked_anova(scores[:, :1] + [0.03, 0])[1] < 1e-9
    assert across.blocked_anova(scores[:, :1] + [0, 0]) == (0, 1)


@pytest.mark.parametrize("seed", range(5))
def test_friedman_is_scipys(seed):
    scores = np.random.default_rng(seed).random((6, 4)).round(1)
    assert across.friedman(scores) == pytest.approx(tuple(stats.friedmanchisquare(*scores.T)))
    assert across.ranks(scores) == pytest.approx(stats.rankdata(-scores, axis=1))


@given(st.integers(0, 12), st.integers(1, 12))
def test_friedman_of_two_contenders_is_the_sign_test(wins, losses):
    scores = np.repeat([[1.0, 0], [0, 1], [1, 1]], [wins, losses, 2], axis=0)
    assert across.friedman(scores)[1] == pytest.approx(stats.binomtest(wins, wins + losses).pvalue)


def test_friedman_of_a_tiny_table_has_the_p_of_the_published_tables():
    scores = np.array([[3.0, 2, 1], [3, 2, 1], [3, 1, 2], [3, 1, 2]])
    assert across.friedman(scores) == pytest.approx((6, 0.069), abs=0.0005)


def test_holm_on_a_worked_example():
    adjusted = paired.holm(np.array([0.01, 0.04, np.nan, 0.03, 0.005]))
    assert adjusted == pytest.approx([0.03, 0.06, np.nan, 0.06, 0.02], nan_ok=True)


def test_contenders_are_ranked_and_tested_on_each_data_set_and_across_them():
    sets = [contest(weak=predictions(seed=at, signal=0.2), strong=predictions(seed=at, signal=3)) for at in range(3)]
    evaluation = fsclf.evaluate(*sets, metric="brier")
    assert [found["recipe"] for found in evaluation.results] == ["strong", "weak"] * 3
    assert [test["test"] for test in evaluation.tests] == ["paired", "delong", "mcnemar"] * 3 + ["anova", "friedman"]
    assert evaluation.tests[-1]["mean_ranks"] == {"strong": 1, "weak": 2}


def test_two_files_for_the_same_rows_are_a_champion_and_a_challenger(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    old, new = (predictions(seed=at, signal=1 + at).assign(loan_id=np.arange(80)) for at in range(2))
    old.to_csv("old.csv", index=False)
    new.sample(frac=1, random_state=0).to_csv("new.csv", index=False)
    test = only_test(fsclf.evaluate("old.csv", "new.csv"), "paired")
    assert (test["dataset"], test["recipes"]) == ("old.csv and new.csv", ["new.csv", "old.csv"])
    assert test["p"] == pytest.approx(only_test(fsclf.evaluate(contest(old=old, new=new)), "paired")["p"])
    assert only_test(fsclf.evaluate(old.drop(columns="loan_id"), new), "paired")["p"] == pytest.approx(test["p"])


def test_files_for_other_rows_stay_data_sets():
    frame = predictions().assign(loan_id=np.arange(80))
    for other in (frame.assign(loan_id=frame.loan_id + 80), frame[:70], frame.assign(actual=1 - frame.actual)):
        evaluation = fsclf.evaluate(frame, other)
        assert ([found["dataset"] for found in evaluation.results], evaluation.tests) == (
            ["the data 1", "the data 2"],
            [],
        )


def test_recipes_that_scored_different_rows_are_not_paired(caplog):
    frame = pd.concat(
        [predictions().assign(recipe="a", row=range(80)), predictions(60).assign(recipe="b", row=range(60))]
    )
    assert fsclf.evaluate(frame).tests == []
    assert "not paired" in caplog.text
