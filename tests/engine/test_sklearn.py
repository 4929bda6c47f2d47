import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import parametrize_with_checks

import fsclf
from fsclf.sklearn import RecipeClassifier, RecipeSelector
from made_up import messy, planted


@pytest.mark.filterwarnings("ignore:No features were selected")
@parametrize_with_checks([RecipeClassifier(), RecipeClassifier("fcbf+nb"), RecipeSelector(), RecipeSelector("gspca")])
def test_estimator_checks(estimator, check):
    check(estimator)


def test_the_adapter_scores_as_the_model_does():
    frame = messy()[:101]
    X = frame.drop(columns="label")
    model, adapter = fsclf.train("pcorr+svm", frame), RecipeClassifier("pcorr+svm").fit(X, frame.label)
    np.testing.assert_array_equal(adapter.predict_proba(X), model.predict_proba(X)[:, np.argsort(model.classes)])
    assert adapter.predict(X).tolist() == model.predict(X).tolist()


def test_recipes_work_in_a_pipeline_and_a_grid_search():
    frame = planted()
    X = frame.drop(columns="label")
    pipeline = make_pipeline(RecipeSelector(), LogisticRegression()).fit(X, frame.label)
    assert pipeline[0].get_feature_names_out().tolist() == ["x0", "x1"]
    search = GridSearchCV(RecipeClassifier(), {"recipe": ["fcbf:threshold=1+nb", "fcbf+nb"]}, scoring="roc_auc")
    assert search.fit(X, frame.label).best_params_ == {"recipe": "fcbf+nb"}


def test_an_unknown_positive_class_is_named_with_the_labels():
    frame = planted()
    with pytest.raises(ValueError, match="positive='c9' is not among the labels of y, which are c0, c1"):
        RecipeClassifier("nb", positive="c9").fit(frame.drop(columns="label"), frame.label)
