import gzip
import json

import pytest

from made_up import frame, planted, risks


@pytest.fixture(autouse=True)
def scratch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def pipe(cli):
    def run(line, data=b""):
        for stage in line.split(" | "):
            done = cli(*stage.split(), stdin=data)
            assert done.status == 0, done.err
            data = done.data
        return done.out

    return run


@pytest.mark.parametrize(
    ("name", "least"), [("genes/leukemia", 0.85), ("genes/srbct", 0.9), ("credit/german_credit", 0.6)]
)
def test_the_main_pipeline_on_real_data(pipe, reference, tmp_path, name, least):
    content = gzip.decompress((reference / f"data/{name}.csv.gz").read_bytes())
    if "leukemia" in name:  # Golub's own split
        header, *rows = content.splitlines(keepends=True)
        (tmp_path / "train.csv").write_bytes(b"".join([header, *rows[34:]]))
        (tmp_path / "test.csv").write_bytes(b"".join([header, *rows[:34]]))
    else:
        pipe("split --train train.csv --test test.csv", content)
    judged = pipe("select fcbf train.csv | train stacking | predict - test.csv | evaluate --format json")
    assert json.loads(judged)["results"][0]["roc_auc"] > least


def test_roles_travel_along_a_pipe_and_survive_filtering(pipe, samples, tmp_path):
    text = (samples / "firms.csv").read_text().replace(",class", ",status")
    pipe("split --target status --time year --keep industry --train train.csv --test test.csv", text)
    kept = [line for line in (tmp_path / "train.csv").read_text().splitlines() if ",2012," not in line]
    scored = frame(pipe("select pcorr | train nb | predict - test.csv", "\n".join(kept)))
    assert list(scored) == [
        "company",
        "year",
        "industry",
        "actual",
        "predicted",
        "p_healthy",
        "p_distressed",
        "_fsclf:group_by=company&time=year",
    ]
    assert "_fsclf" not in pipe("select pcorr --plain train.csv")


def test_the_classic_mistake_is_refused_with_the_right_command(cli, pipe):
    done = cli("crossval", "svm", stdin=pipe("select fcbf --time x5", planted().to_csv(index=False)))
    assert done.status == 1
    assert "fsclf crossval fcbf+svm --target label --time x5" in done.err


def test_identifiers_and_names_are_unchanged_in_every_output(pipe, tmp_path):
    names, ids = ["debt[t-1]", "age<30", "资产负债率", "[red]x", "<b>", "=cmd"], ["000063", "1E5", "NA"]
    table = planted(strength=4).set_axis([*names, "label"], axis=1).assign(id=ids + [f"n{at}" for at in range(117)])
    table.to_csv("data.csv", index=False)
    pipe("train xgboost data.csv -o model.joblib")
    for line in (
        "select spca:penalty=0 data.csv --report report.csv",
        "predict model.joblib data.csv --explain 6",
        "crossval nb data.csv",
    ):
        assert frame(pipe(line), keep_default_na=False).id[:3].tolist() == ids
    for line in ("select spca:penalty=0 data.csv", "inspect model.joblib", "drift model.joblib data.csv"):
        assert all(name in pipe(line) for name in names)
    assert frame((tmp_path / "report.csv").read_text()).feature.tolist() == [*names[:-1], "'=cmd"]


def test_control_characters_never_reach_the_terminal(cli, pipe):
    text = planted().rename(columns={"x0": "\x1b[2Jx"}).to_csv(index=False)
    assert "\x1b" not in pipe("train c45 | inspect", text)
    assert "\x1b" not in cli("train", "nb", stdin=text.replace("\n", "\noops", 1)).err


@pytest.mark.parametrize(
    "line",
    [
        "select fcbf data.csv -o ./data.csv",
        "select fcbf data.csv --report link.csv",
        "select fcbf data.csv --report out -o out",
        "train nb data.csv -o data.csv",
        "split data.csv --train data.csv --test out",
    ],
)
def test_output_never_takes_the_place_of_an_input_or_of_other_output(cli, tmp_path, line):
    planted().to_csv("data.csv", index=False)
    (tmp_path / "link.csv").symlink_to("data.csv")
    assert cli(*line.split()).status == 2
    assert frame((tmp_path / "data.csv").read_text()).shape == (120, 7)


