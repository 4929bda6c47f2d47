"""What the tabular benchmarks share: the data's place, timed processes, generated tables and Markdown output."""

import compileall
import logging
import os
import signal
import statistics
import subprocess
import sys
import threading
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import chdir, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
from pyarrow import csv

import fsclf
import fsclf_cli

HERE = Path(__file__).resolve().parent
SHARED = (HERE.parent / os.environ.get("FSCLF_REFERENCE", "../shared")).resolve()
FSCLF = str(Path(sys.executable).with_name("fsclf"))
PEER = f"{sys.executable} {HERE / 'peers.py'}"
WEKA = f"java -cp {os.environ.get('WEKA_JAR', '/usr/share/java/weka.jar')}"
WEKA_RANKING = f"{WEKA} weka.attributeSelection.SymmetricalUncertAttributeEval -s weka.attributeSelection.Ranker -i"
GENES = (
    "leukemia",
    "cns",
    "dlbcl_stanford",
    "dlbcl_tumor",
    "dlbcl_outcome",
    "prostate",
    "lung_michigan",
    "lung_gordon",
)

logging.getLogger("fsclf").setLevel(logging.ERROR)


class Timed(NamedTuple):
    seconds: float
    mebibytes: float  # the peak of the largest process
    output: str
    finished: bool


def data_file(name: str) -> Path:
    return next(SHARED.glob(f"data/*/{name}.csv.gz"))


def groups_file(name: str) -> Path | None:
    return next(SHARED.glob(f"data/*/{name}.groups.csv"), None)


@contextmanager
def scratch() -> Iterator[None]:
    for package in (fsclf, fsclf_cli):  # as pip does for an installed package, and did for the peers
        compileall.compile_dir(package.__path__[0], quiet=1)
    with TemporaryDirectory() as folder, chdir(folder):
        yield


def timed(line: str, limit: float = 3600) -> Timed:
    """Run a shell line under GNU time, and stop it after `limit` seconds."""
    command = ["/usr/bin/time", "-f", "%M", "-o", "peak", "bash", "-o", "pipefail", "-c", line]
    with open("output", "w+") as output:
        start = time.perf_counter()
        process = subprocess.Popen(command, stdout=output, stderr=subprocess.PIPE, start_new_session=True)
        (alarm := threading.Timer(limit, os.killpg, (process.pid, signal.SIGKILL))).start()
        errors, seconds = process.communicate()[1], time.perf_counter() - start
        alarm.cancel()
        if process.returncode == -signal.SIGKILL:
            return Timed(seconds, np.nan, "", False)
        if process.returncode:
            raise RuntimeError(f"{line}\n{errors.decode()}")
        output.seek(0)
        return Timed(seconds, int(Path("peak").read_text()) / 1024, output.read(200), True)


def race(lines: Sequence[str], runs: int) -> list[Timed]:
    """The median run of each line. The lines take turns, so that they meet the same machine."""
    rounds = [[timed(line) for line in lines] for _ in range(runs)]
    return [statistics.median_low(results) for results in zip(*rounds)]


def generated(rows: int, features: int, seed: int = 0) -> pd.DataFrame:
    """Features in correlated runs of five, with a label that some of them drive."""
    rng = np.random.default_rng(seed)
    X = rng.standard_normal((rows, features), np.float32)
    X += np.repeat(rng.standard_normal((rows, -(-features // 5)), np.float32), 5, axis=1)[:, :features]
    score = X[:, 0] + 0.7 * X[:, 5] - 0.4 * X[:, 1] * X[:, 6] + rng.logistic(size=rows) / 2
    frame = pd.DataFrame(X.astype(float).round(4), columns=[f"x{at}" for at in range(features)])
    return frame.assign(**{"class": np.where(score > 1, "bad", "good")})


def save(frame: pd.DataFrame, path: str) -> None:
    csv.write_csv(pa.Table.from_pandas(frame, preserve_index=False), path, csv.WriteOptions(quoting_style="none"))


def save_arff(frame: pd.DataFrame, path: str) -> None:
    attributes = "".join(f"@attribute '{name}' numeric\n" for name in frame.columns[:-1])
    header = f"@relation r\n{attributes}@attribute class {{{','.join(frame['class'].unique())}}}\n@data\n"
    Path(path).write_text(header + frame.to_csv(index=False, header=False))


def show(title: str, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Print a Markdown table, each row as soon as it is measured."""
    print(f"\n{title}\n\n| {' | '.join(header)} |\n|{'---|' * len(header)}", flush=True)
    for row in rows:
        print(
            "| " + " | ".join(f"{cell:.3f}" if isinstance(cell, float) else str(cell) for cell in row) + " |",
            flush=True,
        )
