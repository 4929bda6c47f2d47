import re
from dataclasses import replace

import numpy as np
import pytest

import fsclf
from fsclf.learning.recipe import MATCH
from fsclf.reports.page.citations import REFERENCES, STEPS
from fsclf.steps import registry
from made_up import risks
from made_up_predictions import contest, predictions


def checks(page):
    return {name: state for state, name in re.findall(r'<b class="(\w+)">.*?<a href="#section-\d+">(.*?)</a>', page)}


@pytest.fixture(scope="module")
def card():
    return fsclf.train("scorecard", risks(3000), cost=4)


@pytest.fixture
def without_pictures(monkeypatch):
    monkeypatch.setattr("fsclf.reports.page.section.as_svg", lambda draw, subject: b"")


def test_the_page_is_self_contained_and_keeps_names_as_text():
    page = fsclf.evaluate(contest(**{"weak": predictions(), "<i>strong": predictions(signal=3)})).to_html()
    assert page.count('src="data:image/svg+xml') == page.count("src=") == 4
    assert "&lt;i&gt;strong" in page
    assert "<i>" not in page


def test_a_sound_model_passes_and_is_described(card, without_pictures):
    finding = {"kind": "leak", "columns": ["<u>"], "message": "<u> gives the label away", "stops": False}
    model = replace(card, origin=card.origin | {"data": "loans.csv", "findings": [finding]})
    later = risks(2000, seed=1).assign(year=np.repeat([2018, 2019], 1000), sex=np.tile(["F", "M"], 1000))
    page = fsclf.evaluate(fsclf.predict(model, later, time="year", keep="sex"), model=model, fairness="sex").to_html()
    states = checks(page)
    assert states.pop("Findings about the training table") == "review"
    assert (len(states), set(states.values())) == (6, {"pass"})
    for fact in ("loans.csv: 3,000 rows", "probability of 0.2 up", model.digest, "<h3>debt</h3>", "&lt;u&gt; gives"):
        assert fact in page


def test_a_scorecard_is_not_described_over_another_models_predictions(card):
    challenger = fsclf.predict(fsclf.train("logistic", risks(500)), risks(300, seed=1))
    with pytest.raises(fsclf.DataError, match="made the first predictions"):
        fsclf.evaluate(challenger, fsclf.predict(card, risks(300, seed=1)), model=card)
    with fsclf.workers(jobs=1):
        assert fsclf.evaluate(fsclf.crossval("nb,scorecard", risks(500), folds=2), model=card).model is card


def test_a_shifted_population_and_a_better_challenger_are_flagged(card, without_pictures):
    later = risks(2000, seed=1, rate=-1)
    later["debt"] += 1
    weak = fsclf.train("logistic", risks(500).drop(columns="debt"))
    assert {"The score is stable": "fail", "Calibrated overall": "fail"}.items() <= checks(
        fsclf.evaluate(fsclf.predict(card, later.assign(label=risks(2000).label)), model=card).to_html()
    ).items()
    both = fsclf.evaluate(fsclf.predict(weak, later), fsclf.predict(card, later), model=weak, metric="roc_auc")
    assert checks(both.to_html())["No challenger is clearly better"] == "fail"


@pytest.mark.parametrize("base_rate", [None, 0.02])
def test_the_formula_gives_the_models_probabilities(base_rate, without_pictures):
    rows = risks(400).drop(columns="region")
    model = fsclf.train("logistic", rows, scale="standard", base_rate=base_rate)
    page = fsclf.evaluate(fsclf.predict(model, rows), model=model).to_html()
    score = (
        re.search(r"(?s)<pre>score = (.*?)\np\(bad\)", page)[1].replace("−", "-").replace("×", "*").replace("\n", "")
    )
    assert 1 / (1 + np.exp(-rows.eval(score))).to_numpy() == pytest.approx(model.predict_proba(rows)[:, 1], abs=1e-3)


@pytest.mark.parametrize("base_rate", [None, 0.02])
def test_the_formula_gives_a_scorecards_probabilities(base_rate, without_pictures):
    model = fsclf.train("scorecard", risks(1000), base_rate=base_rate)
    scores = fsclf.predict(model, risks(100, seed=1))
    risk = re.search(r"p\(bad\) = (.*?)</pre>", fsclf.evaluate(scores, model=model).to_html())[1]
    rows = scores.to_frame()
    computed = rows.eval(risk.replace("−", "-").replace("×", "*").replace("^", "**"))
    assert computed.to_numpy() == pytest.approx(rows.p_bad, abs=1e-5)


def test_the_methods_cite_the_steps_of_the_recipe(without_pictures):
    model = fsclf.train("fcbf+rf:trees=10", risks(300))
    page = fsclf.evaluate(fsclf.predict(model, risks(100, seed=1)), model=model).to_html()
    cited = {citation for citation, reference in REFERENCES.items() if reference[:30] in page}
    assert cited == {"Fayyad and Irani 1993", "Yu and Liu 2003", "Breiman 2001", "DeLong and others 1988", "Holm 1979"}


def test_every_step_has_its_sentence_and_every_citation_its_reference():
    assert {name for name, (kind, *_) in registry.STEPS.items() if kind != MATCH} <= STEPS.keys()
    cited = {each for inside in re.findall(r"\((.*?\d{4})\)", " ".join(STEPS.values())) for each in inside.split("; ")}
    assert cited <= REFERENCES.keys()


def test_another_model_is_refused(card):
    with pytest.raises(fsclf.DataError, match="the model that made the predictions"):
        fsclf.evaluate(predictions(), model=card)


def test_a_plot_has_every_curve(tmp_path):
    recipes = {name: predictions(100, classes=5, seed=at) for at, name in enumerate("abc")}
    fsclf.evaluate(contest(**recipes)).save_plot(tmp_path / "curves.svg")
    drawn = (tmp_path / "curves.svg").read_text()
    assert [drawn.count(f">{recipe}, {label}<") for recipe in recipes for label in range(5)] == [2] * 15


def test_only_a_page_about_lending_speaks_of_approvals(card, without_pictures):
    model, later = fsclf.train("logistic", risks(300)), risks(300, seed=1)
    assert "approv" not in fsclf.evaluate(fsclf.predict(model, later), model=model).to_html()
    assert "approv" in fsclf.evaluate(fsclf.predict(model, later), model=model, cutoffs=True).to_html()
    assert "approv" in fsclf.evaluate(fsclf.predict(card, later), model=card).to_html()


@pytest.mark.parametrize("batch", [None, "all", "lab"])
def test_the_methods_say_whether_the_scored_rows_were_standardised(batch, without_pictures):
    model, later = fsclf.train("logistic", risks(300)), risks(300, seed=1).assign(lab=np.tile(["A", "B"], 150))
    page = fsclf.evaluate(fsclf.predict(model, later, batch=batch), model=model).to_html()
    assert ("The scored rows were" in page) == (batch is not None)
