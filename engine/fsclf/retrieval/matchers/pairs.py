"""The captioned images that a matcher learns from, with whole images held out for validation."""

from dataclasses import dataclass
from functools import cached_property
from typing import TypeAlias

import numpy as np

from fsclf.errors import DataError
from fsclf.retrieval.inputs import photos
from fsclf.retrieval.inputs.captions import Caption, Captions
from fsclf.retrieval.metrics import RECALL_AT, measure_vectors
from fsclf.runtime.progress import log

FEWEST_IMAGES = 8
HELD_OUT, MOST_HELD_OUT = 0.1, 1_000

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


def merit(scores: Scores) -> float:
    """What training maximises: finding the right kind of thing and finding the very thing count equally."""
    return (scores["map"] + float(np.mean([scores[f"recall_at_{k}"] for k in RECALL_AT]))) / 2


def divide(table: Captions, seed: int) -> tuple[Pairs, Pairs, list[bytes]]:
    """The training and validation pairs, and the training photos' digests. Other splits are never opened."""
    split_of: dict[str, str] = {}
    for row in table.rows:
        if split_of.setdefault(row.image, row.split) != row.split:
            raise DataError(
                f"{table.name}, {row.place}: this image is also in split {split_of[row.image]!r}; keep it in one"
            )
    has_splits = any(split_of.values())
    train = table.only("train" if has_splits else None).require_images().rows
    val = table.only("val").require_images().rows if "val" in split_of.values() else []
    if strays := [row for row in table.rows if has_splits and row.split not in ("train", "val", "test")]:
        log.warning(f"left out {len(strays):,} captions in neither train, val nor test, first at {strays[0].place}")
    digest = {image: photos.digest(image) for image in dict.fromkeys(row.image for row in train + val)}
    available = list(dict.fromkeys(digest[row.image] for row in train))  # copies of a photo count as one
    if len(available) < FEWEST_IMAGES:
        raise DataError(
            f"{table.name} has {len(available)} images to train on; "
            f"that needs {FEWEST_IMAGES} at the least, and hundreds to do well"
        )

    random = np.random.default_rng(seed)
    if unseen := sorted({digest[row.image] for row in val} - set(available)):
        count, pool = MOST_HELD_OUT, unseen
    else:
        count, pool, val = int(np.clip(len(available) * HELD_OUT, 2, MOST_HELD_OUT)), sorted(available), train
    held = {pool[at] for at in random.permutation(len(pool))[:count]}
    if len(held) < 20:
        log.warning(f"only {len(held)} images are held out, so the validation figures say little")
    return (
        Pairs([row for row in train if digest[row.image] not in held]),
        Pairs([row for row in val if digest[row.image] in held]),
        [photo for photo in available if photo not in held],
    )
