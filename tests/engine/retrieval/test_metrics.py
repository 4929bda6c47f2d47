from pathlib import Path

import numpy as np
import pytest
from sklearn.metrics import average_precision_score, top_k_accuracy_score

import fsclf
from fsclf import DataError
from fsclf.retrieval.encoders.encoding import unit
from fsclf.retrieval.inputs.captions import Caption
from fsclf.retrieval.metrics import measure_vectors

TRUTH = "image,caption,label\na.jpg,one,x\nb.jpg,two,y\nc.jpg,three,x|z\nd.jpg,four,\n"


def evaluate(rankings, truth=TRUTH):
    """Score rankings, given as the item ids for each query's id and text."""
    lines = [
        f"{rank},0,?,text_to_image,{query_id},{item},{query},4\n"
        for (query_id, query), items in rankings.items()
        for rank, item in enumerate(items, 1)
    ]
    Path("results.csv").write_text("rank,score,item,direction,query_id,item_id,query,gallery\n" + "".join(lines[::-1]))
    Path("truth.csv").write_text(truth)
    return fsclf.evaluate_search("results.csv", "truth.csv")[0]


def test_a_small_case_worked_by_hand():
    result = evaluate({(1, "one"): [2, 3, 4, 1], (4, "four"): [4, "", 2, 3]})
    assert result["map"] == pytest.approx(((1 / 2 + 2 / 4) / 2 + 1) / 2)
    assert (result["recall_at_1"], result["recall_at_5"], result["depth"], result["gallery"]) == (0.5, 1, 4, 4)
    assert result["curve"]["precision"] == pytest.approx([1 / 2, 1 / 2, 1 / 3, 3 / 8])
    assert result["curve"]["recall"] == pytest.approx([1 / 2, 3 / 4, 3 / 4, 1])


def test_shallow_results_leave_deeper_recall_undefined(said):
    result = evaluate({(1, "one"): [1, 2]})
    assert (result["recall_at_1"], result["recall_at_5"]) == (1, None)
    assert "MAP@2" in said[0]


@pytest.mark.parametrize(
    ("rankings", "message"),
    [
        ({(1, "one"): [1, 2], (2, "two"): [1]}, "cut short"),
        ({(1, "one"): [1, 9]}, "rows that truth.csv lacks"),
        ({(1, "two"): [1, 2]}, "line 2 has 'one'"),
        ({(1, "one"): ["", ""]}, "no result"),
        ({(1, "one"): ["x"]}, "whole numbers"),
        ({}, "no results"),
    ],
)
def test_results_that_do_not_fit_the_truth(rankings, message):
    with pytest.raises(DataError, match=message):
        evaluate(rankings)


@pytest.mark.parametrize("seed", range(5))
def test_against_scikit_learn(seed):
    random = np.random.default_rng(seed)
    labels, images = random.integers(0, 4, 20), unit(random.normal(size=(20, 6)))
    owner = np.repeat(np.arange(20), 2)
    texts = unit(images[owner] + random.normal(size=(40, 6)) / 2)
    rows = [Caption(at + 1, "", f"{image}.jpg", f"text {at}", (str(labels[image]),)) for at, image in enumerate(owner)]
    scores, relevant = texts @ images.T, labels[owner, None] == labels
    to_image, to_text = measure_vectors(rows, images, texts).values()
    assert to_image["map"] == pytest.approx(np.mean(list(map(average_precision_score, relevant, scores))))
    assert to_text["map"] == pytest.approx(np.mean(list(map(average_precision_score, relevant.T, scores.T))))
    assert to_image["recall_at_5"] == pytest.approx(top_k_accuracy_score(owner, scores, k=5))
    assert to_text["recall_at_1"] == pytest.approx(np.mean(owner[scores.argmax(axis=0)] == np.arange(20)))
