import pytest

import fsclf
from fsclf.steps.parsing import parse


def test_settings_are_typed():
    selection, classifier = parse("FCBF:top=20+svm:c=1e+2:kernel=Linear:calibrate=false").steps
    assert (selection.top, classifier.c, classifier.kernel, classifier.calibrate) == (20, 100, "linear", False)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("fcbf+stackng", "did you mean 'stacking'"),
        ("stacking:met=knn", "did you mean 'meta'"),
        ("stacking:meta=knm", "did you mean 'knn'"),
        ("fcbf:top=many+svm", "a whole number"),
        ("fcbf:top=0+svm", "from 1"),
        ("svm:c=nan", "must be from"),
        ("fcbf:top+svm", "needs a value"),
        ("svm:cost=", "needs a value"),
        ("knn:k=3:k=9", "one value, but was given 3 and 9"),
        ("svm+fcbf", "only be the last"),
        ("fcbf", r"try fcbf\+svm"),
        ("fcbf+cae", "mixes"),
        ("", "unknown step"),
    ],
)
def test_a_wrong_recipe_gets_advice(text, message):
    with pytest.raises(fsclf.UsageError, match=message):
        parse(text).require_classifier()


def test_select_refuses_a_projection():
    with pytest.raises(fsclf.UsageError, match=r"train pca\+svm"):
        fsclf.select("pca", "any.csv")
