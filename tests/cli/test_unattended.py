"""Real processes, as cron and a shell run them."""

import os
import pty
import resource
import signal
import subprocess
import sys
from pathlib import Path
from subprocess import PIPE

import pytest
import rdata

import fsclf
from made_up import messy, planted

FSCLF = str(Path(sys.executable).with_name("fsclf"))


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    planted(5000, seed=1).to_csv("new.csv", index=False)
    fsclf.train("rf", planted()).save("model.joblib")
    return tmp_path


@pytest.mark.parametrize("recipe", ["fcbf+stacking:folds=2", "xgboost", "kpca+logistic"])
def test_scoring_imports_no_learning_library(tmp_path, recipe):
    fsclf.train(recipe, messy()).save(model := tmp_path / "model.joblib")
    command = [sys.executable, "-X", "importtime", "-m", "fsclf_cli", "predict", model]
    done = subprocess.run(command, input=messy(seed=1).to_csv(index=False), capture_output=True, text=True, check=True)
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "numpy" in imported
    assert not [name for name in imported if name.startswith(("sklearn.", "torch", "pandas."))]


def test_pandas_is_loaded_only_for_a_table_that_needs_it(tmp_path):
    messy().to_csv(tmp_path / "rows.csv", index=False)
    messy().to_parquet(tmp_path / "rows.parquet")
    for name in ("rows.csv", "rows.parquet"):
        command = [sys.executable, "-X", "importtime", "-m", "fsclf_cli", "train", "svm", tmp_path / name]
        imports = subprocess.run(command, capture_output=True, check=True).stderr
        assert (b"pandas.core" in imports) == name.endswith("parquet")


def test_a_frame_with_named_rows_is_read_while_pandas_is_hidden_from_arrow(tmp_path):
    frame = planted(20, 3).astype({"label": object})
    frame = frame.set_axis(frame.columns.astype(object), axis=1).set_axis(frame.index.map("S{}".format).astype(object))
    rdata.write_rds(tmp_path / "rows.rds", frame)
    done = subprocess.run([FSCLF, "select", "anova:top=1", tmp_path / "rows.rds"], capture_output=True, text=True)
    assert done.stdout.splitlines()[-1].startswith("S19,"), done.stderr


def test_an_empty_environment_and_a_read_only_folder_will_do(folder):
    folder.chmod(0o555)
    done = subprocess.run(
        [FSCLF, "predict", "model.joblib", "new.csv"], env={"LANG": "C"}, capture_output=True, stdin=subprocess.DEVNULL
    )
    assert (done.returncode, done.stderr, done.stdout.count(b"\n")) == (0, b"", 5001)
    assert sorted(os.listdir()) == ["model.joblib", "new.csv"]


def test_a_closed_pipe_ends_quietly(folder):
    done = subprocess.run(f"{FSCLF} select spca new.csv | head -c 2", shell=True, capture_output=True)
    assert (done.stdout, done.stderr) == (b"x0", b"")


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
def test_an_interrupted_run_is_quiet_and_leaves_the_earlier_file(folder, number):
    earlier = Path("model.joblib").read_bytes()
    command = [FSCLF, "train", "nb", "-o", "model.joblib"]
    with subprocess.Popen(
        command,
        stdin=subprocess.PIPE,
        stderr=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(number, signal.SIG_DFL),
    ) as run:
        run.stdin.write(Path("new.csv").read_bytes())  # more than a pipe holds, so it is reading by now
        run.send_signal(number)
        assert run.communicate()[1].strip() == b""
    assert run.returncode == 128 + number
    assert (Path("model.joblib").read_bytes(), sorted(os.listdir())) == (earlier, ["model.joblib", "new.csv"])


def test_a_full_disk_leaves_the_earlier_file(folder):
    Path("out.csv").write_text("earlier")
    command = [FSCLF, "select", "spca", "new.csv", "-o", "out.csv"]
    done = subprocess.run(
        command, capture_output=True, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (50_000, 50_000))
    )
    assert (done.returncode, done.stderr) == (1, b"fsclf: error: out.csv: File too large\n")
    assert Path("out.csv").read_text() == "earlier"


