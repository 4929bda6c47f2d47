import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import fsclf
from fsclf.learning import folds
from fsclf.steps.classifiers.svm import Svm
from fsclf.tables.dataset import Columns, Dataset
from made_up import planted


@st.composite
def panels(draw):
    rng, rows = np.random.default_rng(draw(st.integers(0, 999))), draw(st.integers(40, 150))
    groups, periods = (rng.integers(draw(st.integers(low, 60)), size=rows) for low in (12, 3))
    y = groups % 2 if draw(st.booleans()) else np.arange(rows) % 2
    return Dataset(
        np.zeros((rows, 1)), y, Columns(("x",)), ("a", "b"), groups, periods if draw(st.booleans()) else None
    )


@given(panels(), st.integers(2, 6), st.integers(0, 1))
def test_no_group_and_no_later_period_is_on_the_wrong_side(data, count, gap):
    rng = np.random.default_rng(0)
    outer = folds.outer_folds(data, count, gap, rng)
    for train, test in [*outer, *folds.inner_folds(data, count, 0)]:
        assert set(data.groups[train]).isdisjoint(data.groups[test])
        assert data.periods is None or data.periods[train].max() < data.periods[test].min()
    tested = np.concatenate([test for _, test in outer])
    assert len(set(tested)) == len(tested)
    if data.periods is None:
        assert len(tested) == len(data.y)
        assert set.isdisjoint(*(set(data.groups[side]) for side in folds.holdout(data, 0.3, rng)))
    else:
        assert all(data.periods[train].max() + gap < data.periods[test].min() for train, test in outer)


def test_a_random_split_keeps_each_class_in_proportion(samples):
    train, test = (side.to_frame() for side in fsclf.split(samples / "credit.csv", test_size=0.2))
    assert test["class"].value_counts().to_dict() == {"good": 140, "bad": 60}
    assert len({*train.loan_id, *test.loan_id}) == 1000


@pytest.mark.parametrize(
    ("options", "constant", "continues"),
    [({}, False, True), ({"group_by": "company"}, False, False), ({}, True, False)],
)
def test_a_firm_continues_into_the_test_period_only_where_that_is_fair(samples, options, constant, continues):
    frame = pd.read_csv(samples / "firms.csv")
    if constant:
        frame["class"] = frame.groupby("company")["class"].transform("min")
    train, test = (side.to_frame() for side in fsclf.split(frame, time="year", test_from=2018, **options))
    assert (train.year.max(), test.year.min()) == (2017, 2018)
    assert set(train.company).isdisjoint(test.company) != continues


@pytest.mark.parametrize("recipe", ["stacking", "bo-svm:trials=2", "auto"])
@pytest.mark.parametrize("role", ["group_by", "time"])
def test_groups_and_time_reach_the_inner_folds(monkeypatch, recipe, role):
    frame, fits = planted(120).assign(key=np.arange(120) // 10), []
    fit = Svm._machine
    monkeypatch.setattr(Svm, "_machine", lambda self, data, *rest: fits.append(data) or fit(self, data, *rest))
    fsclf.train(recipe, frame, **{role: "key"})
    inner = [np.bincount(data.groups if role == "group_by" else data.periods) for data in fits if len(data.y) < 120]
    assert len(inner) > 2
    assert all(set(sizes) <= ({0, 10} if role == "group_by" else {10}) for sizes in inner)


def test_near_copies_of_patients_with_random_labels_score_at_chance():
    rng = np.random.default_rng(0)
    patients = planted(60, 20, strength=0).assign(patient_id=range(60))
    copies = patients.loc[patients.index.repeat(4)]
    copies.iloc[:, :20] += rng.normal(0, 0.01, (240, 20))

    def score(**options):
        return fsclf.evaluate(fsclf.crossval("svm", copies, **options)).results[0]["roc_auc"]

    assert score() < 0.68
    assert score(group_by="none") > 0.95


def test_a_horizon_gives_each_label_the_earlier_figures(samples):
    source = pd.read_csv(samples / "firms.csv").set_index(["company", "year"])
    paired = pd.concat(side.to_frame() for side in fsclf.split(samples / "firms.csv", time="year", horizon=3))
    years = paired.year.astype(int)
    assert len(paired) == 400 * 6
    assert paired["class"].tolist() == source.loc[list(zip(paired.company, years)), "class"].tolist()
    np.testing.assert_allclose(paired.total_assets, source.loc[list(zip(paired.company, years - 3)), "total_assets"])


def test_matching_draws_a_like_control_for_each_case():
    frame = pd.DataFrame(
        [
            ("mine", 10, "bad"),
            ("mine", 50, "ok"),
            ("mine", 12, "ok"),
            ("shop", 10, "ok"),
            ("shop", 90, "bad"),
            ("shop", 70, "ok"),
            ("farm", 5, "bad"),
            ("mine", 99, "ok"),
        ],
        columns=["industry", "size", "label"],
    )
    train, test = fsclf.split(frame, match="industry,size", test_size=0.5)
    assert sorted([*train.to_frame()["size"], *test.to_frame()["size"]]) == [10, 12, 70, 90]
    assert fsclf.read(train).roles.positive == ("bad",)


@pytest.mark.parametrize(("features", "index"), [(5, None), (300, None), (5, "sample")])
def test_the_sides_of_a_dataframe_are_its_own_rows(features, index):
    frame = planted(60, features).assign(count=np.arange(60), kind=pd.Categorical(["a", "b"] * 30)).iloc[::-1]
    frame = frame.rename_axis(index)
    sides = [side.to_frame() for side in fsclf.split(frame, plain=True)]
    pd.testing.assert_frame_equal(pd.concat(sides).loc[frame.index], frame)
