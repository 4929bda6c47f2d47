"""Every step and tabular command, as a process and from Python, beside the script that it replaces.

    python benchmarks/everything.py [NAME...]

A NAME, such as `fcbf` or `'predict rf'`, picks a row. Each single measurement also goes to standard error.
"""

import io
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import redirect_stdout
from functools import cache, partial
from typing import NamedTuple

import pandas as pd

import fsclf
import peers
from harness import FSCLF, PEER, WEKA, WEKA_RANKING, Timed, generated, race, save, save_arff, scratch, show, timed

FOR_STEPS = [(150, 25), (1_500, 25), (15_000, 25), (80, 800), (80, 8_000)]  # small, long, its x10, wide, its x10
FOR_COMMANDS = [(150, 25), (30_000, 25), (300_000, 25), (80, 800), (80, 8_000)]
SELECTORS = ["fcbf", "gspca", "spca", "pcorr", "bp", "anova"]
PROJECTIONS = ["pca+knn", "kpca+knn", "lda+knn", "kda+knn"]
SCORERS = ["logistic", "nb", "svm", "knn", "c45", "rf", "stacking"]
OTHERS = ["xgboost", "bagging", "adaboost", "bo-xgboost:trials=3", "bo-svm:trials=3", "bo-rf:trials=3", "auto"]
PREDICTING = [f"predict {recipe}" for recipe in ("xgboost:trees=100", *SCORERS)]
COMMANDS = ["split", *PREDICTING, "crossval logistic", "evaluate", "drift", "inspect"]
MODEL_ROWS = 2_000


class Measured(NamedTuple):
    ours: Timed
    theirs: Timed
    our_call: float
    their_call: float | None

    def speed_up(self) -> str:
        if not self.theirs.finished:
            return f">{int(self.theirs.seconds / self.ours.seconds)}"
        in_python = f" / {self.their_call / self.our_call:.1f}" if self.their_call else ""
        return f"{self.theirs.seconds / self.ours.seconds:.1f}{in_python}"

    def memory(self) -> str:
        return f"{self.ours.mebibytes:.0f}" + f" / {self.theirs.mebibytes:.0f}" * self.theirs.finished


