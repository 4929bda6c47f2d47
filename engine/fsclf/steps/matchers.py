"""The steps that match images with text: `cae`, `siglip+cae` and `siglip+cca`."""

from dataclasses import dataclass

from fsclf.learning.step import Step, setting

SIGLIP = "google/siglip2-base-patch16-224"
RESNET = "microsoft/resnet-50"


@dataclass(frozen=True)
class Siglip(Step):
    """SigLIP's two frozen encoders, as the features for cae or cca."""

    encoder: str = setting(SIGLIP, "a hub name or a folder")
    fast: bool = setting(False, "read images at a lower resolution")


@dataclass(frozen=True)
class Cae(Step):
    """The cross-modal convolutional autoencoder: on ResNet-50 and word2vec, or on SigLIP's features."""

    width: int = setting(256, "units in each layer", low=2, high=4096)
    epochs: int = setting(40, "passes over the captions at most; it stops early", low=1)
    correlation: float = setting(0.05, "multiplies the paper's three correlation weights")
    cross: float = setting(1.0, "weight of rebuilding both views from one")
    contrastive: float = setting(1.0, "weight of the contrastive term, which the paper lacks")
    labels: float = setting(1.0, "weight of the label head")
    blend: bool = setting(True, "also rank by predicted labels and SigLIP, and discount hubs, where that helps")
    components: int = setting(128, "channels kept by 2DPCA, or 0 for all (not after siglip)")
    encoder: str = setting(RESNET, "the ResNet's hub name or folder (not after siglip)")
    words: str | None = setting(None, "a word2vec file to start from (not after siglip)")


@dataclass(frozen=True)
class Cca(Step):
    """Regularised canonical correlation analysis of SigLIP's image and text vectors."""

    components: int | None = setting(None, "canonical directions; chosen on the validation images if not set", low=1)
    ridge: float | None = setting(None, "shrinkage, relative to the mean variance; tuned if not set", low=1e-6)
