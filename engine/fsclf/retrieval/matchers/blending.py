"""Choosing how a trained autoencoder ranks: by its joint layer, its predicted labels and its input, in some blend."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from fsclf.retrieval.matchers.layers import Discount, Reader, View
from fsclf.retrieval.matchers.matcher import Sides
from fsclf.retrieval.matchers.pairs import Features, merit
from fsclf.runtime.chunks import thinned

MOST_KEPT = 2_000  # training images, and captions, by which hubs are judged


class Blend(NamedTuple):
    """The weights of the predicted labels and of the input, where the joint layer has 1."""

    labels: float
    inputs: float


@dataclass(frozen=True)
class Views:
    """The autoencoder as it stands after an epoch."""

    image: View
    text: View
    reader: Reader | None  # if texts come as words

    def parts(self, features: Features, most: int | None = None) -> tuple[list[np.ndarray], list[np.ndarray]]:
        """The three parts that are blended, for the images and for the texts; for a sample if there are over `most`."""
        images = features.images
        texts: Any = features.pairs.texts if features.texts is None else features.texts
        if most:
            images, texts = thinned(images, most), thinned(texts, most)
        return _parts(self.image, images), _parts(self.text, map(self.reader, texts) if self.reader else texts)


def best_blend(
    views: Views, blends: Sequence[Blend], choosing: Features, train: Features | None = None
) -> tuple[float, Sides]:
    """The highest merit on the choosing images, and its layers. With `train`, discounting hubs is tried too."""
    return max(_candidates(views, blends, choosing, train), key=lambda candidate: candidate[0])


def _candidates(
    views: Views, blends: Sequence[Blend], choosing: Features, train: Features | None
) -> Iterator[tuple[float, Sides]]:
    image_parts, text_parts = views.parts(choosing)
    training_parts = views.parts(train, MOST_KEPT) if train else None
    reading = (views.reader,) if views.reader else ()
    for blend in blends:
        image_view = replace(views.image, label_weight=blend.labels, given_weight=blend.inputs)
        text_view = replace(views.text, label_weight=blend.labels, given_weight=blend.inputs)
        images, texts = image_view.blended(*image_parts), text_view.blended(*text_parts)
        yield merit(choosing.pairs.measure(images, texts)), Sides((image_view,), (*reading, text_view))
        if training_parts:
            image_discount = Discount(text_view.blended(*training_parts[1]).astype(np.float16), side=0)
            text_discount = Discount(image_view.blended(*training_parts[0]).astype(np.float16), side=1)
            scores = choosing.pairs.measure(image_discount(images), text_discount(texts))
            yield merit(scores), Sides((image_view, image_discount), (*reading, text_view, text_discount))


def _parts(view: View, inputs: Iterable[np.ndarray]) -> list[np.ndarray]:
    return [np.array(part) for part in zip(*map(view.parts, inputs))]
