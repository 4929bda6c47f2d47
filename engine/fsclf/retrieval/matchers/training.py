"""Training a matcher on captioned images, and saying how it did on those held out."""

import hashlib
import sys
from collections.abc import Iterator
from importlib.util import find_spec
from typing import Any

import numpy as np
from threadpoolctl import threadpool_limits

from fsclf.errors import UsageError, require_extra
from fsclf.learning.recipe import Recipe
from fsclf.retrieval.encoders.encoding import CAPTION, IMAGE, unit
from fsclf.retrieval.encoders.features import frozen_features
from fsclf.retrieval.encoders.pretrained import Pretrained, full_name
from fsclf.retrieval.inputs import captions
from fsclf.retrieval.matchers.matcher import Layers, Matcher, Sides, as_input, short_digests, through
from fsclf.retrieval.matchers.pairs import Pairs, Scores, divide, merit
from fsclf.retrieval.matchers.projections import canonical_projections, two_dimensional_pca
from fsclf.runtime.chunks import thinned
from fsclf.runtime.files import PathLike
from fsclf.runtime.progress import log
from fsclf.runtime.provenance import versions
from fsclf.steps.matchers import Cae, Cca

RECIPES = (("cae",), ("siglip", "cae"), ("siglip", "cca"))
UNTRAINED = "untrained siglip"
RIDGES, SIZES = (0.03, 0.1, 0.3, 1.0, 3.0), (16, 32, 64, 128)
MAPS_FOR_2DPCA = 2_000


def train_matcher(
    recipe: Recipe,
    source: Any,
    images: PathLike | None = None,
    seed: int = 0,
    device: str = "auto",
    **reading: Any,
) -> Matcher:
    """Learn from split `train` and stop early on `val`; without them, hold out a tenth of the images."""
    if recipe.names not in RECIPES:
        choices = ", ".join("+".join(names) for names in RECIPES)
        raise UsageError(f"{recipe.text} is not one of {choices}; `fsclf index` uses SigLIP with no training")
    _require_libraries(recipe)
    table = captions.read(source, **reading).located(images)
    train, val, digests = divide(table, seed)
    first, last = recipe.steps[0], recipe.steps[-1]
    encoder = Pretrained(full_name(first.encoder), fast=getattr(first, "fast", False), device=device)
    on_siglip = first is not last
    if encoder.reads_text != on_siglip:
        needed = "SigLIP" if on_siglip else "a ResNet"
        raise UsageError(f"{recipe.names[0]}:encoder takes {needed}, which {first.encoder} is not")
    with threadpool_limits(1):  # so that --jobs cannot change a sum; the encoder has threads of its own
        sides, *scores = (_on_siglip if on_siglip else _on_resnet)(last, encoder, train, val, seed)
    validation = dict(zip((recipe.text, UNTRAINED), scores))
    learnt = digests, [(row.text, row.labels) for row in train.rows]
    _report(validation, recipe.text, len(val.images))
    return Matcher(
        recipe=recipe.text,
        seed=seed,
        versions=versions(),
        encoder=encoder.name,
        weights=encoder.digest,
        fast=encoder.fast,
        image_layers=sides.image,
        text_layers=sides.text,
        trained_on=short_digests(digests),
        training={
            "data": table.name,
            "digest": hashlib.sha256(ascii(learnt).encode()).hexdigest()[:16],
            "images": len(train.images),
            "captions": len(train.rows),
            "validation_images": len(val.images),
        },
        validation=validation,
    )


def _require_libraries(recipe: Recipe) -> None:
    if "cae" in recipe.names:
        require_extra("cae", "torch")
    if recipe.names == ("cae",):
        if sys.version_info >= (3, 14) and not find_spec("gensim"):
            raise UsageError("cae needs gensim, which does not build on Python 3.14; use siglip+cae, or Python 3.13")
        require_extra("cae", "gensim")
    require_extra("search", "PIL", "onnxruntime")


def _on_siglip(
    settings: Cae | Cca, encoder: Pretrained, train: Pairs, val: Pairs, seed: int
) -> tuple[Sides, Scores, Scores]:
    """The layers, their validation scores, and those of SigLIP alone."""

    def vectors(kind: str, inputs: list[str]) -> np.ndarray:
        return unit(np.array(list(frozen_features(encoder, kind, inputs))))

    def measure(sides: Sides) -> Scores:
        return val.measure(*map(through, sides, held))

    images, texts = vectors(IMAGE, train.images), vectors(CAPTION, train.texts)
    held = vectors(IMAGE, val.images), vectors(CAPTION, val.texts)
    if isinstance(settings, Cca):
        ridges = [settings.ridge] if settings.ridge else RIDGES
        sizes = [settings.components] if settings.components else SIZES
        options = canonical_projections(images[train.places[:, 0]], texts[train.places[:, 1]], ridges, sizes)
        sides = max((Sides((image,), (text,)) for image, text in options), key=lambda sides: merit(measure(sides)))
    else:
        from fsclf.retrieval.matchers.autoencoding import Features, fit

        sides = fit(settings, Features(train, images, texts), Features(val, *held), seed, encoder.device)
    return sides, measure(sides), val.measure(*held)


def _on_resnet(settings: Cae, encoder: Pretrained, train: Pairs, val: Pairs, seed: int) -> tuple[Sides, Scores]:
    from fsclf.retrieval.matchers.autoencoding import Features, fit

    def maps(images: list[str]) -> Iterator[np.ndarray]:
        return map(as_input, frozen_features(encoder, IMAGE, images))

    kernel: Layers = ()
    if settings.components:
        kernel = (two_dimensional_pca(maps(thinned(train.images, MAPS_FOR_2DPCA)), settings.components),)
    learning, held = (
        Features(pairs, np.array([kernel[0](A) if kernel else A for A in maps(pairs.images)]), None)
        for pairs in (_with_labels_as_captions(train) if settings.labels else train, val)
    )
    sides = fit(settings, learning, held, seed, encoder.device)
    scores = val.measure(through(sides.image, held.images), through(sides.text, val.texts))
    return Sides((*kernel, *sides.image), sides.text), scores


def _with_labels_as_captions(pairs: Pairs) -> Pairs:
    """People search by the names of their labels, which captions may never use."""
    named = {(row.image, label): row._replace(text=label) for row in pairs.rows for label in row.labels}
    return Pairs([*pairs.rows, *named.values()])


def _report(validation: dict[str, Scores], recipe: str, images: int) -> None:
    log.info(f"on the {images:,} validation images, averaged over both directions:")
    width = max(map(len, validation))
    for name, scores in validation.items():
        log.info(f"  {name:{width}}  " + "  ".join(f"{key} {value:.3f}" for key, value in scores.items()))
    if UNTRAINED in validation and merit(validation[recipe]) <= merit(validation[UNTRAINED]):
        log.warning("training did not help: untrained SigLIP does as well in validation; index without --model")
