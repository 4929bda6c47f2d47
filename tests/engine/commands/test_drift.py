import numpy as np
import pytest

import fsclf
from fsclf.validation.drift import stability
from made_up import planted, risks


def test_psi_is_the_textbook_sum():
    old, new = np.array([0.1, 0.2, 0.7]), np.array([0.3, 0.3, 0.4])
    assert stability(1e7 * old[None], 1e7 * new[None])[0, 0] == pytest.approx(
        ((new - old) * np.log(new / old)).sum(), rel=1e-4
    )


@pytest.mark.parametrize("recipe", ["logistic", "rf", "knn", "xgboost", "svm", "c45"])
def test_a_planted_shift_trips_and_a_fresh_sample_does_not(recipe):
    model, fresh = fsclf.train(recipe, risks(1500, rate=-1)), risks(2000, seed=1, rate=-1)
    assert fsclf.drift(model, fresh).to_frame().psi.max() < 0.1
    with pytest.raises(fsclf.CheckFailed, match=r"\(score\).*debt"):
        fsclf.drift(model, fresh.assign(debt=fresh.debt + 1)).check(0.25)


def test_small_batches_raise_no_alarm_though_their_psi_is_high():
    model = fsclf.train("logistic", risks(1500))
    reports = [fsclf.drift(model, risks(50, seed=seed)).to_frame() for seed in range(1, 60)]
    assert np.mean([report.psi.max() > 0.1 for report in reports]) > 0.9
    assert sum(report.beyond_chance.any() for report in reports) <= 1


def test_missing_values_and_new_categories_are_counted():
    new = risks(200, seed=1)
    new.loc[:49, "cash"], new.loc[:19, "region"] = np.nan, "west"
    report = fsclf.drift(fsclf.train("nb", risks(500)), new).to_frame().set_index("feature")
    assert (report.missing["cash"], report.new_categories["region"], report.missing["region"]) == (0.25, 0.1, 0)
    assert report.beyond_chance[["cash", "region"]].all()


def test_a_flag_that_flips_is_seen():
    frame = risks(500).assign(paid=np.arange(500) > 20)
    with pytest.raises(fsclf.CheckFailed, match="paid"):
        fsclf.drift(fsclf.train("nb", frame.astype({"paid": int})), frame.assign(paid=0)).check(0.25)


@pytest.mark.parametrize("recipe", ["logistic", "fcbf+svm", "kda+knn", "xgboost:trees=50", "svm"])
def test_scores_that_training_rows_flatter_raise_no_alarm(recipe):
    model = fsclf.train(recipe, planted(80, 300, strength=1))
    assert not fsclf.drift(model, planted(200, 300, strength=1, seed=1)).to_frame().beyond_chance.any()


def test_an_untested_score_is_not_called_within_chance():
    report = fsclf.drift(fsclf.train("svm:calibrate=false", planted(60, 40)), planted(60, 40, seed=1)).to_frame()
    assert np.isnan(report.p[0])
    assert report.beyond_chance[0] is None


def test_each_move_has_its_direction():
    new = risks(1000, seed=1)
    new = new.assign(debt=new.debt + 1, age=new.age - 1, size=new["size"] * 3, cash=new.cash.mask(new.index < 300))
    new.loc[:400, "region"] = "east"
    report = fsclf.drift(fsclf.train("logistic", risks(1000)), new).to_frame().set_index("feature")
    moves = {"debt": "up", "age": "down", "size": "wider", "cash": "more missing", "region": "more east"}
    assert report.direction.to_dict() == moves | {"(score)": "up"}


def test_a_code_beyond_the_training_range_is_counted_and_trips():
    new = risks(1000, seed=1)
    new["age"] = new.age.clip(-2.5, 2.5).mask(new.index < 80, 9999)
    found = fsclf.drift(fsclf.train("nb", risks(2000)), new)
    assert found.to_frame().set_index("feature").beyond_range["age"] == 80
    with pytest.raises(fsclf.CheckFailed, match="age"):
        found.check(0.25)


def test_a_table_whose_classes_take_turns_does_not_drift_from_itself():
    frame = planted(10_000, 3).sort_values("label")
    frame = frame.iloc[np.arange(10_000).reshape(2, -1).T.ravel()]
    assert fsclf.drift(fsclf.train("nb", frame), frame).to_frame().psi.max() < 0.02


def test_unreadable_rows_are_left_out_so_that_a_nightly_job_reaches_predict(tmp_path, caplog):
    model, new = fsclf.train("nb", risks(500)), risks(200, seed=1).astype({"debt": object})
    new.loc[3, "debt"] = "lots"
    (tmp_path / "new.csv").write_text(new.to_csv(index=False) + "1,2\n")
    assert fsclf.drift(model, tmp_path / "new.csv").rows == 199
    assert "2 of 201 rows cannot be read and are not measured; line 5" in caplog.text
    with pytest.raises(fsclf.DataError, match="no row can be read"):
        fsclf.drift(model, new.assign(debt="lots"))


@pytest.mark.parametrize("correction", ["weight", "base_rate"])
def test_the_population_has_not_drifted_from_a_sample_that_stands_for_it(correction):
    def sampled(table):
        is_bad = table.label == "bad"
        return table.assign(w=np.where(is_bad, 1, 10))[is_bad | (table.index % 10 == 0)]

    population, later = risks(20_000, rate=-3), risks(6000, seed=1, rate=-3)
    options = {"weight": {"weight": "w"}, "base_rate": {"base_rate": (population.label == "bad").mean(), "drop": "w"}}
    model = fsclf.train("logistic", sampled(population), positive="bad", **options[correction])
    assert not fsclf.drift(model, later).to_frame().beyond_chance.any()
    assert fsclf.drift(model, sampled(later)).to_frame().beyond_chance.any() == (correction == "base_rate")
