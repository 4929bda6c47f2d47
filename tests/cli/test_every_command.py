"""The contract that every tabular command keeps."""

import pytest

import fsclf
from fsclf_cli.main import COMMANDS
from made_up import planted

TABLE = planted(40).to_csv(index=False)
READERS = ["split", "select", "train", "predict", "crossval", "evaluate", "drift"]


@pytest.fixture
def calls(tmp_path, monkeypatch):
    """For each command, its arguments up to the input, and an input that suits it."""
    monkeypatch.chdir(tmp_path)
    model = fsclf.train("nb", planted(seed=1))
    model.save("model.joblib")
    leading = {
        "split": "--train out --test other",
        "select": "fcbf -o out",
        "train": "nb -o out",
        "crossval": "nb -o out",
        "evaluate": "-o out",
    }
    scored = fsclf.predict(model, planted(40)).to_frame().to_csv(index=False)
    return {
        name: ([name, *leading.get(name, "model.joblib -o out").split()], scored if name == "evaluate" else TABLE)
        for name in READERS
    }


@pytest.mark.parametrize("name", COMMANDS)
def test_help_opens_on_an_example_and_a_bad_flag_is_bad_usage(cli, name):
    assert f"fsclf {name}" in cli(name, "--help").out.split("\n\n")[1]
    assert cli(name, "--no-such-flag").status == 2


@pytest.mark.parametrize("name", READERS)
def test_a_pipe_gives_what_a_file_gives_in_silence(cli, calls, tmp_path, name):
    arguments, text = calls[name]
    (tmp_path / "standard input").write_text(text)
    assert cli(*arguments, "standard input") == (0, b"", "")
    from_file = (tmp_path / "out").read_bytes()
    assert cli(*arguments, stdin=text) == (0, b"", "")
    assert (tmp_path / "out").read_bytes() == from_file != b""


@pytest.mark.parametrize("name", READERS)
@pytest.mark.parametrize("fault", ["absent", "folder", "empty", "ragged", "binary"])
def test_bad_input_is_one_line_and_leaves_earlier_output(cli, calls, tmp_path, name, fault):
    arguments, text = calls[name]
    (tmp_path / "out").write_text("earlier")
    if name == "drift":  # it passes over a bad row if there are sound ones to measure
        text = text.splitlines(keepends=True)[0]
    given = {"empty": "", "ragged": text + "1,2\n", "binary": bytes(range(256))}
    done = cli(*arguments, *{"absent": ["nowhere.csv"], "folder": ["."]}.get(fault, []), stdin=given.get(fault, ""))
    assert (done.status, done.data, done.err.count("\n")) == (1, b"", 1)
    assert sorted(path.name for path in tmp_path.iterdir()) == ["model.joblib", "out"]
    assert (tmp_path / "out").read_text() == "earlier"


@pytest.mark.parametrize("name", READERS)
def test_one_row_is_scored_or_too_few_to_learn_from(cli, calls, name):
    arguments, text = calls[name]
    done = cli(*arguments, stdin="\n".join(text.splitlines()[:2]))
    assert done.status == (0 if name in ("predict", "evaluate", "drift") else 1)
    assert done.status == 0 or "two classes" in done.err


@pytest.mark.parametrize("name", ["predict", "drift", "inspect"])
@pytest.mark.parametrize("content", [b"", TABLE.encode(), b"\x80\x04\x95"])
def test_what_is_no_model_is_refused(cli, calls, tmp_path, name, content):
    (tmp_path / "model.joblib").write_bytes(content)
    done = cli(name, "model.joblib", stdin=TABLE)
    assert done.status == 1
    assert "model.joblib is " in done.err
