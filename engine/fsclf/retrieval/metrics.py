"""Ranking, and its measures: mean average precision, recall at k and the precision-recall curve."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import numpy as np

from fsclf.retrieval.inputs.captions import Caption

TEXT_TO_IMAGE, IMAGE_TO_TEXT = "text_to_image", "image_to_text"
DEPTH = 50  # the R of MAP@R
RECALL_AT = (1, 5, 10)
CURVE_POINTS = 50
SCORES_AT_ONCE = 1 << 24


def rank(queries: np.ndarray, vectors: np.ndarray, gallery: np.ndarray, top: int) -> tuple[np.ndarray, np.ndarray]:
    """For each query, the best places in `gallery` and their scores.

    The gallery is given as rows of `vectors`, so that equal items tie exactly and keep their order.
    """
    orders, scores = [], []
    step = max(1, SCORES_AT_ONCE // len(gallery))
    for start in range(0, len(queries), step):
        for row in (queries[start : start + step] @ vectors.T)[:, gallery]:
            orders.append(best(row, top))
            scores.append(row[orders[-1]])
    return np.array(orders), np.array(scores)


class Truth:
    """Which rows belong together. Rows of one image are pairs; rows whose images share a label are relevant."""

    def __init__(self, rows: Sequence[Caption]) -> None:
        numbers = {image: at for at, image in enumerate(dict.fromkeys(row.image for row in rows))}
        self.image_of = np.array([*(numbers[row.image] for row in rows), -1])  # place -1: an item from elsewhere
        self.labels: list[set[str]] = [set() for _ in numbers]
        members = defaultdict(list)
        for row, image in zip(rows, self.image_of):
            self.labels[image].update(row.labels)
            for label in row.labels:
                members[label].append(image)
        self.members = {label: np.unique(images) for label, images in members.items()}

    def relevant_to(self, image: int) -> np.ndarray:
        mask = np.zeros(len(self.labels) + 1, bool)
        mask[image] = True
        for label in self.labels[image]:
            mask[self.members[label]] = True
        return mask

    def measure(self, queries: np.ndarray, results: np.ndarray, gallery: np.ndarray, whole: bool) -> dict[str, Any]:
        """Score rankings. All are places in the rows; `whole` says that the results hold every item there is."""
        asked, found = self.image_of[queries], self.image_of[results]
        items_of_image = np.bincount(self.image_of[gallery], minlength=len(self.labels) + 1)
        relevant, available = np.empty(found.shape, bool), np.empty(len(asked))
        for at, image in enumerate(asked):
            is_relevant = self.relevant_to(image)
            relevant[at], available[at] = is_relevant[found[at]], items_of_image[is_relevant].sum()

        scores: dict[str, Any] = {"map": _mean_average_precision(relevant[:, :DEPTH])}
        is_partner, has_partners = found == asked[:, None], items_of_image[asked].any()
        for k in RECALL_AT:
            is_defined = has_partners and (whole or k <= found.shape[1])
            scores[f"recall_at_{k}"] = float(is_partner[:, :k].any(axis=1).mean()) if is_defined else None
        return scores | {"curve": _curve(relevant, available)}


def _mean_average_precision(relevant: np.ndarray) -> float:
    """`relevant` has a row for each query, and a column for each rank."""
    hits = relevant.cumsum(axis=1)
    precision = hits / np.arange(1, hits.shape[1] + 1)
    return float(np.mean((relevant * precision).sum(axis=1) / np.maximum(hits[:, -1], 1)))


def _curve(relevant: np.ndarray, available: np.ndarray) -> dict[str, list]:
    """Mean precision and recall at some ranks. So many relevant items were `available` to each query."""
    ranks = np.unique(np.geomspace(1, relevant.shape[1], CURVE_POINTS).round().astype(int))
    hits = relevant.cumsum(axis=1, dtype=np.int32)[:, ranks - 1]
    return {
        "rank": ranks.tolist(),
        "precision": (hits / ranks).mean(axis=0).tolist(),
        "recall": (hits / np.maximum(available, 1)[:, None]).mean(axis=0).tolist(),
    }


def measure_vectors(rows: Sequence[Caption], images: np.ndarray, texts: np.ndarray) -> dict[str, dict[str, Any]]:
    """Both directions among these rows, from a unit vector for each of their images and for each row's text."""
    truth = Truth(rows)
    captions, firsts = np.arange(len(rows)), np.unique(truth.image_of[:-1], return_index=True)[1]
    first_use: dict[str, int] = {}
    same_text = np.array([first_use.setdefault(row.text, at) for at, row in enumerate(rows)])
    to_images, _ = rank(texts, images, np.arange(len(images)), DEPTH)
    to_texts, _ = rank(images, texts, same_text, DEPTH)
    return {
        TEXT_TO_IMAGE: truth.measure(captions, firsts[to_images], firsts, whole=True),
        IMAGE_TO_TEXT: truth.measure(firsts, to_texts, captions, whole=True),
    }


def best(scores: np.ndarray, top: int) -> np.ndarray:
    """The positions of the `top` highest scores (all if 0), in order. Ties keep their order."""
    floor = np.partition(scores, -top)[-top] if 0 < top < len(scores) else -np.inf
    contenders = np.flatnonzero(scores >= floor)
    return contenders[np.argsort(-scores[contenders], kind="stable")][: top or None]
