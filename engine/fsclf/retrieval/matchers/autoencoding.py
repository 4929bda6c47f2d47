"""Training the autoencoder: batches, an average of recent weights, and early stopping."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from itertools import product
from typing import Any

import numpy as np
import torch
from torch.nn.utils.rnn import pad_sequence
from torch.optim import AdamW
from torch.optim.swa_utils import AveragedModel, get_ema_multi_avg_fn

from fsclf.errors import DataError
from fsclf.retrieval.matchers import layers
from fsclf.retrieval.matchers.blending import Blend, Views, best_blend
from fsclf.retrieval.matchers.matcher import Sides
from fsclf.retrieval.matchers.network import Autoencoder
from fsclf.retrieval.matchers.pairs import Features, Pairs
from fsclf.runtime.progress import track
from fsclf.steps.matchers import Cae

BATCH = 128
LEARNING_RATE, WEIGHT_DECAY = 2e-3, 0.05
PATIENCE = 4  # epochs without a gain
LABEL_WEIGHTS = (0.5, 0.0, 0.1, 0.25, 1.0)  # epochs are judged at the first of each; the best one then tries them all
INPUT_WEIGHTS = (1.0, 0.0, 2.0, 4.0, 16.0)


def fit(settings: Cae, train: Features, choosing: Features, seed: int, device: str) -> Sides:
    """The layers of the epoch, and then of the blend, that did best on the choosing images."""
    with _repeatable(seed, device):
        run = _Run(settings, train, seed, device)
        label_weights = LABEL_WEIGHTS if settings.blend and run.labels.shape[1] else (0.0,)
        input_weights = INPUT_WEIGHTS if settings.blend and not run.vocabulary else (0.0,)
        blends = [Blend(*weights) for weights in product(label_weights, input_weights)]
        best_merit, best_epoch = -np.inf, 0
        for epoch in track(range(settings.epochs), "training", settings.epochs):
            views = run.epoch()
            epoch_merit, _ = best_blend(views, blends[:1], choosing)
            if epoch_merit > best_merit:
                best_views, best_merit, best_epoch = views, epoch_merit, epoch
            elif epoch - best_epoch >= PATIENCE:
                break
    _, sides = best_blend(best_views, blends, choosing, train if settings.blend else None)
    return sides


class _Run:
    """The training pairs as tensors, and the network that is learning them."""

    def __init__(self, settings: Cae, train: Features, seed: int, device: str) -> None:
        self.device, self.places = device, torch.from_numpy(train.pairs.places)
        self.images, self.image_scaling = _standardised(train.images)
        self.labels = _label_matrix(train.pairs) if settings.labels else torch.zeros(len(self.images), 0)
        self.vocabulary = words = None
        if train.texts is None:
            from fsclf.retrieval.matchers.words import word_vectors

            self.vocabulary, words = word_vectors(train.pairs.texts, settings.words, seed)
            numbers = [torch.tensor(self.vocabulary.numbers(text)) for text in train.pairs.texts]
            self.texts, self.text_scaling = pad_sequence(numbers, batch_first=True), _Scaling()
            self.lengths, text_size = torch.tensor([len(text) for text in numbers]), words.shape[1]
        else:
            self.texts, self.text_scaling = _standardised(train.texts)
            self.lengths, text_size = torch.ones(len(self.texts)), self.texts.shape[2]
        self.network = Autoencoder(settings, self.images.shape[2], text_size, words, self.labels.shape[1]).to(device)
        self.optimiser = AdamW(self.network.parameters(), LEARNING_RATE, weight_decay=WEIGHT_DECAY, fused=True)
        self.steps = -(-len(self.places) // BATCH)
        averaging = get_ema_multi_avg_fn(1 - 1 / min(2 * self.steps, 1000))  # over about two epochs
        self.average = AveragedModel(self.network, multi_avg_fn=averaging, use_buffers=True)

    def epoch(self) -> Views:
        """Pass once over the captions. A batch has texts of roughly one length, so the LSTM reads little padding."""
        jittered = self.lengths[self.places[:, 1]] + 8 * torch.rand(len(self.places))
        batches = self.places[jittered.argsort()].tensor_split(self.steps)
        for step in torch.randperm(self.steps):
            image, text = batches[step].T
            matches = ((image[:, None] == image) | (text[:, None] == text)).float()  # rows that share either
            inputs = self.images[image], self.texts[text], matches, self.labels[image]
            loss = self.network.loss(*(part.to(self.device) for part in inputs))
            if not loss.isfinite():
                raise DataError("training diverged; lower the recipe's loss weights")
            self.optimiser.zero_grad()
            loss.backward()
            self.optimiser.step()
            self.average.update_parameters(self.network)
        return self._exported(self.average.module)

    def _exported(self, network: Autoencoder) -> Views:
        reader = network.reader.export(self.vocabulary) if network.reader and self.vocabulary else None
        image = self.image_scaling.folded_into(network.export(network.image))
        text = self.text_scaling.folded_into(network.export(network.text))
        return Views(image, text, reader)


@dataclass(frozen=True)
class _Scaling:
    """(x - mean) / spread, which training applies to its inputs and the stored view does itself."""

    mean: Any = 0.0
    spread: float = 1.0

    def folded_into(self, view: layers.View) -> layers.View:
        channels = len(view.convolution.weight)

        def fold(layer: layers.Dense) -> layers.Dense:
            weight = layer.weight.copy()
            weight[-channels:] /= self.spread
            return layers.Dense(weight, layer.bias - np.full(channels, self.mean, np.float32) @ weight[-channels:])

        return replace(view, convolution=fold(view.convolution), joint=fold(view.joint))


def _standardised(features: np.ndarray) -> tuple[torch.Tensor, _Scaling]:
    features = features.reshape(len(features), -1, features.shape[-1])  # a vector is a view with one position
    mean = features.mean(axis=(0, 1), dtype=float).astype(np.float32)
    centred = torch.from_numpy(features - mean)
    spread = float(centred.std()) or 1.0
    return centred.div_(spread), _Scaling(mean, spread)


def _label_matrix(pairs: Pairs) -> torch.Tensor:
    """Ones and zeros, with a row for each image; no columns if there is nothing to tell apart."""
    columns = {label: at for at, label in enumerate(sorted({label for row in pairs.rows for label in row.labels}))}
    matrix = torch.zeros(len(pairs.images), len(columns))
    for row, (image, _) in zip(pairs.rows, pairs.places):
        matrix[image, [columns[label] for label in row.labels]] = 1
    return matrix if len(columns) > 1 else matrix[:, :0]


@contextmanager
def _repeatable(seed: int, device: str) -> Iterator[None]:
    """Seeded, and on one thread, as sums split among threads differ with their number."""
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    torch.set_flush_denormal(True)  # unused weights decay into numbers on which arithmetic is very slow
    try:
        with torch.random.fork_rng(devices=[device] if device.startswith("cuda") else []):
            torch.manual_seed(seed)
            yield
    finally:
        torch.set_num_threads(threads)
        torch.set_flush_denormal(False)
