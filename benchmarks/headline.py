"""The main jobs, whole process, each beside its peer. Needs Debian's `weka` and `time`.

python benchmarks/headline.py [PART...]
"""

import gzip
import sys
import timeit
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import pandas as pd

import fsclf
from harness import (
    FSCLF,
    PEER,
    WEKA_RANKING,
    data_file,
    generated,
    groups_file,
    race,
    save,
    save_arff,
    scratch,
    show,
    timed,
)

Row = tuple[str, str, str, str, int]  # the job, our line, the peer, its line, and how many runs


def unpacked(name: str) -> str:
    Path(f"{name}.csv").write_bytes(gzip.decompress(data_file(name).read_bytes()))
    return f"{name}.csv"


def fcbf() -> Iterator[Row]:
    for name in ("leukemia", "lung_gordon"):
        save_arff(pd.read_csv(unpacked(name)), "table.arff")
        yield (
            f"`select fcbf`, {name}",
            f"{FSCLF} select fcbf {name}.csv",
            "Weka, ranking only",
            f"{WEKA_RANKING} table.arff",
            11,
        )


def start() -> Iterator[Row]:
    Path("one.py").write_text("import typer\ntyper.run(lambda: None)")
    yield "`--help`", f"{FSCLF} --help", "a one-command typer program", f"{sys.executable} one.py --help", 11
    timed(f"{FSCLF} select fcbf {unpacked('leukemia')} --plain -o genes.csv && head -6 genes.csv > few.csv")
    timed(f"{FSCLF} train stacking genes.csv -o ours && {PEER} train stacking genes.csv theirs")
    yield (
        "`predict`, stack, 5 rows",
        f"{FSCLF} predict ours few.csv",
        "a pickled stack",
        f"{PEER} predict theirs few.csv",
        7,
    )


def crossval() -> Iterator[Row]:
    job = f"crossval fcbf+stacking {unpacked('leukemia')}"
    yield "`crossval fcbf+stacking`, leukemia", f"{FSCLF} {job}", "`cross_val_predict`", f"{PEER} {job}", 3


def xgboost() -> Iterator[Row]:
    save(generated(50_000, 10), "train.csv")
    timed(f"{FSCLF} train xgboost:trees=100:bins=256 train.csv -o ours")
    timed(f"{PEER} train xgboost:trees=100 train.csv theirs")
    for rows, runs in ((20, 7), (150_000, 3), (1_500_000, 3)):
        save(generated(rows, 10, seed=1), "new.csv")
        ours, theirs = f"{FSCLF} predict ours new.csv -o scores.csv", f"{PEER} predict theirs new.csv"
        yield f"`predict`, XGBoost, {rows:,} rows", ours, "pandas, joblib, XGBoost", theirs, runs


def spca() -> Iterator[Row]:
    for name, alpha in (("taiwan_bankruptcy", 28), ("leukemia", 5)):
        theirs = f"{PEER} select spca {unpacked(name)} '' {alpha}"
        wanted, low, high = int(timed(theirs).output.split()[1]), 0.0, 0.99
        for _ in range(9):  # the penalty that keeps as many features as the peer does
            ours = f"{FSCLF} select spca:penalty={(middle := round((low + high) / 2, 4))} {name}.csv -o ours.csv"
            kept = timed(ours) and pd.read_csv("ours.csv", nrows=0).shape[1] - 1
            if kept == wanted:
                break
            low, high = (middle, high) if kept > wanted else (low, middle)
        yield f"`select spca`, {name}, {kept:,} kept", ours, f"`SparsePCA`, {wanted:,} kept", theirs, 3


def bp() -> Iterator[Row]:
    genes = pd.read_csv(data_file("leukemia"))
    save(genes[[*genes.columns[:300], "class"]], "first_300_of_leukemia.csv")  # the loop would take an hour on all
    pd.DataFrame({"feature": genes.columns[:300], "group": [at // 30 for at in range(300)]}).to_csv(
        "groups.csv", index=False
    )
    tables = {
        unpacked("taiwan_bankruptcy"): groups_file("taiwan_bankruptcy"),
        "first_300_of_leukemia.csv": "groups.csv",
    }
    for path, groups in tables.items():
        ours, theirs = f"{FSCLF} select bp {path} --feature-groups {groups}", f"{PEER} select bp {path} {groups}"
        yield f"`select bp`, {path[:-4]}", ours, "a loop over `MLPClassifier`", theirs, 3
        fsclf.select("bp", generated(50, 10))  # imports are left out on both sides
        select = partial(fsclf.select, "bp", pd.read_csv(path), feature_groups=groups)
        alone, loop = sorted(timeit.repeat(select, number=1, repeat=3))[1], float(Path("output").read_text().split()[0])
        print(f"| the elimination alone | {alone:.2f} s | | {loop:.2f} s | {loop / alone:.1f}x |")


def measured(parts: list[str]) -> Iterator[list[str]]:
    for part in parts:
        for job, our_line, peer, their_line, runs in globals()[part]():
            ours, theirs = race([our_line, their_line], runs)
            costs = [f"{run.seconds:.2f} s, {run.mebibytes:.0f} MiB" for run in (ours, theirs)]
            yield [job, costs[0], peer, costs[1], f"{theirs.seconds / ours.seconds:.1f}x"]


if __name__ == "__main__":
    with scratch():
        parts = sys.argv[1:] or ["fcbf", "start", "crossval", "xgboost", "spca", "bp"]
        show("Whole process, median run", ["job", "fsclf", "peer", "its cost", "speed-up"], measured(parts))
