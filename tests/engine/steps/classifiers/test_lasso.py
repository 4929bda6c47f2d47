import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import StandardScaler

import fsclf
from fsclf.steps.selection.lasso_path import LassoProblem
from made_up import planted


@pytest.mark.parametrize("l1_ratio", [1, 0.5])
def test_coefficients_at_a_given_penalty_are_scikit_learns(l1_ratio):
    frame, penalty = planted(60, 80, strength=1), 0.05
    X = StandardScaler().fit_transform(frame.drop(columns="label"))
    peer = LogisticRegression(C=1 / (60 * penalty), l1_ratio=l1_ratio, solver="saga", tol=1e-9, max_iter=100_000)
    if peer.get_params().get("penalty") == "l2":  # before scikit-learn 1.8, l1_ratio alone did not choose the penalty
        peer.set_params(penalty="elasticnet")
    peer.fit(X, frame.label)
    recipe = f"lasso:penalty={penalty}:l1_ratio={l1_ratio}"
    report = fsclf.select(recipe, frame, scale="standard").report.to_frame()
    np.testing.assert_allclose(report.coefficient.fillna(0), peer.coef_[0], atol=1e-5)
    model = fsclf.train(f"{recipe}:calibrate=false", frame, scale="standard")
    np.testing.assert_allclose(model.predict_proba(frame), peer.predict_proba(X), atol=1e-5)


@pytest.mark.parametrize("seed", range(5))
def test_solutions_are_optimal_on_separable_and_collinear_rows(seed):
    rng = np.random.default_rng(seed)
    columns = rng.normal(size=(60, 25)) + 3 * rng.normal(size=25)
    columns[1], columns[2] = columns[0], columns[3] + columns[4]
    in_class, weights = (columns[0] > np.median(columns[0])).astype(float), rng.dirichlet(np.ones(25))
    penalties = [0.1, 0.001]
    for penalty, solution in zip(penalties, LassoProblem(columns, in_class, weights, 1).path(penalties, 1e-6)):
        gradient = columns @ (weights * (1 / (1 + np.exp(-solution.log_odds(columns))) - in_class))
        assert np.abs(gradient).max() <= penalty * 1.0001
        np.testing.assert_allclose(gradient[solution.used], -penalty * np.sign(solution.coefficients), rtol=1e-4)


def test_the_model_needs_only_the_features_that_select_keeps():
    frame = planted(80, 300)
    frame.loc[frame.label == "c1", "x7"] = frame.x7.mask(frame.x9 > -0.5)  # blanks that tell about the class
    model, kept = fsclf.train("lasso", frame), fsclf.select("lasso", frame).features
    assert model.columns.names == kept
    assert {"x0", "x1", "x7"} <= set(kept)
    assert len(kept) < 60
    np.testing.assert_array_equal(model.predict_proba(frame[list(kept)]), model.predict_proba(frame))


def test_before_another_step_it_selects():
    assert fsclf.train("lasso:top=2+knn", planted(80, 50, classes=3)).columns.names == ("x0", "x1")


def test_a_covariate_is_kept_and_is_not_shrunk():
    frame = planted(200, 20, strength=1)
    options = {"scale": "standard", "covariate": "x1"}
    model = fsclf.train("lasso:penalty=0.15:top=1", frame, **options)
    assert model.columns.names == ("x0", "x1")
    shrunk, free = model.chain.transforms[-1].weights[:, 0]
    assert free > 3 * shrunk > 0


def test_a_covariate_that_stands_alone_is_not_shrunk_either():
    frame = planted(200, 20, strength=1).drop(columns="x0")
    model = fsclf.train("lasso:penalty=0.15:calibrate=false", frame, scale="standard", covariate="x1")
    plain = LogisticRegression(C=1e6).fit(frame[["x1"]], frame.label)
    np.testing.assert_allclose(model.predict_proba(frame), plain.predict_proba(frame[["x1"]]), atol=2e-3)


def test_a_penalty_that_leaves_nothing_is_refused():
    with pytest.raises(fsclf.DataError, match="leaves no feature"):
        fsclf.train("lasso:penalty=5", planted())
