"""A stored model scores as the library that fitted it does."""

from dataclasses import replace

import numpy as np
import pytest
import xgboost
from scipy import stats
from sklearn.decomposition import PCA, KernelPCA
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.multiclass import OneVsRestClassifier
from sklearn.naive_bayes import CategoricalNB, GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

import fsclf
from fsclf.fitted.composite import Pipe
from fsclf.fitted.distance import Neighbours
from fsclf.learning.metrics import roc_auc
from fsclf.learning.preparation import scaled
from fsclf.runtime import storage
from fsclf.steps.classifiers import svm
from fsclf.steps.classifiers.forest import RandomForest
from made_up import dataset, messy, planted


@pytest.fixture(params=[2, 3], ids="{} classes".format)
def case(request):
    """A stored model of a recipe, and its training rows and new rows as z-scores."""
    train, new = (planted(90, classes=request.param, strength=1, seed=seed) for seed in (0, 1))
    scaler = StandardScaler().fit(train.iloc[:, :-1])

    class Case:
        X, Z, y = scaler.transform(train.iloc[:, :-1]), scaler.transform(new.iloc[:, :-1]), train.label
        frames, raw = (train, new), new.iloc[:, :-1].to_numpy()

        def model(self, recipe):
            return storage.from_bytes(
                fsclf.train(f"{recipe}:calibrate=false", train, scale="standard").to_bytes(), "model"
            )

    return Case()


@pytest.mark.parametrize(
    ("recipe", "library"),
    [
        ("knn", KNeighborsClassifier()),
        ("nb:floor=0.01", GaussianNB(var_smoothing=0.01)),
    ],
)
def test_probabilities_are_scikit_learns(case, recipe, library):
    expected = library.fit(case.X, case.y).predict_proba(case.Z)
    np.testing.assert_allclose(case.model(recipe).predict_proba(case.frames[1]), expected, atol=1e-6)


@pytest.mark.parametrize(("features", "classes", "c"), [(6, 2, 1), (6, 3, 0.1), (300, 2, 1), (300, 4, 0.01)])
def test_logistic_regression_is_scikit_learns(features, classes, c):
    train, new = (planted(90, features, classes, strength=1, seed=seed) for seed in (0, 1))
    library = make_pipeline(StandardScaler(), LogisticRegression(C=c, max_iter=2000))
    expected = library.fit(train.iloc[:, :-1], train.label).predict_proba(new.iloc[:, :-1])
    model = fsclf.train(f"logistic:c={c}:calibrate=false", train, scale="standard")
    close = 1e-6 if features < 90 else 0.01  # in the span of the rows, the same path stops at another step
    np.testing.assert_allclose(model.predict_proba(new), expected, atol=close)


@pytest.mark.parametrize("kernel", ["rbf", "linear"])
def test_svm_scores_are_libsvms(case, kernel):
    expected = OneVsRestClassifier(SVC(kernel=kernel, gamma="scale")).fit(case.X, case.y).decision_function(case.Z)
    scores = case.model(f"svm:kernel={kernel}:c=1:gamma=1").chain.transform(case.raw)
    np.testing.assert_allclose(scores.squeeze(), expected, atol=1e-6 if kernel == "rbf" else 1e-2)


@pytest.mark.parametrize("kernel", ["rbf", "linear"])
def test_the_svm_for_long_tables_ranks_as_well_as_the_exact_one(monkeypatch, kernel):
    train, new = planted(1200, strength=1), planted(1000, strength=1, seed=1)
    exact = fsclf.train(f"svm:kernel={kernel}", train).predict_proba(new)
    monkeypatch.setattr(svm, "EXACT_ROWS", 100)
    approximate = fsclf.train(f"svm:kernel={kernel}", train).predict_proba(new)
    assert roc_auc(dataset(new).y, approximate) > roc_auc(dataset(new).y, exact) - 0.01


def test_a_forest_is_the_mean_of_scikit_learns_trees(case):
    data = dataset(case.frames[0])
    grown = RandomForest(trees=20).grow(data.X, data.y, seed=0)
    on_thresholds = np.resize(grown[0].tree_.threshold, (len(grown[0].tree_.threshold), 6)).T.repeat(6).reshape(-1, 6)
    rows = np.vstack([case.raw, on_thresholds])
    expected = np.mean([tree.predict(rows) for tree in grown], axis=0).reshape(len(rows), -1)
    probabilities = case.model("rf:trees=20").chain.predict_proba(rows)
    np.testing.assert_allclose(probabilities[:, -expected.shape[1] :], expected, atol=1e-6)


def test_complete_rows_score_the_same_beside_rows_with_gaps():
    trees = fsclf.train("c45:prune=false", planted(300, classes=3, strength=1)).chain
    complete = dataset(planted(200, classes=3, seed=1)).X
    with_gap = np.vstack([complete, np.full(6, np.nan)])
    np.testing.assert_allclose(trees.predict_proba(with_gap)[:-1], trees.predict_proba(complete))


