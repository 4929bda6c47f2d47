"""Pictures of curves, by matplotlib."""

import io
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

import matplotlib
from matplotlib.figure import Figure
from matplotlib.rcsetup import cycler

from fsclf.errors import UsageError
from fsclf.runtime.files import PathLike, replacing
from fsclf.validation.curves import Scores, in_panels
from fsclf.validation.predictions.reading import Entry
from fsclf.validation.results import Result

STYLE: Any = {
    "text.parse_math": False,  # names with dollar signs stay text
    "svg.fonttype": "none",
    "svg.hashsalt": "fsclf",
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.prop_cycle": cycler(linestyle=["-", "--", ":"]) * matplotlib.rcParamsDefault["axes.prop_cycle"],
    "legend.frameon": False,
    "legend.fontsize": "small",
}
GUIDE: Any = {"color": "0.7", "linestyle": ":", "linewidth": 1}
PANEL, PANEL_ON_A_PAGE = 4.2, 3.3  # inches
MOST_ROWS = 100  # of panels; a taller picture is past what PNG writers take
MOST_NAMED = 20  # lines in a legend


@contextmanager
def saved_figure(path: PathLike, panels: int, rows: int = 1) -> Iterator[Any]:
    """Rows of axes, as one flat list, which are written to a PNG or SVG file when the block ends."""
    kind = Path(path).suffix.lower().lstrip(".")
    if kind not in ("png", "svg"):
        raise UsageError(f"--plot writes .png or .svg, not {str(path)!r}")
    with replacing(path) as file, _figure(file, kind, panels, rows) as axes:
        yield axes


def save_curves(entries: list[Entry], results: list[Result], path: PathLike) -> None:
    """Rows of ROC and precision-recall curves, and below them any Kaplan-Meier curves."""
    panels = in_panels(entries)
    drawings: list[tuple[Any, Any]] = [(draw, scores) for scores in panels for draw in (roc, precision_recall)]
    drawings += [(survival, result) for result in results if "survival" in result]
    rows = max(-(-len(drawings) // 2), 1)
    if rows > MOST_ROWS:
        raise UsageError(f"--plot draws up to {MOST_ROWS} rows of curves, not {rows:,}; evaluate fewer data sets")
    with saved_figure(path, 2, rows) as axes:
        for axis, (draw, subject) in zip(axes, drawings):
            draw(axis, subject)
        for axis in axes[len(drawings) :]:
            axis.set_axis_off()


def as_svg(draw: Callable[[Any, Any], None], subject: object) -> bytes:
    file = io.BytesIO()
    with _figure(file, "svg", 1, 1, PANEL_ON_A_PAGE) as (axis,):
        draw(axis, subject)
    return file.getvalue()


def roc(axis: Any, curves: list[Scores]) -> None:
    axis.plot([0, 1], [0, 1], **GUIDE)
    lines = [axis.plot(*curve.roc())[0] for curve in curves]
    finish(axis, "ROC", "false positive rate", "recall", lines, [curve.name for curve in curves])


def precision_recall(axis: Any, curves: list[Scores]) -> None:
    lines = [axis.plot(*curve.precision_recall(), drawstyle="steps-pre")[0] for curve in curves]
    finish(axis, "Precision and recall", "recall", "precision", lines, [curve.name for curve in curves])


def calibration(axis: Any, curves: list[Scores]) -> None:
    points = [curve.reliability() for curve in curves]
    top = min(1, 1.1 * max(max(*expected, *observed) for expected, observed in points)) or 1
    axis.plot([0, top], [0, top], **GUIDE)
    lines = [axis.plot(expected, observed, marker="o", markersize=4)[0] for expected, observed in points]
    finish(axis, "Calibration", "mean probability", "observed rate", lines, [curve.name for curve in curves], top)


def ks(axis: Any, curves: list[Scores]) -> None:
    """The widest gap between the classes, for the first of the curves."""
    flagged, positives, negatives = curves[0].captured()
    widest = abs(positives - negatives).argmax()
    lines = axis.plot(flagged, positives, flagged, negatives)
    axis.vlines(flagged[widest], negatives[widest], positives[widest], color="0.2", linewidth=1)
    title = f"KS: {printable(curves[0].name, 24)}"
    finish(axis, title, "share of rows, highest score first", "share reached", lines, ["positives", "negatives"])


def survival(axis: Any, result: Result) -> None:
    curves = result["survival"]
    lines = [axis.step([0, *each["times"]], [1, *each["survival"]], where="post")[0] for each in curves.values()]
    names = [f"predicted {name} ({each['n']:,} rows)" for name, each in curves.items()]
    title = f"Kaplan-Meier: {printable(result['recipe'], 16)}" if result["recipe"] else "Kaplan-Meier"
    finish(axis, title, "follow-up", "share without the event", lines, names)
    axis.autoscale(axis="x")


def finish(axis: Any, title: str, x: str, y: str, lines: list[Any], names: list[str], top: float = 1) -> None:
    """Label the axes, which run from 0 to `top`, and name the lines."""
    limits = (-0.02 * top, 1.02 * top)
    axis.set(title=title, xlabel=x, ylabel=y, xlim=limits, ylim=limits)
    if len(lines) <= MOST_NAMED:
        axis.legend(lines, [printable(name, 48) for name in names])


def printable(name: str, most: int) -> str:
    return "".join(filter(str.isprintable, name[-most:]))


@contextmanager
def _figure(file: IO[bytes], kind: str, panels: int, rows: int, size: float = PANEL) -> Iterator[Any]:
    with matplotlib.rc_context(STYLE), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")  # an SVG's viewer has more fonts than matplotlib
        figure = Figure((size * panels, size * rows), layout="constrained")
        yield figure.subplots(rows, panels, squeeze=False).ravel()
        figure.savefig(file, format=kind, dpi=130, metadata={"Date": None} if kind == "svg" else None)
