from pathlib import Path

import pytest

import fsclf
from made_up import planted

COSTS = "true,c0,c1\nc0,0,1\nc1,5,0\n"


@pytest.mark.parametrize(
    "line",
    [
        "train nb rows.csv --cost c.csv -o c.csv",
        "train nb rows.csv --cost link.csv -o ./c.csv",
        "crossval nb:cost=c.csv rows.csv -o c.csv",
        "predict model.joblib rows.csv --cost c.csv -o c.csv",
        "predict model.joblib rows.csv --rejects c.csv -o c.csv",
    ],
)
def test_no_file_that_a_command_reads_is_overwritten(cli, tmp_path, monkeypatch, line):
    monkeypatch.chdir(tmp_path)
    planted().to_csv("rows.csv", index=False)
    fsclf.train("nb", "rows.csv").save("model.joblib")
    Path("c.csv").write_text(COSTS)
    Path("link.csv").symlink_to("c.csv")
    done = cli(*line.split())
    assert (done.status, Path("c.csv").read_text()) == (2, COSTS)
    assert "c.csv would be overwritten" in done.err
