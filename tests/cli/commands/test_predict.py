import hashlib
import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import fsclf
from made_up import frame, planted, risks

ROWS = """id,age,debt,cash,size,region
a,0,1,0,0,north
b,0,lots,0,0,north
c,0,1,0
d,0,-1,0,0,south
e,0,1,0,0,north,"x,y"
"""


@pytest.fixture(autouse=True)
def model(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    risks(300, seed=1).to_csv("new.csv", index=False)
    fsclf.train("knn:calibrate=false", risks(400)).save("model.joblib")
    return fsclf.load("model.joblib")


def test_rejects_get_their_line_and_reason_and_the_rest_are_scored(cli):
    refused = cli("predict", "model.joblib", stdin=ROWS)
    assert (refused.status, refused.out, "--rejects" in refused.err) == (1, "", True)
    done = cli("predict", "model.joblib", "--rejects", "rejects.csv", stdin=ROWS)
    lines = ROWS.splitlines()
    assert done.out == cli("predict", "model.joblib", stdin="\n".join([*lines[:2], lines[4]])).out
    assert (done.status, "3 of 5 rows" in done.err) == (0, True)
    rejects = pd.read_csv("rejects.csv")
    assert (rejects.line.tolist(), rejects.text.tolist()) == ([3, 4, 6], [lines[2], lines[3], lines[5]])
    assert "'lots'" in rejects.reason[0]


def test_a_clean_run_empties_the_rejects_and_a_wholly_bad_one_fails(cli):
    Path("rejects.csv").write_text("from yesterday")
    assert cli("predict", "model.joblib", "new.csv", "--rejects", "rejects.csv").status == 0
    assert Path("rejects.csv").read_text() == "line,reason,text\n"
    header, _, stray, *_ = ROWS.splitlines()
    assert cli("predict", "model.joblib", "--rejects", "rejects.csv", stdin=f"{header}\n{stray}\n").status == 1


def test_rejects_from_a_frame(model):
    rows = risks(4).astype({"debt": object})
    rows.loc[2, "debt"] = "lots"
    assert len(fsclf.predict(model, rows, rejects="rejects.csv").to_frame()) == 3
    assert "lots" in pd.read_csv("rejects.csv").text.item()


@pytest.mark.parametrize("threshold", [0, 0.2, 0.4, 1])
def test_a_threshold_holds_exactly_at_its_value(cli, model, threshold):
    scored = frame(cli("predict", "model.joblib", "new.csv", "--threshold", threshold).out)
    assert (scored.predicted == "bad").tolist() == (scored.p_bad >= threshold).tolist()
    assert model.predict("new.csv", threshold=threshold).tolist() == scored.predicted.tolist()


@pytest.mark.parametrize("cost", ["balanced", "equal", "7"])
def test_another_cost_decides_as_a_model_trained_with_it(cli, cost):
    for name, trained_with in (("own", cost), ("other", "2")):
        fsclf.train("logistic", risks(400), cost=trained_with, base_rate=0.05).save(name)
    assert cli("predict", "other", "new.csv", "--cost", cost).out == cli("predict", "own", "new.csv").out


@pytest.mark.parametrize("options", ["--threshold 20", "--threshold nan", "--threshold 0.2 --cost 3", "--cost cheap"])
def test_a_senseless_decision_is_refused(cli, options):
    assert cli("predict", "model.joblib", "new.csv", *options.split()).status == 2


def test_formulas_stay_text_and_evaluate_still_reads_them(cli):
    rows = planted(60).assign(id=[f"=1+{row}" for row in range(60)], **{"@note": "-5"})
    rows["label"] = np.where(rows.label == "c0", "=2+2", "+ve")
    fsclf.train("nb", rows, keep="@note").save("text.joblib")
    scored = cli("predict", "text.joblib", stdin=rows.to_csv(index=False)).out
    written = frame(scored)
    assert (written.id[0], set(written.predicted), written["'@note"][0]) == ("'=1+0", {"'=2+2", "'+ve"}, -5)
    assert json.loads(cli("evaluate", "--format", "json", stdin=scored).out)["results"][0]["accuracy"] > 0.9
    assert fsclf.predict("text.joblib", rows).to_frame().id[0] == "=1+0"


def test_the_digest_is_of_the_model_file(cli):
    facts = json.loads(cli("inspect", "model.joblib", "--format", "json").out)
    assert facts["digest"] == hashlib.sha256(Path("model.joblib").read_bytes()).hexdigest()
