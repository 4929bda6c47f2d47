"""What the examination of a table costs, and `inspect` beside a pandas script that gives the same figures.

python benchmarks/examination.py [cost | inspect]
"""

import cProfile
import pstats
import sys
from collections.abc import Iterator

import numpy as np
import pandas as pd

TABLES = {"200 x 20,000": (200, 20_000), "200,000 x 100": (200_000, 100)}
INSPECTED = 1_000_000, 100


def pandas_inspect(path: str) -> None:
    """Blanks, distinct values, AUC and information value of each column, and the copied rows."""
    frame = pd.read_csv(path, engine="pyarrow")
    bad = (frame.pop("class") == "bad").to_numpy()
    for name, column in frame.items():
        known = column.notna().to_numpy()
        positives, negatives = bad[known].sum(), (~bad[known]).sum()
        auc = (column.rank()[bad].sum() - positives * (positives + 1) / 2) / positives / negatives
        bins = pd.qcut(column, 10, labels=False, duplicates="drop").fillna(-1).to_numpy(int) + 1
        counts = np.maximum([np.bincount(bins[rows], minlength=11) for rows in (bad, ~bad)], 0.5)
        shares = counts / counts.sum(axis=1, keepdims=True)
        information_value = ((shares[0] - shares[1]) * np.log(shares[0] / shares[1])).sum()
        print(name, (~known).sum(), column.nunique(), max(auc, 1 - auc), information_value)
    print(frame.duplicated().sum())


def examination_seconds(path: str) -> float:
    """The time of `examine`, less that of the two passes that read the file, which any run needs."""
    import fsclf
    from fsclf.tables.loading import examine

    profile = cProfile.Profile()
    profile.runcall(examine, fsclf.read(path))
    seconds = {function: times[3] for (_, _, function), times in pstats.Stats(profile).stats.items()}
    return seconds["examine"] - seconds["_read_numbers"] - seconds["read_text"]


def costs() -> Iterator[list[object]]:
    from harness import FSCLF, generated, save, timed

    for name, shape in TABLES.items():
        save(generated(*shape), "table.csv")
        seconds = min(examination_seconds("table.csv") for _ in range(3))
        for command in ("select fcbf", "train xgboost"):
            whole = timed(f"{FSCLF} {command} table.csv >/dev/null").seconds
            yield [name, f"`{command}`", whole, seconds, f"{seconds / (whole - seconds):.1%}"]


def inspections() -> Iterator[list[object]]:
    from harness import FSCLF, generated, race, save

    save(generated(*INSPECTED), "table.csv")
    ours, peer = race([f"{FSCLF} inspect table.csv", f"{sys.executable} {__file__} pandas table.csv"], runs=1)
    yield [ours.seconds, peer.seconds, f"{peer.seconds / ours.seconds:.1f}x", int(ours.mebibytes), int(peer.mebibytes)]


def main(parts: list[str]) -> None:
    from harness import scratch, show

    with scratch():
        if "cost" in parts:
            show("The examination", ["table", "command", "whole run, s", "examination, s", "adds"], costs())
        if "inspect" in parts:
            show("inspect", ["fsclf, s", "pandas, s", "ratio", "fsclf, MiB", "pandas, MiB"], inspections())


if __name__ == "__main__":
    if sys.argv[1:2] == ["pandas"]:
        pandas_inspect(sys.argv[2])
    else:
        main(sys.argv[1:] or ["cost", "inspect"])
