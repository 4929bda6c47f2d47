import numpy as np
import pandas as pd
import pytest

import fsclf
from fsclf.steps.selection.stable import CUTOFF, SAFETY_FACTOR, integrate
from made_up import planted


def test_it_keeps_the_causes_and_not_their_correlates():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(200, 300))
    X[:, 3:33] += 0.6 * np.tile(X[:, :3], 10)
    label = np.where(rng.logistic(size=200) < X[:, :3] @ [2, -2, 2], "case", "control")
    frame = pd.DataFrame(X).add_prefix("x").assign(label=label)
    report = fsclf.select("stable:splits=20", frame).report.to_frame().query("selected")
    assert report.feature.tolist() == ["x0", "x1", "x2"]
    assert report.direction.tolist() == ["up", "down", "up"]
    assert report.q_value.max() <= 0.1
    assert len(fsclf.select("anova:fdr=0.1", frame).features) > 20


@pytest.mark.parametrize("features", [5, 300])
def test_noise_gives_an_empty_list_unless_top_is_set(features):
    noise = planted(60, features, strength=0)
    assert fsclf.select("stable:splits=20", noise).features == ()
    assert len(fsclf.select("stable:splits=10:top=2", noise).features) == 2


def test_copies_of_a_patient_stay_in_one_half():
    noise = planted(24, 300, strength=0).assign(patient=[f"p{at}" for at in range(24)])
    copies = pd.concat([noise] * 5, ignore_index=True)
    copies.iloc[:, :300] += np.random.default_rng(1).normal(0, 0.1, (120, 300))
    assert fsclf.select("stable:splits=20", copies, group_by="patient").features == ()
    assert len(fsclf.select("stable:splits=20", copies.drop(columns="patient"), group_by="none").features) > 0


def test_the_bound_is_the_papers_as_far_as_the_cutoff():
    frequencies = np.zeros((3, 100))
    frequencies[:2, :3] = 1, 0.75, 0.25
    frequencies[2] = 0.9
    bound = SAFETY_FACTOR * (2**2 / (50 * 100) + 49 / 50 * 2**4 / 100**3)
    stability, expected_false = integrate(frequencies, 50)
    assert bound < CUTOFF
    np.testing.assert_allclose(stability[:3], [1, 0.25, 0])
    np.testing.assert_allclose(expected_false[:3], [bound, 4 * bound, 100])
