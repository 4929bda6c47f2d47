import runpy
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.stats import chi2_contingency

import fsclf
from made_up import planted

ANSWERS = Path(__file__).parents[3] / "fixtures/limma"
MAKER = runpy.run_path(str(ANSWERS / "make.py"))


def report(recipe, frame, **options):
    return fsclf.select(recipe, frame, **options).report.to_frame().set_index("feature")


@pytest.mark.parametrize("case", MAKER["CASES"])
def test_statistics_ranking_and_q_values_are_limmas(case):
    ours = report("anova:fdr=0.05", MAKER["expression"](**MAKER["CASES"][case]))
    limmas = pd.read_csv(ANSWERS / f"{case}.csv", index_col=0)
    np.testing.assert_allclose(ours[["score", "p_value", "q_value"]], limmas[["F", "P.Value", "adj.P.Val"]], rtol=1e-5)
    assert ours["rank"].tolist() == limmas["P.Value"].rank().tolist()
    assert ours.selected.tolist() == (limmas["adj.P.Val"] <= 0.05).tolist()
    if "logFC" in limmas:
        np.testing.assert_allclose(ours.log2_fold_change, limmas.logFC, rtol=1e-5)
        assert ours.direction.tolist() == np.where(limmas.logFC > 0, "up", "down").tolist()


def test_top_and_fdr_are_both_limits():
    frame = planted(60, 100)
    counts = [len(fsclf.select(f"anova{limits}", frame).features) for limits in ("", ":top=7", ":top=7:fdr=0.001")]
    assert counts == [20, 7, 2]


def test_values_that_are_not_logarithms_get_a_ratio_of_means():
    frame = planted(60, 5)
    frame.iloc[:, :5] = 2 ** (frame.iloc[:, :5] + 9)
    means = frame.groupby("label").x0.mean()
    assert report("anova", frame).log2_fold_change["x0"] == pytest.approx(np.log2(means["c1"] / means["c0"]))


def test_among_more_classes_the_direction_names_the_highest():
    assert report("anova", planted(classes=3)).direction["x0"] == "up in c2"


def test_a_category_gets_pearsons_test_and_special_codes_take_no_part():
    frame = planted()
    frame["colour"] = np.where(frame.x0 > 1, "red", np.where(frame.x2 > 0, "green", "blue"))
    coded = report("anova", frame.assign(x1=frame.x1.mask(frame.index < 9, -999)), special="x1=-999")
    blanked = report("anova", frame.assign(x1=frame.x1.mask(frame.index < 9)))
    assert coded.p_value["colour"] == pytest.approx(chi2_contingency(pd.crosstab(frame.colour, frame.label)).pvalue)
    assert coded.score["x1"] == pytest.approx(blanked.score["x1"])


def test_more_samples_of_the_same_patients_add_no_evidence():
    frame = planted(20, 30).assign(patient=[f"p{at}" for at in range(20)])
    once, thrice = (report("anova", pd.concat([frame] * copies), group_by="patient") for copies in (1, 3))
    np.testing.assert_allclose(thrice.q_value, once.q_value)


def test_the_scale_of_sampling_weights_adds_no_evidence():
    frame, weights = planted(40, 30), np.random.default_rng(0).uniform(1, 2, 40)
    small, large = (report("anova", frame.assign(w=weights * factor), weight="w") for factor in (1, 1000))
    np.testing.assert_allclose(small.q_value, large.q_value)


def test_an_empty_list_is_an_answer_to_select_but_stops_train(caplog):
    noise = planted(40, 50, strength=0)
    assert not report("anova:fdr=0.01", noise).selected.any()
    assert "no feature has a q-value of 0.01 or less" in caplog.text
    with pytest.raises(fsclf.DataError, match="raise fdr"):
        fsclf.train("anova:fdr=0.01+logistic", noise)
