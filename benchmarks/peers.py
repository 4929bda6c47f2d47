"""The pandas, scikit-learn and XGBoost scripts that a user would otherwise write.

    python peers.py JOB ARGUMENT...

Each job imports only what it needs. `train` and `select` print the seconds that the fit alone took.
"""

import sys
import time
from typing import Any

import numpy as np
import pandas as pd


def read(path: str) -> tuple[pd.DataFrame, np.ndarray]:
    frame = pd.read_csv(path)
    return frame.drop(columns="class"), frame["class"].astype("category").cat.codes.to_numpy()


def scaled(*steps: Any) -> Any:
    from sklearn.impute import SimpleImputer
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import StandardScaler

    return make_pipeline(SimpleImputer(strategy="median"), StandardScaler(), *steps)


def calibrated(model: Any) -> Any:
    """By Platt's method on five folds of the whole model, as fsclf calibrates a recipe."""
    from sklearn.calibration import CalibratedClassifierCV

    return CalibratedClassifierCV(model, ensemble=False)


def estimator(name: str, wide: bool = False) -> Any:
    """The nearest thing to a recipe."""
    if name in ("xgboost", "xgboost:trees=100"):
        from xgboost import XGBClassifier

        return XGBClassifier(n_estimators=100, learning_rate=0.1, max_depth=4, subsample=0.8, colsample_bytree=0.5)
    from sklearn import decomposition, discriminant_analysis, ensemble, kernel_approximation, tree
    from sklearn.linear_model import LogisticRegression
    from sklearn.naive_bayes import GaussianNB
    from sklearn.neighbors import KNeighborsClassifier
    from sklearn.svm import SVC

    if name.startswith("bo-"):
        return bayes_search(name[3:].partition(":")[0], int(name.partition("=")[2]))
    if name == "auto":
        members = ["svm", "logistic", "rf", "knn", *["xgboost"] * (0 if wide else 3)]
        return ensemble.StackingClassifier([(str(at), estimator(m)) for at, m in enumerate(members)], n_jobs=-1)
    lda = discriminant_analysis.LinearDiscriminantAnalysis()
    knn, cart = KNeighborsClassifier(), tree.DecisionTreeClassifier(criterion="entropy", min_samples_leaf=2)
    base = [("svm", scaled(SVC())), ("knn", scaled(knn)), ("tree", cart), ("rf", ensemble.RandomForestClassifier())]
    return {
        "svm": scaled(calibrated(SVC())),
        "knn": scaled(knn),
        "c45": cart,
        "rf": ensemble.RandomForestClassifier(n_jobs=-1),
        "nb": scaled(GaussianNB()),
        "logistic": scaled(LogisticRegression(max_iter=2000)),
        "bagging": scaled(ensemble.BaggingClassifier(GaussianNB())),
        "adaboost": scaled(calibrated(ensemble.AdaBoostClassifier(GaussianNB(), n_estimators=10))),
        "stacking": ensemble.StackingClassifier(base, GaussianNB(), cv=10, n_jobs=-1),
        "pca+knn": scaled(decomposition.PCA(0.85), knn),
        "kpca+knn": scaled(decomposition.KernelPCA(20, kernel="rbf"), knn),
        "lda+knn": scaled(lda, knn),
        "kda+knn": scaled(kernel_approximation.Nystroem(n_components=1000), lda, knn),
    }[name]


def bayes_search(name: str, trials: int) -> Any:
    from sklearn.svm import SVC
    from skopt import BayesSearchCV

    spaces = {
        "xgboost": {
            "n_estimators": (50, 500),
            "learning_rate": (0.01, 0.3, "log-uniform"),
            "max_depth": (2, 8),
            "subsample": (0.5, 1.0),
            "colsample_bytree": (0.2, 1.0),
            "min_child_weight": (0.5, 10.0, "log-uniform"),
            "reg_lambda": (0.1, 20.0, "log-uniform"),
        },
        "svm": {"svc__C": (0.05, 100.0, "log-uniform"), "svc__gamma": (1e-4, 0.4, "log-uniform")},
        "rf": {"min_samples_leaf": (1, 30), "max_depth": (3, 30), "max_features": (0.02, 0.4)},
    }
    model = scaled(SVC()) if name == "svm" else estimator(name).set_params(n_jobs=1)
    if name == "xgboost":
        model.set_params(enable_categorical=True)
    return BayesSearchCV(model, spaces[name], n_iter=trials, cv=5, scoring="roc_auc", n_jobs=-1, random_state=0)


