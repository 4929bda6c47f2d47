"""Every step and tabular command, as a process and from Python, beside the script that it replaces.

    python benchmarks/everything.py [NAME...]

A cell is the speed-up of the command, and after it that of the Python call. A peer that takes over twice as long as
fsclf is stopped. Each measurement, with its peak memory, goes to standard error.
"""

import sys
import time
from collections.abc import Callable, Iterator
from functools import cache, partial

import pandas as pd

import fsclf
from harness import FSCLF, PEER, WEKA, WEKA_RANKING, generated, save, save_arff, scratch, show, timed

FOR_STEPS = {
    "small": (100, 20),
    "long": (1_000, 20),
    "long x10": (10_000, 20),
    "wide": (60, 500),
    "wide x10": (60, 5_000),
}
FOR_COMMANDS = FOR_STEPS | {"long": (20_000, 20), "long x10": (200_000, 20)}
SELECTORS = ["fcbf", "gspca", "spca", "pcorr", "bp"]
RECIPES = [
    *(f"{step}+knn" for step in ("pca", "kpca", "lda", "kda")),
    "svm",
    "knn",
    "c45",
    "rf",
    "nb",
    "logistic",
    "xgboost",
]
RECIPES += ["bagging", "adaboost", "stacking", "bo-xgboost:trials=2", "bo-svm:trials=2", "bo-rf:trials=2", "auto"]
SCORERS = ["xgboost", "logistic", "nb", "svm", "knn", "c45", "rf", "stacking"]


@cache
def table(rows: int, features: int, seed: int = 7) -> tuple[str, pd.DataFrame]:
    frame, name = generated(rows, features, seed), f"{rows}x{features}-{seed}"
    save(frame, f"{name}.csv")
    save(
        pd.DataFrame({"feature": frame.columns[:-1], "group": [at // 20 for at in range(features)]}),
        f"{name}.csv.groups",
    )
    return f"{name}.csv", frame


@cache
def models(recipe: str, rows: int, features: int) -> tuple[str, str, str]:
    path, name = table(min(rows, 2_000), features, seed=8)[0], f"{recipe}-{rows}-{features}"
    timed(f"{FSCLF} train {recipe} {path} -o {name}.ours & {PEER} train {recipe} {path} {name}.theirs && wait $!")
    return f"{name}.ours", f"{name}.theirs", path


def compare(arguments: str, peer: str, call: Callable[[], object]) -> str:
    ours = timed(f"{FSCLF} {arguments}")
    theirs = timed(peer, limit=2 * ours.seconds + 1.5)
    start = time.perf_counter()
    call()
    alone = time.perf_counter() - start
    figures = (f"{run.seconds:.2f} s, {run.mebibytes:.0f} MiB" for run in (ours, theirs))
    print(arguments, *figures, f"{alone:.3f} s in Python", theirs.output.split()[:1], sep="; ", file=sys.stderr)
    if not theirs.finished:
        return f">{int(theirs.seconds / ours.seconds)}"
    in_python = f" / {float(theirs.output.split()[0]) / alone:.1f}" if peer.startswith(PEER) else ""
    return f"{theirs.seconds / ours.seconds:.1f}{in_python}"


def step(name: str, shape: tuple[int, int]) -> str:
    path, frame = table(*shape)
    if name in ("fcbf", "c45"):
        save_arff(frame, "table.arff")
    if name in SELECTORS:
        groups = "" if name in ("fcbf", "spca") else f"{path}.groups"
        peer = f"{WEKA_RANKING} table.arff" if name == "fcbf" else f"{PEER} select {name} {path} '{groups}'"
        options = f"--feature-groups {groups}" if groups else ""
        return compare(
            f"select {name} {path} {options}", peer, partial(fsclf.select, name, frame, feature_groups=groups)
        )
    j48 = f"{WEKA} weka.classifiers.trees.J48 -no-cv -t table.arff -d theirs"
    peer = j48 if name == "c45" else f"{PEER} train {name} {path} theirs"
    return compare(f"train {name} {path} -o ours", peer, partial(fsclf.train, name, frame))


def command(name: str, shape: tuple[int, int]) -> str:
    (path, frame), (verb, _, recipe) = table(*shape), name.partition(" ")
    if verb == "split":
        return compare(f"split {path} --train a.csv --test b.csv", f"{PEER} split {path}", partial(fsclf.split, frame))
    if verb == "crossval":
        return compare(f"{name} {path}", f"{PEER} {name} {path}", partial(fsclf.crossval, recipe, frame))
    ours, theirs, training = models(recipe or "logistic", min(shape[0], 2_000), shape[1])
    model = fsclf.load(ours)
    if verb == "predict":  # through a pipe
        return compare(
            f"predict {ours} < <(cat {path})", f"{PEER} predict {theirs} {path}", partial(model.predict_proba, frame)
        )
    if verb == "drift":
        return compare(
            f"drift {ours} {path}", f"{PEER} drift {theirs} {training} {path}", partial(fsclf.drift, model, frame)
        )
    if verb == "inspect":
        return compare(f"inspect {ours}", f"{PEER} inspect {theirs}", partial(fsclf.inspect, ours))
    (scores := fsclf.predict(model, frame)).save("scores.csv")
    return compare("evaluate scores.csv", f"{PEER} evaluate scores.csv", partial(fsclf.evaluate, scores.to_frame()))


def rows(names: list[str], measure: Callable[..., str], shapes: dict[str, tuple[int, int]]) -> Iterator[list[str]]:
    for name in names:
        if not sys.argv[1:] or name in sys.argv[1:]:
            yield [f"`{name}`", *(measure(name, shape) for shape in shapes.values())]


if __name__ == "__main__":
    fsclf.evaluate(fsclf.crossval("rf,xgboost,logistic,svm", generated(4_000, 10), folds=2))  # loads the libraries
    commands = [
        "split",
        *(f"predict {recipe}" for recipe in SCORERS),
        "crossval logistic",
        "evaluate",
        "drift",
        "inspect",
    ]
    with scratch():
        for title, names, measure, shapes in (
            ("step", SELECTORS + RECIPES, step, FOR_STEPS),
            ("command", commands, command, FOR_COMMANDS),
        ):
            header = [f"{name}, {size[0]:,} x {size[1]:,}" for name, size in shapes.items()]
            show(f"Speed-up of each {title}", [title, *header], rows(names, measure, shapes))
