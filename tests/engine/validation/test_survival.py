import numpy as np
import pytest
from scipy import stats

import fsclf
from made_up import planted
from made_up_predictions import followed, only_test, result, width


def censored(rows):
    return stats.CensoredData.right_censored(rows.months, rows.event == 0)


def test_the_concordance_is_that_of_lifelines():
    assert result(followed())["concordance"] == pytest.approx(0.6581767571329158)  # concordance_index, in 0.30.3


@pytest.mark.parametrize("seed", range(3))
def test_the_concordance_counts_the_pairs_within_each_batch(seed):
    frame = followed(60, seed).assign(site=np.arange(60) % 3)
    time, event, risk, site = frame[["months", "event", "p_1", "site"]].to_numpy().T
    comes_first = (time[:, None] < time) | ((time[:, None] == time) & (event == 0))
    pairs = comes_first & (event[:, None] == 1) & (site[:, None] == site)
    expected = (np.sign(risk[:, None] - risk)[pairs].mean() + 1) / 2
    assert result(frame, batch="site")["concordance"] == pytest.approx(expected)


@pytest.mark.parametrize("seed", range(3))
def test_the_curves_and_the_log_rank_test_are_scipys(seed):
    frame = followed(seed=seed)
    evaluation, samples = fsclf.evaluate(frame), [censored(rows) for _, rows in frame.groupby("predicted")]
    for curve, sample in zip(evaluation.results[0]["survival"].values(), samples, strict=True):
        expected = stats.ecdf(sample).sf.evaluate([12, *curve["times"]])
        assert [curve["at_horizon"], *curve["survival"]] == pytest.approx(expected)
    test, expected = only_test(evaluation, "log_rank"), stats.logrank(*samples)
    assert (test["statistic"], test["p"]) == pytest.approx((expected.statistic**2, expected.pvalue))


def test_the_interval_of_the_concordance_is_as_wide_as_the_jackknifes():
    frame = followed(80)
    left_out = [result(frame.drop(row))["concordance"] for row in frame.index]
    assert width(frame, "concordance") == pytest.approx(2 * 1.96 * np.sqrt(79 * np.var(left_out)), rel=0.1)


def test_copies_of_a_patient_add_no_evidence():
    frame = followed().assign(patient=range(150))
    once, thrice = (fsclf.evaluate(frame.loc[frame.index.repeat(n)], group_by="patient") for n in (1, 3))
    logs = [np.log(only_test(each, "log_rank")["p"]) for each in (once, thrice)]
    assert logs[1] == pytest.approx(logs[0], rel=0.2)
    assert thrice.results[0]["intervals"]["concordance"] == pytest.approx(
        once.results[0]["intervals"]["concordance"], 0.01
    )


def test_a_follow_up_travels_from_training_to_the_page_with_its_weights():
    rng, frame = np.random.default_rng(0), planted(200)
    event_time, lost_time = rng.exponential(20 * np.exp(-frame.x0 / 2)), rng.uniform(1, 40, 200)
    frame = frame.assign(months=np.minimum(event_time, lost_time), label=1 * (event_time < lost_time))
    frame["w"] = np.arange(200) % 3 + 1
    model = fsclf.train("logistic", frame, follow_up="months", within=12, weight="w")
    evaluation = fsclf.evaluate(fsclf.predict(model, frame), model=model)
    repeated = result(fsclf.predict(model, frame.loc[frame.index.repeat(frame.w)].assign(w=1)))
    weighted = evaluation.results[0]
    assert sum(curve["n"] for curve in weighted["survival"].values()) == 200
    assert weighted["concordance"] == pytest.approx(repeated["concordance"])
    assert weighted["survival"]["1"]["survival"] == pytest.approx(repeated["survival"]["1"]["survival"])
    assert 'alt="Kaplan-Meier"' in evaluation.to_html()
