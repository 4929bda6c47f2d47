"""The interactive convolutional autoencoder, in PyTorch. `layers` runs what it learns without PyTorch.

Each view passes a convolution, pooling and two dense layers into one joint layer, from which a dense layer and a
deconvolution rebuild both views. A view is a matrix of positions x channels: the cells of a feature map, the words
of a caption, or the single vector of SigLIP. Pooling forgets positions, so the decoder gives them all one answer,
and its squared error is, up to a constant, that against their mean.
"""

from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from fsclf.retrieval.matchers import layers, losses
from fsclf.steps.matchers import Cae

DROPOUT = 0.5
WORD_DROPOUT = 0.15


class Batch(NamedTuple):
    features: Tensor  # rows x positions x channels
    shares: Tensor  # each position's weight in pooling: none for padding
    target: Tensor  # what the decoder must rebuild: rows x channels


def whole(features: Tensor) -> Batch:
    return Batch(features, torch.full_like(features[..., :1], 1 / features.shape[1]), features.mean(dim=1))


class Reader(nn.Module):
    """Word vectors, which go on learning, and an LSTM. The decoder rebuilds the mean of the vectors as they started."""

    def __init__(self, vectors: np.ndarray, width: int) -> None:
        super().__init__()
        self.word2vec = nn.Embedding.from_pretrained(torch.tensor(vectors))
        self.words = nn.Embedding.from_pretrained(torch.tensor(vectors), freeze=False, padding_idx=0)
        self.lstm = nn.LSTM(vectors.shape[1], width, batch_first=True)

    def forward(self, numbers: Tensor) -> Batch:
        numbers = numbers[:, : max(1, int(numbers.count_nonzero(dim=1).max()))]
        present = (numbers > 0).unsqueeze(2).float()
        if self.training:
            present = present * (torch.rand_like(present) > WORD_DROPOUT)
        shares, words = present / present.sum(dim=1, keepdim=True).clamp(min=1), self.words(numbers) * present
        target = (self.word2vec(numbers) * shares).sum(dim=1)
        return Batch(torch.cat([words, self.lstm(words)[0]], dim=2), shares, target)

    def export(self, vocabulary: layers.Vocabulary) -> layers.Reader:
        lstm = self.lstm
        gates = _dense(lstm.weight_ih_l0, lstm.bias_ih_l0), _dense(lstm.weight_hh_l0, lstm.bias_hh_l0)
        return layers.Reader(vocabulary, _array(self.words.weight), *gates)


class View(nn.Module):
    def __init__(self, channels: int, target: int, width: int) -> None:
        super().__init__()
        self.dropout = nn.Dropout(DROPOUT)
        self.convolution = nn.Linear(channels, width)  # 1 x 1
        self.dense = nn.ModuleList(nn.Linear(width, width) for _ in range(2))
        self.joint = nn.Linear(2 * width + channels, width)
        self.expansion = nn.Linear(width, width)
        self.deconvolution = nn.Linear(width, target)  # 1 x 1

    def encode(self, batch: Batch) -> tuple[Tensor, Tensor, Tensor]:
        """The two dense layers, and the joint layer as it is when the other view is missing."""
        features = batch.features * self.dropout(torch.ones_like(batch.features[:, :1]))
        inputs = (features * batch.shares).sum(dim=1)
        pooled = (self.convolution(features).relu() * batch.shares).sum(dim=1)
        first = self.dense[0](self.dropout(pooled)).relu()
        second = self.dense[1](first).relu()
        return first, second, self.joint(torch.cat([second, pooled, inputs], dim=1))

    def decode(self, joint: Tensor) -> tuple[Tensor, Tensor]:
        """The second dense layer and the view, rebuilt."""
        intermediate = self.expansion(joint).relu()
        return intermediate, self.deconvolution(intermediate)


class Autoencoder(nn.Module):
    def __init__(self, settings: Cae, image: int, text: int, words: np.ndarray | None, labels: int) -> None:
        super().__init__()
        self.settings, width = settings, settings.width
        self.reader = None if words is None else Reader(words, width // 2)
        self.image = View(image, image, width)
        self.text = View(text + width // 2 * (words is not None), text, width)
        self.label_head = (
            nn.Sequential(nn.Linear(width, width), nn.BatchNorm1d(width), nn.ReLU(), nn.Linear(width, labels))
            if labels
            else None
        )

    def loss(self, images: Tensor, texts: Tensor, matches: Tensor, labels: Tensor) -> Tensor:
        x, y = whole(images), self.reader(texts) if self.reader else whole(texts)
        of_image, of_text, weights = self.image.encode(x), self.text.encode(y), self.settings
        originals = (of_image[1], x.target, of_text[1], y.target)

        def rebuilding(joint: Tensor) -> Tensor:
            return losses.reconstruction((*self.image.decode(joint), *self.text.decode(joint)), originals)

        hx, hy = of_image[2], of_text[2]
        loss = rebuilding(hx + hy) + weights.correlation * losses.interaction(of_image, of_text)
        if weights.cross:
            loss = loss + weights.cross * (rebuilding(hx) + rebuilding(hy))
        if self.label_head:
            loss = loss + 2 * weights.labels * losses.classification(
                self.label_head(torch.cat([hx, hy])), labels.repeat(2, 1)
            )
        return loss + weights.contrastive * losses.contrastive(hx, hy, matches)

    def export(self, view: View) -> layers.View:
        head = []
        if self.label_head:
            dense, norm, _, output = self.label_head
            statistics = norm.running_mean, norm.running_var, norm.eps, norm.weight, norm.bias
            head = [
                _dense(*nn.utils.fuse_linear_bn_weights(dense.weight, dense.bias, *statistics)),
                _dense(output.weight, output.bias),
            ]
        convolution, *dense, joint = (
            _dense(layer.weight, layer.bias) for layer in (view.convolution, *view.dense, view.joint)
        )
        return layers.View(convolution, tuple(dense), joint, tuple(head))


def _dense(weight: Tensor, bias: Tensor) -> layers.Dense:
    return layers.Dense(_array(weight.T), _array(bias))


def _array(tensor: Tensor) -> np.ndarray:
    return tensor.detach().cpu().numpy().copy()