@pytest.mark.parametrize(("rows", "k"), [(10, 5), (33, 1), (64, 20), (500, 7), (500, 200)])
def test_neighbours_are_scikit_learns_for_any_k(rows, k):
    train, new = (dataset(planted(size, classes=3, strength=1, seed=size)) for size in (rows, 50))
    expected = KNeighborsClassifier(k).fit(train.X, train.y).predict_proba(new.X)
    np.testing.assert_allclose(Neighbours(train.X, train.y, k).predict_proba(new.X), expected)


def test_ranks_interpolate_as_numpy_does():
    rng = np.random.default_rng(0)
    train, new = (dataset(messy(rows, seed=rows).assign(few=rng.poisson(1, rows))) for rows in (200, 300))
    (ranks,) = scaled(train, "rank").transforms
    expected = new.X.copy()
    for column, knots, places in zip(ranks.columns, ranks.quantiles, ranks.places):
        expected[:, column] = np.interp(new.X[:, column], knots, places)
    np.testing.assert_allclose(ranks.transform(new.X), expected, atol=1e-12)


def test_a_forest_agrees_with_scikit_learns_own(case):
    expected = RandomForestClassifier(300, random_state=0).fit(case.X, case.y).predict_proba(case.Z)
    assert np.abs(case.model("rf:trees=300").predict_proba(case.frames[1]) - expected).mean() < 0.04


@pytest.mark.parametrize("classes", [2, 3])
def test_boosted_trees_are_xgboosts(classes):
    frame = messy(150, classes).replace(np.inf, 0)  # a lone blank would be scored as neutral
    data = dataset(frame)
    rows = xgboost.DMatrix(
        data.X, data.y, feature_types=["c" if n else "q" for n in data.columns.levels], enable_categorical=True
    )
    objective = {"objective": "binary:logistic"} if classes == 2 else {"objective": "multi:softprob", "num_class": 3}
    expected = xgboost.train({**objective, "eta": 0.1, "max_depth": 3}, rows, 15).predict(rows)
    model = fsclf.train("xgboost:trees=15:depth=3:rows=1:columns=1:bins=256:calibrate=false", frame)
    probabilities = storage.from_bytes(model.to_bytes(), "model").predict_proba(frame)
    np.testing.assert_allclose(probabilities if classes > 2 else probabilities[:, 1], expected, atol=1e-6)


def test_naive_bayes_on_categories_is_scikit_learns(samples):
    frame = fsclf.split(samples / "credit.csv")[0].to_frame()[["purpose", "housing", "checking_account", "class"]]
    data = dataset(frame)
    expected = CategoricalNB().fit(data.X, data.y).predict_proba(data.X)
    np.testing.assert_allclose(fsclf.train("nb:calibrate=false", frame).predict_proba(frame), expected, atol=1e-6)


@pytest.mark.parametrize(
    ("recipe", "library"),
    [("pca:components=3", PCA(3)), ("kpca:components=3:gamma=1", KernelPCA(3, kernel="rbf", gamma=1 / 6))],
)
def test_components_are_scikit_learns_up_to_sign(case, recipe, library):
    projected = Pipe(case.model(f"{recipe}+knn").chain.transforms[:3]).transform(case.raw)
    np.testing.assert_allclose(np.abs(projected), np.abs(library.fit(case.X).transform(case.Z)), atol=1e-6)


def test_lda_spans_fishers_directions(case):
    projected = Pipe(case.model("lda:ridge=1e-9+knn").chain.transforms[:3]).transform(case.raw)
    expected = LinearDiscriminantAnalysis().fit(case.X, case.y).transform(case.Z)
    basis = np.column_stack([projected, np.ones(len(projected))])
    np.testing.assert_allclose(basis @ np.linalg.lstsq(basis, expected)[0], expected, atol=1e-6)


def test_kda_parts_a_ring_from_its_centre():
    frame = planted(200, 2, strength=0)
    frame["label"] = np.hypot(frame.x0, frame.x1) > 1.2
    assert np.mean(fsclf.train("kda+knn", frame[:140]).predict(frame[140:]) == frame.label[140:]) > 0.9


def test_ranks_are_normal_scores():
    data = dataset(planted(500))
    expected = stats.norm.ppf((stats.rankdata(data.X, axis=0) - 0.5) / 500)
    assert np.abs(scaled(replace(data, X=np.exp(data.X)), "rank").X - expected).mean() < 0.03


def test_the_default_scaling_still_sees_a_few_extreme_rows():
    frame = planted(10_000, strength=0).assign(label=np.arange(10_000) < 40)
    frame.loc[frame.label, "x0"] += 6
    assert fsclf.evaluate(fsclf.crossval("logistic", frame)).results[0]["pr_auc"] > 0.8