@cache
def table(rows: int, features: int, seed: int = 17) -> tuple[str, pd.DataFrame]:
    frame, path = generated(rows, features, seed), f"{rows}x{features}-{seed}.csv"
    save(frame, path)
    save(pd.DataFrame({"feature": frame.columns[:-1], "group": pd.RangeIndex(features) // 20}), f"{path}.groups")
    return path, pd.read_csv(path)  # laid out as the peers' frames are


@cache
def models(recipe: str, rows: int, features: int) -> tuple[str, str, str]:
    path, name = table(rows, features, seed=18)[0], f"{recipe}-{rows}-{features}"
    fsclf.train(recipe, path).save(f"{name}.ours")
    peer_seconds(["train", recipe, path, f"{name}.theirs"])
    return f"{name}.ours", f"{name}.theirs", path


def seconds(call: Callable[[], object]) -> float:
    start = time.perf_counter()
    call()
    return time.perf_counter() - start


def peer_seconds(arguments: list[str]) -> float:
    with redirect_stdout(io.StringIO()) as printed:
        getattr(peers, arguments[0])(*arguments[1:])
    return float(printed.getvalue().split()[0])


def least(measure: Callable[[], float]) -> float:
    """The best of up to five runs, as far as they fit in a second."""
    start, found = time.perf_counter(), [measure()]
    while len(found) < 5 and time.perf_counter() - start < 1:
        found.append(measure())
    return min(found)


def compare(arguments: str, peer: str | list[str], call: Callable[[], object]) -> Measured:
    """`peer` is a shell line, or the arguments of `peers.py`."""
    lines = f"{FSCLF} {arguments}", peer if isinstance(peer, str) else " ".join([PEER, *peer])
    ours = timed(lines[0])
    theirs = timed(lines[1], limit=2 * ours.seconds + 2)
    if ours.seconds < 3 and theirs.seconds < 1.6 * ours.seconds:  # too short and too close for one run to tell
        ours, theirs = race(lines, 3)
    their_call = None
    if theirs.finished and isinstance(peer, list):
        cold = float(theirs.output.split()[0])
        their_call = cold if cold > 1 else least(partial(peer_seconds, peer))
    found = Measured(ours, theirs, least(partial(seconds, call)), their_call)
    print(arguments, *(f"{value or 0:.3f}" for value in (ours.seconds, theirs.seconds, *found[2:])), file=sys.stderr)
    return found


def step(name: str, shape: tuple[int, int]) -> Measured:
    path, frame = table(*shape)
    if name in ("fcbf", "c45"):
        save_arff(frame, "table.arff")
    if name in ("fcbf", "spca", "anova"):
        peer = f"{WEKA_RANKING} table.arff" if name == "fcbf" else ["select", name, path]
        return compare(f"select {name} {path}", peer, partial(fsclf.select, name, frame))
    if name in SELECTORS:
        call = partial(fsclf.select, name, frame, feature_groups=(groups := f"{path}.groups"))
        return compare(f"select {name} {path} --feature-groups {groups}", ["select", name, path, groups], call)
    j48 = f"{WEKA} weka.classifiers.trees.J48 -no-cv -t table.arff -d theirs"
    peer = j48 if name == "c45" else ["train", name, path, "theirs"]
    return compare(f"train {name} {path} -o ours", peer, partial(fsclf.train, name, frame))


def command(name: str, shape: tuple[int, int]) -> Measured:
    (path, frame), (verb, _, recipe) = table(*shape), name.partition(" ")
    if verb == "split":
        line = f"split {path} --train a.csv --test b.csv"
        return compare(line, ["split", path], lambda: [side.to_frame() for side in fsclf.split(frame)])
    if verb == "crossval":
        return compare(f"{name} {path}", [verb, recipe, path], partial(fsclf.crossval, recipe, frame))
    ours, theirs, training = models(recipe or "logistic", min(shape[0], MODEL_ROWS), shape[1])
    model = fsclf.load(ours)
    if verb == "predict":
        return compare(f"predict {ours} < <(cat {path})", [verb, theirs, path], partial(model.predict_proba, frame))
    if verb == "drift":
        return compare(f"drift {ours} {path}", [verb, theirs, training, path], partial(fsclf.drift, model, frame))
    if verb == "inspect":
        return compare(f"inspect {ours}", [verb, theirs], partial(fsclf.inspect, ours))
    (scores := fsclf.predict(model, frame)).save("scores.csv")
    return compare("evaluate scores.csv", [verb, "scores.csv"], partial(fsclf.evaluate, scores.to_frame()))


def rows(names: list[str], measure: Callable[..., Measured], shapes: list[tuple[int, int]]) -> Iterator[list[str]]:
    for name in names:
        if not sys.argv[1:] or name in sys.argv[1:]:
            _, long, longer, wide, wider = found = [measure(name, shape) for shape in shapes]
            growth = f"{longer.our_call / long.our_call:.0f}, {wider.our_call / wide.our_call:.0f}"
            yield [f"`{name}`", *(each.speed_up() for each in found), growth, longer.memory(), wider.memory()]


if __name__ == "__main__":
    fsclf.evaluate(fsclf.crossval("rf,xgboost,logistic,svm", generated(4_000, 10), folds=2))  # loads the libraries
    with scratch():
        for title, names, measure, shapes in (
            ("step", SELECTORS + PROJECTIONS + SCORERS + OTHERS, step, FOR_STEPS),
            ("command", COMMANDS, command, FOR_COMMANDS),
        ):
            sizes = [f"{size[0]:,} x {size[1]:,}" for size in shapes]
            header = [title, *sizes, "growth", "MiB, longest", "MiB, widest"]
            show(f"Speed-up of each {title}", header, rows(names, measure, shapes))