def test_a_failure_late_in_the_input_releases_no_output(cli, pipe):
    pipe("train nb -o model.joblib", planted().to_csv(index=False))
    header, rows = planted(2000).to_csv(index=False).split("\n", 1)
    assert cli("predict", "model.joblib", stdin=f"{header}\n{rows * 15}oops,1,1,1,1,1,c0\n")[:2] == (1, b"")
    assert pipe("predict model.joblib", header) == "actual,predicted,p_c0,p_c1\n"


def test_failed_checks_exit_3_after_their_output(cli, pipe):
    pipe("train logistic -o model.joblib", risks(900).to_csv(index=False))
    scored = pipe("predict model.joblib", risks(300, seed=1).to_csv(index=False))
    judged = cli("evaluate", "--require", "roc_auc=0.99", "--format", "csv", stdin=scored)
    assert (judged.status, len(frame(judged.out))) == (3, 1)
    shifted = risks(300, seed=1).assign(cash=9).to_csv(index=False)
    drifted = cli("drift", "model.joblib", "--max-psi", "0.25", "--format", "json", stdin=shifted)
    assert (drifted.status, json.loads(drifted.out)["results"][1]["feature"]) == (3, "cash")


def test_pictures_and_side_files_are_written(pipe, tmp_path):
    scored = pipe("crossval fcbf+nb,knn --stability chosen.csv --permutations 2", planted().to_csv(index=False))
    assert "Against shuffled labels" in pipe("evaluate --plot curves.png --html report.html", scored)
    assert (tmp_path / "curves.png").read_bytes().startswith(b"\x89PNG")
    assert "Observed against expected" in (tmp_path / "report.html").read_text()
    assert frame((tmp_path / "chosen.csv").read_text()).feature[0] == "x0"


def resaved(text, style):
    """A table as Windows, a European spreadsheet or a person would have written it."""
    table = frame(text, dtype=str, keep_default_na=False)
    if style == "windows":
        return table.to_csv(index=False, lineterminator="\r\n", sep="\t").encode("utf-16"), ["--encoding", "utf-16"]
    if style == "european":
        local = table.replace(r"^(-?\d+)\.(\d+)$", r"\1,\2", regex=True).to_csv(index=False, sep=";")
        return ("Données;;\n\n" + local).encode("cp1252"), ["--encoding", "cp1252"]
    edited = table.replace("", "n/a").rename(columns=lambda name: f" {name.upper()}")
    return ("\ufeff" + edited.to_csv(index=False).replace("\n", ",\n\n")).encode(), []


@pytest.mark.parametrize("style", ["windows", "european", "by hand"])
@pytest.mark.parametrize("name", ["credit.csv", "firms.csv", "tumours_train.csv"])
def test_resaved_samples_give_the_same_predictions(cli, pipe, samples, tmp_path, name, style):
    clean = (samples / name).read_text()
    pipe("train nb -o clean.joblib", clean)
    content, options = resaved(clean, style)
    (tmp_path / "resaved.csv").write_bytes(content)
    assert cli("train", "nb", "resaved.csv", "-o", "resaved.joblib", *options).status == 0
    expected = pipe("predict clean.joblib", clean).splitlines()[1:]
    assert cli("predict", "clean.joblib", *options, stdin=content).out.splitlines()[1:] == expected
    assert cli("predict", "resaved.joblib", "resaved.csv", *options).out.splitlines()[1:] == expected


def test_decimal_commas_do_not_spoil_what_is_made_from_them(pipe):
    european = planted().round(2).to_csv(index=False, sep=";", decimal=",")
    pipe("split --keep x5 --train train.parquet --test test.csv", european)
    judged = pipe("select fcbf train.parquet | train knn | predict - test.csv | evaluate --format json")
    assert json.loads(judged)["results"][0]["roc_auc"] > 0.9
