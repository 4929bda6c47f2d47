import numpy as np
import pytest

import fsclf
from fsclf.steps.selection import networks
from fsclf.steps.selection.pcorr import partial_correlations
from made_up import dataset, planted


def test_a_partial_correlation_is_that_of_the_residuals():
    X = np.random.default_rng(0).normal(size=(200, 4)) @ np.triu(np.ones((4, 4)))
    others = np.column_stack([X[:, 2:], np.ones(200)])
    residuals = X[:, :2] - others @ np.linalg.lstsq(others, X[:, :2])[0]
    assert partial_correlations(np.corrcoef(X.T), 0)[0, 1] == pytest.approx(np.corrcoef(residuals.T)[0, 1])


def test_pcorr_drops_the_weaker_of_a_pair_and_says_why():
    frame = planted(400).assign(blurred=lambda frame: frame.x0 + 0.7 * planted(400, seed=9).x3)
    report = fsclf.select("pcorr", frame, scale="standard").report.to_frame().set_index("feature")
    by_class = frame.groupby("label").blurred
    assert report.score["blurred"] == pytest.approx(
        ((by_class.mean() - frame.blurred.mean()) ** 2).sum() / by_class.var().sum()
    )
    assert report.index[~report.selected].tolist() == ["blurred"]
    assert (report.paired_with["blurred"], report.pair_f["blurred"]) == ("x0", report.score["x0"])


def test_bp_keeps_the_signal_and_reports_the_gain_of_each_removal(tmp_path):
    (groups := tmp_path / "groups.csv").write_text("feature,group\n" + "".join(f"x{at},all\n" for at in range(12)))
    report = fsclf.select("bp", planted(300, 12, strength=1.2), feature_groups=groups).report.to_frame()
    assert report.selected[:2].all()
    assert not report.selected.all()
    assert ((report.score >= 0) == report.selected).all()


@pytest.mark.parametrize("classes", [2, 3])
def test_the_networks_gradients_are_the_derivatives_of_their_loss(classes):
    rng = np.random.default_rng(0)
    rows = networks.Rows.of(dataset(planted(30, 3, classes, strength=0)))
    shapes = (2, 4, 4), (2, len(rows.targets), 4), (2, len(rows.targets), 1)
    layers = networks.Layers(*(rng.normal(size=shape) for shape in shapes))

    def loss():
        scores = networks.forward(layers, rows.inputs)[1]
        return ((np.logaddexp(0, scores) - rows.targets * scores) @ rows.weights).sum()

    for layer, gradient in zip(layers, networks.gradients(layers, rows)):
        before = loss()
        layer[1, 0, 0] += 1e-7
        assert (loss() - before) / 1e-7 == pytest.approx(gradient[1, 0, 0], abs=1e-5)