def train(name: str, path: str, output: str) -> None:
    import joblib

    X, y = read(path)
    wide = X.shape[1] > len(X)
    model, start = estimator(name, wide), time.perf_counter()
    if name in ("nb", "rf", "bagging", "stacking") or name.endswith("knn") or (name == "logistic" and wide):
        model = calibrated(model)
    if name == "xgboost":  # the number of trees is found as fsclf finds it
        cut = len(y) // 5
        model.set_params(n_estimators=2000, early_stopping_rounds=20)
        model.fit(X[cut:], y[cut:], eval_set=[(X[:cut], y[:cut])], verbose=False)
        model.set_params(n_estimators=model.best_iteration + 1, early_stopping_rounds=None)
    model.fit(X, y)
    print(time.perf_counter() - start)
    joblib.dump(getattr(model, "best_estimator_", model), output)


def predict(model_path: str, path: str) -> None:
    import joblib

    model, frame = joblib.load(model_path), pd.read_csv(path)
    start = time.perf_counter()
    chances = model.predict_proba(frame[model.feature_names_in_])
    print(time.perf_counter() - start)
    scores = pd.DataFrame({"actual": frame["class"], "predicted": chances.argmax(axis=1)})
    scores.assign(p_0=chances[:, 0], p_1=chances[:, 1]).to_csv("peer_scores.csv", index=False)


def crossval(name: str, path: str) -> None:
    from sklearn.model_selection import StratifiedKFold, cross_val_predict
    from sklearn.pipeline import make_pipeline

    if name == "fcbf+stacking":
        from fsclf.sklearn import RecipeSelector  # there is no other FCBF in Python that works

        model = make_pipeline(RecipeSelector("fcbf"), estimator("stacking").set_params(n_jobs=None))
        model = calibrated(model)
    else:
        model = estimator(name)
    X, y = read(path)
    start, folds = time.perf_counter(), StratifiedKFold(5, shuffle=True, random_state=0)
    chances = cross_val_predict(
        model, X.to_numpy(float), y, cv=folds, method="predict_proba", n_jobs=-1 if "+" in name else None
    )
    print(time.perf_counter() - start)
    pd.DataFrame(chances).assign(actual=y).to_csv("peer_scores.csv", index=False)


def select(name: str, path: str, groups_path: str = "", alpha: str = "3") -> None:
    from sklearn.decomposition import SparsePCA

    frame = pd.read_csv(path)
    X, y = frame.drop(columns="class"), frame["class"].astype("category").cat.codes.to_numpy()
    groups = pd.read_csv(groups_path).groupby("group").feature.agg(list) if groups_path else [list(X)]
    prepare, start = scaled(), time.perf_counter()
    Z, kept = prepare.fit_transform(X), []
    for names in groups:
        block = Z[:, X.columns.get_indexer(names)]
        if name.endswith("spca"):
            fitted = SparsePCA(4 if name == "spca" else 1, alpha=float(alpha), random_state=0).fit(block)
            keep = np.flatnonzero(fitted.components_.any(axis=0))
        elif name == "anova":
            from sklearn.feature_selection import SelectKBest

            keep = SelectKBest(k=20).fit(block, y).get_support(indices=True)
        else:
            keep = partial_correlation(block, y) if name == "pcorr" else elimination(block, y)
        kept += [names[at] for at in keep]
    print(time.perf_counter() - start, len(kept))
    frame[[*kept, "class"]].to_csv("peer_selected.csv", index=False)


