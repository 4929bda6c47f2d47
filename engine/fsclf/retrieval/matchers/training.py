"""Training a matcher on captioned images, and saying how it did on those held out."""

import hashlib
import sys
from collections.abc import Iterable, Iterator
from importlib.util import find_spec
from typing import Any, cast

import numpy as np
from threadpoolctl import threadpool_limits

from fsclf.errors import UsageError, require_extra
from fsclf.learning.recipe import Recipe
from fsclf.retrieval.encoders.encoding import CAPTION, IMAGE
from fsclf.retrieval.encoders.features import frozen_features
from fsclf.retrieval.encoders.pretrained import Pretrained, full_name
from fsclf.retrieval.inputs import captions
from fsclf.retrieval.matchers.matcher import Matcher, Sides, as_input, short_digests, through
from fsclf.retrieval.matchers.pairs import Division, Features, Pairs, Scores, divide, merit
from fsclf.retrieval.matchers.projections import canonical_projections, two_dimensional_pca
from fsclf.runtime.chunks import thinned
from fsclf.runtime.files import PathLike
from fsclf.runtime.progress import log
from fsclf.runtime.provenance import versions
from fsclf.steps.matchers import Cae, Cca, Siglip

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
    """Learn from split `train`. Half of the held-out images choose among the tries, and the other half judge."""
    if recipe.names not in RECIPES:
        choices = ", ".join("+".join(names) for names in RECIPES)
        raise UsageError(f"{recipe.text} is not one of {choices}; `fsclf index` uses SigLIP with no training")
    _require_libraries(recipe)
    table = captions.read(source, **reading).located(images)
    division = divide(table, seed)
    first, last = cast(Siglip | Cae, recipe.steps[0]), cast(Cae | Cca, recipe.steps[-1])
    encoder = Pretrained(full_name(first.encoder), fast=isinstance(first, Siglip) and first.fast, device=device)
    on_siglip = first is not last
    if encoder.reads_text != on_siglip:
        needed = "SigLIP" if on_siglip else "a ResNet"
        raise UsageError(f"{recipe.names[0]}:encoder takes {needed}, which {first.encoder} is not")

    with threadpool_limits(1):  # so that --jobs cannot change a sum; the encoder has threads of its own
        if isinstance(first, Siglip):
            sides = _fit_on_siglip(last, encoder, division, seed)
        else:
            sides = _fit_on_resnet(first, encoder, division, seed)
        validation = {recipe.text: _judge(sides, encoder, division.judging)}
        if on_siglip:
            validation[UNTRAINED] = _judge(Sides((), ()), encoder, division.judging)
    _report(validation, recipe.text, len(division.judging.images))

    training_data = division.trained_on, [(row.text, row.labels) for row in division.train.rows]
    return Matcher(
        recipe=recipe.text,
        seed=seed,
        versions=versions(),
        encoder=encoder.name,
        weights=encoder.digest,
        fast=encoder.fast,
        image_layers=sides.image,
        text_layers=sides.text,
        trained_on=short_digests(division.trained_on),
        training={
            "data": table.name,
            "digest": hashlib.sha256(ascii(training_data).encode()).hexdigest()[:16],
            "images": len(division.train.images),
            "captions": len(division.train.rows),
            "choosing_images": len(division.choosing.images),
            "validation_images": len(division.judging.images),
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


def _fit_on_siglip(settings: Cae | Cca, encoder: Pretrained, division: Division, seed: int) -> Sides:
    def features(pairs: Pairs) -> Features:
        images, texts = _inputs(encoder, IMAGE, pairs.images), _inputs(encoder, CAPTION, pairs.texts)
        return Features(pairs, np.array(list(images)), np.array(list(texts)))

    train, choosing = features(division.train), features(division.choosing)
    if isinstance(settings, Cca):
        return _fit_cca(settings, train, choosing)
    from fsclf.retrieval.matchers.autoencoding import fit

    return fit(settings, train, choosing, seed, encoder.device)


def _fit_cca(settings: Cca, train: Features, choosing: Features) -> Sides:
    assert train.texts is not None and choosing.texts is not None
    ridges = [settings.ridge] if settings.ridge else RIDGES
    sizes = [settings.components] if settings.components else SIZES
    image_of_row, text_of_row = train.pairs.places.T
    projections = canonical_projections(train.images[image_of_row], train.texts[text_of_row], ridges, sizes)
    candidates = (Sides((image,), (text,)) for image, text in projections)
    images, texts = choosing.images, choosing.texts
    return max(candidates, key=lambda sides: merit(_measure(sides, choosing.pairs, images, texts)))


def _fit_on_resnet(settings: Cae, encoder: Pretrained, division: Division, seed: int) -> Sides:
    from fsclf.retrieval.matchers.autoencoding import fit

    kernel = None
    if settings.components:
        sample = _inputs(encoder, IMAGE, thinned(division.train.images, MAPS_FOR_2DPCA))
        kernel = two_dimensional_pca(sample, settings.components)

    def features(pairs: Pairs) -> Features:
        maps = _inputs(encoder, IMAGE, pairs.images)
        return Features(pairs, np.array([kernel(each) if kernel else each for each in maps]), None)

    train = _with_labels_as_captions(division.train) if settings.labels else division.train
    sides = fit(settings, features(train), features(division.choosing), seed, encoder.device)
    return Sides((kernel, *sides.image), sides.text) if kernel else sides


def _inputs(encoder: Pretrained, kind: str, names: list[str]) -> Iterator[np.ndarray]:
    """Photos or texts as the first learnt layer takes them."""
    return map(as_input, frozen_features(encoder, kind, names))


def _judge(sides: Sides, encoder: Pretrained, pairs: Pairs) -> Scores:
    texts = _inputs(encoder, CAPTION, pairs.texts) if encoder.reads_text else pairs.texts
    return _measure(sides, pairs, _inputs(encoder, IMAGE, pairs.images), texts)


def _measure(sides: Sides, pairs: Pairs, images: Iterable[np.ndarray], texts: Iterable[Any]) -> Scores:
    return pairs.measure(through(sides.image, images), through(sides.text, texts))


def _with_labels_as_captions(pairs: Pairs) -> Pairs:
    """People search by the names of their labels, which captions may never use."""
    named = {(row.image, label): row._replace(text=label) for row in pairs.rows for label in row.labels}
    return Pairs([*pairs.rows, *named.values()])


def _report(validation: dict[str, Scores], recipe: str, images: int) -> None:
    log.info(f"on {images:,} validation images that chose nothing, averaged over both directions:")
    width = max(map(len, validation))
    for name, scores in validation.items():
        log.info(f"  {name:{width}}  " + "  ".join(f"{key} {value:.3f}" for key, value in scores.items()))
    if UNTRAINED in validation and merit(validation[recipe]) <= merit(validation[UNTRAINED]):
        log.warning("training did not help: untrained SigLIP does as well in validation; index without --model")
