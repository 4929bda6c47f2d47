"""The captioned images that a matcher learns from, with whole images held out to choose by and to judge by."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, TypeAlias

import numpy as np

from fsclf.errors import DataError
from fsclf.retrieval.inputs import photos
from fsclf.retrieval.inputs.captions import Caption, Captions
from fsclf.retrieval.metrics import RECALL_AT, measure_vectors
from fsclf.runtime.progress import log

FEWEST_IMAGES = 8
HELD_OUT = 0.1
FEWEST_HELD_OUT, MOST_HELD_OUT = 4, 1_000
FEW_TO_JUDGE = 20

Scores: TypeAlias = dict[str, float]


@dataclass(frozen=True)
class Pairs:
    rows: list[Caption]

    @cached_property
    def images(self) -> list[str]:
        return list(dict.fromkeys(row.image for row in self.rows))

    @cached_property
    def texts(self) -> list[str]:
        return list(dict.fromkeys(row.text for row in self.rows))

    @cached_property
    def places(self) -> np.ndarray:
        """For each row, where it is in `images` and in `texts`."""
        images, texts = ({name: at for at, name in enumerate(names)} for names in (self.images, self.texts))
        return np.array([(images[row.image], texts[row.text]) for row in self.rows])

    def measure(self, images: np.ndarray, texts: np.ndarray) -> Scores:
        """MAP and recall, averaged over both directions, from unit vectors for `images` and `texts`."""
        directions = measure_vectors(self.rows, images, texts[self.places[:, 1]]).values()
        keys = ("map", *(f"recall_at_{k}" for k in RECALL_AT))
        return {key: float(np.mean([scores[key] for scores in directions])) for key in keys}


@dataclass(frozen=True)
class Features:
    """Some pairs once encoded: an array for each image, and a vector for each text unless words are read."""

    pairs: Pairs
    images: np.ndarray
    texts: np.ndarray | None


class Division(NamedTuple):
    """The best of many tries looks better on the images that picked it than it is, so other images judge it."""

    train: Pairs
    choosing: Pairs  # these choose the epoch, the blend or the ridge
    judging: Pairs  # these give the validation figures
    trained_on: list[bytes]  # the digests of the training photos


def merit(scores: Scores) -> float:
    """What training maximises: finding the right kind of thing and finding the very thing count equally."""
    return (scores["map"] + float(np.mean([scores[f"recall_at_{k}"] for k in RECALL_AT]))) / 2


def divide(table: Captions, seed: int) -> Division:
    """Hold out split `val`, or else a tenth of the training images, and halve that. Other splits are never opened."""
    train, val = _train_and_val(table)
    digest = {image: photos.digest(image) for image in dict.fromkeys(row.image for row in train + val)}
    available = list(dict.fromkeys(digest[row.image] for row in train))  # copies of a file count as one
    if len(available) < FEWEST_IMAGES:
        raise DataError(
            f"{table.name} has {len(available)} images to train on; "
            f"that needs {FEWEST_IMAGES} at the least, and hundreds to do well"
        )

    pool, count = sorted({digest[row.image] for row in val} - set(available)), MOST_HELD_OUT
    if len(pool) < FEWEST_HELD_OUT:
        val, pool = train, sorted(available)
        count = int(np.clip(len(available) * HELD_OUT, FEWEST_HELD_OUT, MOST_HELD_OUT))
    held_out = [pool[at] for at in np.random.default_rng(seed).permutation(len(pool))[:count]]
    choosing, judging = set(held_out[::2]), set(held_out[1::2])
    if len(judging) < FEW_TO_JUDGE:
        log.warning(f"only {len(judging)} images are left to judge by, so the validation figures say little")
    trained_on = [photo for photo in available if photo not in choosing and photo not in judging]

    def pairs_of(rows: list[Caption], digests: set[bytes]) -> Pairs:
        return Pairs([row for row in rows if digest[row.image] in digests])

    return Division(pairs_of(train, set(trained_on)), pairs_of(val, choosing), pairs_of(val, judging), trained_on)


def _train_and_val(table: Captions) -> tuple[list[Caption], list[Caption]]:
    split_of: dict[str, str] = {}
    for row in table.rows:
        if split_of.setdefault(row.image, row.split) != row.split:
            raise DataError(
                f"{table.name}, {row.place}: this image is also in split {split_of[row.image]!r}; keep it in one"
            )
    if not any(split_of.values()):
        return table.require_images().rows, []
    train = table.only("train").require_images().rows
    val = table.only("val").require_images().rows if "val" in split_of.values() else []
    if strays := [row for row in table.rows if row.split not in ("train", "val", "test")]:
        log.warning(f"left out {len(strays):,} captions in neither train, val nor test, first at {strays[0].place}")
    return train, val