def partial_correlation(Z: np.ndarray, y: np.ndarray) -> list[int]:
    from sklearn.feature_selection import f_classif

    inverse, f = np.linalg.pinv(np.corrcoef(Z.T)), f_classif(Z, y)[0]
    strength = np.abs(np.triu(inverse / np.sqrt(np.outer(np.diag(inverse), np.diag(inverse))), 1))
    kept = set(range(Z.shape[1]))
    for pair in sorted(map(tuple, np.argwhere(strength > 0.6)), key=lambda pair: -strength[pair]):
        if kept >= set(pair):
            kept.remove(min(pair, key=f.__getitem__))
    return sorted(kept)


def elimination(Z: np.ndarray, y: np.ndarray) -> list[int]:
    """With the rows, network, epochs and score of `bp`."""
    from sklearn.metrics import log_loss
    from sklearn.neural_network import MLPClassifier
    from sklearn.utils.class_weight import compute_sample_weight

    classes = [np.random.default_rng(0).permutation(np.flatnonzero(y == label)) for label in np.unique(y)]
    learn = np.concatenate([rows[len(rows) // 3 :][:400] for rows in classes])
    judge = np.concatenate([rows[: len(rows) // 3][:400] for rows in classes])
    weights = [compute_sample_weight("balanced", y[rows]) for rows in (learn, judge)]

    def loss(columns: list[int]) -> float:
        network = MLPClassifier([6], "tanh", batch_size=len(learn), learning_rate_init=0.05, max_iter=50, shuffle=False)
        network.set_params(random_state=0, n_iter_no_change=50).fit(Z[learn][:, columns], y[learn], weights[0])
        return log_loss(y[judge], network.predict_proba(Z[judge][:, columns]), sample_weight=weights[1])

    kept = list(range(Z.shape[1]))
    current = loss(kept)
    while len(kept) > 1:
        least, column = min((loss([at for at in kept if at != absent]), absent) for absent in kept)
        if least >= current:
            break
        current = least
        kept.remove(column)
    return kept


def split(path: str) -> None:
    from sklearn.model_selection import train_test_split

    frame, start = pd.read_csv(path), time.perf_counter()
    sides = train_test_split(frame, test_size=0.3, stratify=frame["class"], random_state=0)
    print(time.perf_counter() - start)
    for side, name in zip(sides, ("peer_train.csv", "peer_test.csv")):
        side.to_csv(name, index=False)


def evaluate(path: str) -> None:
    """The main metrics, with no intervals."""
    from sklearn import metrics

    frame, start = pd.read_csv(path), time.perf_counter()
    actual, called, chance = frame.actual == "bad", frame.predicted == "bad", frame.p_bad
    figures = [metrics.classification_report(actual, called), metrics.matthews_corrcoef(actual, called)]
    for name in ("roc_auc_score", "average_precision_score", "brier_score_loss", "log_loss"):
        figures.append(getattr(metrics, name)(actual, chance))
    print(time.perf_counter() - start, *figures)


def drift(model_path: str, training_path: str, path: str) -> None:
    import joblib

    model, old, new = joblib.load(model_path), read(training_path)[0], read(path)[0]
    start, figures = time.perf_counter(), {}
    old, new = (X.assign(score=model.predict_proba(X)[:, 1]) for X in (old, new))
    for name in old:
        edges = [-np.inf, *np.unique(old[name].quantile(np.arange(1, 10) / 10)), np.inf]
        before, after = ((np.histogram(X[name], edges)[0] + 0.5) / len(X) for X in (old, new))
        figures[name] = ((after - before) * np.log(after / before)).sum()
    print(time.perf_counter() - start, pd.Series(figures))


def inspect(model_path: str) -> None:
    import joblib

    joblib.load(model_path)  # the first load imports scikit-learn
    start = time.perf_counter()
    model = joblib.load(model_path)
    print(time.perf_counter() - start, model, model.feature_names_in_)


if __name__ == "__main__":
    globals()[sys.argv[1]](*sys.argv[2:])
