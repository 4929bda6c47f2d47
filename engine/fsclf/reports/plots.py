"""Pictures of curves, by matplotlib."""

import io
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import matplotlib
from matplotlib.figure import Figure

from fsclf.errors import UsageError
from fsclf.runtime.files import PathLike, replacing
from fsclf.validation.curves import Scores

STYLE: Any = {
    "text.parse_math": False,  # names with dollar signs stay text
    "svg.fonttype": "none",
    "svg.hashsalt": "fsclf",
    "axes.spines.top": False,
    "axes.spines.right": False,
    "legend.frameon": False,
    "legend.fontsize": "small",
}
GUIDE: Any = {"color": "0.7", "linestyle": ":", "linewidth": 1}
PANEL = 4.2  # inches


@contextmanager
def saved_figure(path: PathLike, panels: int) -> Iterator[Any]:
    """Axes side by side, which are written to a PNG or SVG file when the block ends."""
    kind = Path(path).suffix.lower().lstrip(".")
    if kind not in ("png", "svg"):
        raise UsageError(f"--plot writes .png or .svg, not {str(path)!r}")
    with replacing(path) as file, _figure(file, kind, panels) as axes:
        yield axes


def save_curves(scores: list[Scores], path: PathLike) -> None:
    with saved_figure(path, 2) as (left, right):
        roc(left, scores)
        precision_recall(right, scores)


def as_svg(draw: Any, scores: list[Scores]) -> bytes:
    with _figure(file := io.BytesIO(), "svg", 1) as (axis,):
        draw(axis, scores)
    return file.getvalue()


def roc(axis: Any, scores: list[Scores]) -> None:
    axis.plot([0, 1], [0, 1], **GUIDE)
    lines = [axis.plot(*each.roc())[0] for each in scores]
    finish(axis, "ROC", "false positive rate", "recall", lines, [each.name for each in scores])


def precision_recall(axis: Any, scores: list[Scores]) -> None:
    lines = [axis.plot(*each.precision_recall(), drawstyle="steps-pre")[0] for each in scores]
    finish(axis, "Precision and recall", "recall", "precision", lines, [each.name for each in scores])


def calibration(axis: Any, scores: list[Scores]) -> None:
    points = [[(band["expected"], band["observed"]) for band in each.bands()] for each in scores]
    top = min(1, 1.1 * max(max(point) for curve in points for point in curve)) or 1
    axis.plot([0, top], [0, top], **GUIDE)
    lines = [axis.plot(*zip(*curve), marker="o", markersize=4)[0] for curve in points]
    finish(axis, "Calibration", "mean probability", "observed rate", lines, [each.name for each in scores], top)


def ks(axis: Any, scores: list[Scores]) -> None:
    flagged, positives, negatives = scores[0].captured()
    widest = abs(positives - negatives).argmax()
    lines = axis.plot(flagged, positives, flagged, negatives)
    axis.vlines(flagged[widest], negatives[widest], positives[widest], color="0.2", linewidth=1)
    title = f"KS: {scores[0].name[:30]}"
    finish(axis, title, "share of rows, highest score first", "share reached", lines, ["positives", "negatives"])


def finish(axis: Any, title: str, x: str, y: str, lines: list[Any], names: list[str], top: float = 1) -> None:
    limits = (-0.02 * top, 1.02 * top)
    axis.set(title=title, xlabel=x, ylabel=y, xlim=limits, ylim=limits)
    axis.legend(lines, ["".join(filter(str.isprintable, name[-48:])) for name in names])


@contextmanager
def _figure(file: Any, kind: str, panels: int) -> Iterator[Any]:
    with matplotlib.rc_context(STYLE), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")  # an SVG's viewer has more fonts than matplotlib
        figure = Figure((PANEL * panels, PANEL), layout="constrained")
        yield figure.subplots(1, panels, squeeze=False)[0]
        figure.savefig(file, format=kind, dpi=130, metadata={"Date": None} if kind == "svg" else None)