@pytest.mark.parametrize(
    ("rest", "status", "message"),
    [
        ("<&-", 1, "standard input is empty"),
        ("new.csv >&-", 1, "standard output: Bad file descriptor"),
        ("new.csv >/dev/full", 1, "standard output: No space left on device"),
        ("new.csv -o out.csv <&- >&- 2>&-", 0, None),
    ],
)
def test_closed_and_full_streams_get_a_line_at_most(folder, rest, status, message):
    done = subprocess.run(f"{FSCLF} predict model.joblib {rest}", shell=True, capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (status, f"fsclf: error: {message}\n" if message else "")


def test_a_full_temporary_folder_is_named(folder):
    script = "from fsclf_cli import main, streams; streams.HELD_IN_MEMORY = 1000; main.main()"
    done = subprocess.run(
        [sys.executable, "-c", script, "predict", "model.joblib", "new.csv"],
        env={"TMPDIR": str(folder)},
        capture_output=True,
        text=True,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (2_000, 2_000)),
    )
    assert (done.returncode, done.stdout, done.stderr.count("\n")) == (1, "", 1)
    assert f"the temporary folder {folder}" in done.stderr


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux has files without a name")
def test_a_killed_run_leaves_no_draft_and_no_worker(tmp_path):
    script = """if True:
        import time
        from fsclf.runtime.files import replacing
        from fsclf.runtime.parallel import in_workers, workers
        with workers(2), replacing("out.csv"):
            results = in_workers(time.sleep, [0, 60])
            print(next(results), flush=True)
            list(results)
    """
    with subprocess.Popen([sys.executable, "-c", script], cwd=tmp_path, stdout=PIPE, stderr=PIPE) as run:
        assert run.stdout.readline() == b"None\n"
        run.kill()
        run.communicate(timeout=30)  # the workers hold the pipes open for as long as they live
    assert not os.listdir(tmp_path)


def at_a_terminal(line, **variables):
    ours, theirs = pty.openpty()
    with subprocess.Popen(line, shell=True, stdout=theirs, stderr=theirs, env={"TERM": "xterm", **variables}):
        os.close(theirs)
        shown = b""
        with open(ours, "rb", buffering=0) as screen, pytest.raises(OSError):
            while True:
                shown += screen.read(4096)
    return shown.decode()


def test_a_terminal_gets_summaries_progress_and_curves_but_never_a_model(folder):
    shown = at_a_terminal(f"{FSCLF} crossval nb new.csv | {FSCLF} evaluate")
    assert all(part in shown for part in ("5,000 rows, 6 features", "folds", "⣿", "\x1b[1m"))
    assert "\x1b" not in at_a_terminal(f"{FSCLF} crossval nb new.csv -q | {FSCLF} evaluate", NO_COLOR="1")
    assert "pass -o" in at_a_terminal(f"{FSCLF} train nb new.csv")


def test_a_terminal_gets_predictions_as_a_table_and_no_escapes_from_any_table(folder):
    planted(300, seed=1).assign(id=[f"\x1b[31m{row}" for row in range(300)]).to_csv("named.csv", index=False)
    lines = at_a_terminal(f"{FSCLF} predict model.joblib named.csv -q", NO_COLOR="1").splitlines()
    assert lines[0].split() == ["id", "actual", "predicted", "p_c0", "p_c1"]
    assert lines[1].startswith(r"\x1b[31m0 ")
    assert lines[-1].startswith("and 100 more rows")
    assert "\x1b" not in at_a_terminal(f"{FSCLF} select spca named.csv -q")


def test_the_shell_can_complete_a_command():
    script = """
        eval "$(_FSCLF_COMPLETE=bash_source fsclf)"
        COMP_WORDS=(fsclf cro) COMP_CWORD=1; _fsclf_completion fsclf; echo $COMPREPLY
        COMP_WORDS=(fsclf train --min) COMP_CWORD=2; _fsclf_completion fsclf; echo $COMPREPLY
    """
    path = f"{Path(FSCLF).parent}{os.pathsep}{os.environ['PATH']}"
    done = subprocess.run(["bash", "-c", script], env={"PATH": path}, capture_output=True, text=True)
    assert done.stdout.split() == ["crossval", "--min-recall"]
