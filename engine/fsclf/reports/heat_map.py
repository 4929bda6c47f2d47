"""A signature as a heat map: a row for each feature, and a column for each sample, with the samples by class."""

from typing import Any

import matplotlib
import numpy as np

from fsclf.learning.folds import draw
from fsclf.learning.preparation import scaled
from fsclf.reports.plots import printable, saved_figure
from fsclf.runtime.files import PathLike
from fsclf.tables.dataset import Dataset

MOST_FEATURES = 100
MOST_SAMPLES = 300  # of a class
MOST_NAMED_CLASSES = 30
LARGEST_Z = 2.5
WIDTH, ROW_HEIGHT, MARGINS = 8.0, 0.17, 1.6  # inches


def save_heat_map(data: Dataset, recipe: str, path: PathLike) -> None:
    """Draw the numeric features of these rows as z-scores. Of many, draw those that part the classes best."""
    numeric = data.only(np.flatnonzero(data.columns.levels == 0))
    with saved_figure(path, 1) as (axis,):
        if not numeric.columns.names:
            axis.set(title=f"{printable(recipe, 30)} kept no numeric feature")
            axis.set_axis_off()
            return
        z_scores = scaled(numeric, "standard").X
        features = _feature_order(np.nan_to_num(z_scores), data)
        samples = draw(data.y, np.full(len(data.classes), MOST_SAMPLES), np.random.default_rng(0))
        samples = samples[np.argsort(data.y[samples], kind="stable")]

        axis.figure.set_size_inches(WIDTH, MARGINS + ROW_HEIGHT * max(len(features), 6))
        _draw_cells(axis, z_scores[np.ix_(samples, features)].T)
        _mark_classes(axis, data, np.bincount(data.y[samples]))
        axis.set_yticks(range(len(features)), [printable(numeric.columns.names[at], 32) for at in features], size=8)
        kept = data.X.shape[1]
        shown = f"{len(features)} of the {kept:,}" if len(features) < kept else f"{kept}"
        sampled = f", at most {MOST_SAMPLES} of a class" if len(samples) < len(data.y) else ""
        axis.set(title=f"{printable(recipe, 40)}: {shown} feature{'s' * (kept > 1)} kept", xlabel=f"samples{sampled}")


def _feature_order(z_scores: np.ndarray, data: Dataset) -> np.ndarray:
    """The strongest features, grouped by the class in which they are highest, and by strength within that."""
    class_means = (data.indicators / data.class_counts).T @ z_scores
    strongest = np.argsort(-np.ptp(class_means, axis=0), kind="stable")[:MOST_FEATURES]
    return strongest[np.argsort(class_means[:, strongest].argmax(axis=0), kind="stable")]


def _draw_cells(axis: Any, z_scores: np.ndarray) -> None:
    colours = matplotlib.colormaps["RdBu_r"].with_extremes(bad="0.6")  # a blank is grey
    image = axis.imshow(z_scores, colours, aspect="auto", interpolation="nearest", vmin=-LARGEST_Z, vmax=LARGEST_Z)
    shrink = min(1, 12 / len(z_scores))
    axis.figure.colorbar(image, label="z-score", extend="both", shrink=shrink, aspect=12, pad=0.02)
    axis.spines[:].set_visible(False)


def _mark_classes(axis: Any, data: Dataset, widths: np.ndarray) -> None:
    ends = np.cumsum(widths) - 0.5
    for end in ends[:-1]:
        axis.axvline(end, color="black", linewidth=1.2)
    names = [f"{printable(name, 24)} ({count:,})" for name, count in zip(data.classes, data.class_counts)]
    is_crowded = max(map(len, names)) > 70 * widths.min() / widths.sum()  # about 70 characters fit across
    axis.set_xticks(ends - widths / 2, names, rotation=90 * is_crowded)
    axis.xaxis.tick_top()
    axis.tick_params(length=0, labeltop=len(names) <= MOST_NAMED_CLASSES)
