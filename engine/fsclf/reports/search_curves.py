"""Precision-recall curves of search runs: a panel for each direction, and a line for each run."""

from typing import Any

from fsclf.reports import plots
from fsclf.runtime.files import PathLike


def save_curves(results: list[dict[str, Any]], path: PathLike) -> None:
    directions = list(dict.fromkeys(result["direction"] for result in results))
    with plots.saved_figure(path, len(directions)) as axes:
        for axis, direction in zip(axes, directions):
            runs = [result for result in results if result["direction"] == direction]
            lines = [axis.plot(run["curve"]["recall"], run["curve"]["precision"])[0] for run in runs]
            names = [f"{run['dataset']} (MAP {run['map']:.3f})" for run in runs]
            plots.finish(axis, direction.replace("_", " ").capitalize(), "recall", "precision", lines, names)
