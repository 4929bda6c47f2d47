"""The terms of the autoencoder's objective."""

from collections.abc import Sequence

from torch import Tensor
from torch.nn import functional

from fsclf.retrieval.matchers.layers import TEMPERATURE

CORRELATION_WEIGHTS = (0.004, 0.05, 0.02)  # the paper's, for the two dense layers and the joint layer


def reconstruction(rebuilt: Sequence[Tensor], originals: Sequence[Tensor]) -> Tensor:
    """|z - g(h)|^2, as a mean over each part of z so that a large view does not drown a small one."""
    return sum(functional.mse_loss(part, original.detach()) for part, original in zip(rebuilt, originals))


def correlation(x: Tensor, y: Tensor) -> Tensor:
    """Pearson's, over the batch, summed over units. A unit that never varies adds nothing."""
    x, y = x - x.mean(dim=0), y - y.mean(dim=0)
    return ((x * y).sum(dim=0) / (x.square().sum(dim=0) * y.square().sum(dim=0) + 1e-6).sqrt()).sum()


def interaction(image_layers: Sequence[Tensor], text_layers: Sequence[Tensor]) -> Tensor:
    """The reward, as a negative loss, for the two views agreeing in each layer."""
    return -sum(weight * correlation(x, y) for weight, x, y in zip(CORRELATION_WEIGHTS, image_layers, text_layers))


def contrastive(images: Tensor, texts: Tensor, matches: Tensor) -> Tensor:
    """Cross-entropy of picking, by cosine, a text that `matches` each image, and an image for each text."""
    logits = functional.normalize(images) @ functional.normalize(texts).T / TEMPERATURE
    return (classification(logits, matches) + classification(logits.T, matches.T)) / 2


def classification(logits: Tensor, labels: Tensor) -> Tensor:
    """Cross-entropy against a row of ones and zeros. Several labels share the weight; a row with none adds nothing."""
    return functional.cross_entropy(logits, labels / labels.sum(dim=1, keepdim=True).clamp(min=1))
