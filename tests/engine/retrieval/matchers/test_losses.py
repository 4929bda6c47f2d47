from math import exp, log

import numpy as np
import pytest
import torch
from scipy.stats import pearsonr
from sklearn.cross_decomposition import CCA

from fsclf.retrieval.matchers import layers, losses
from fsclf.retrieval.matchers.network import Autoencoder, whole
from fsclf.retrieval.matchers.projections import canonical_projections, two_dimensional_pca
from fsclf.steps.matchers import Cae


def tensor(rows):
    return torch.tensor(rows, dtype=torch.float32)


def test_2dpca_against_a_direct_eigendecomposition():
    random = np.random.default_rng(0)
    maps = random.normal(size=(30, 4, 6)) * np.arange(1, 7) + 5 * random.normal(size=(4, 6))
    G = np.mean([(A - maps.mean(axis=0)).T @ (A - maps.mean(axis=0)) for A in maps], axis=0)
    values, vectors = np.linalg.eig(G)
    kernel = two_dimensional_pca(iter(maps), 3)
    np.testing.assert_allclose(np.abs(kernel.weight.T @ vectors[:, np.argsort(-values)[:3]]), np.eye(3), atol=1e-5)
    assert kernel(maps[0]).shape == (4, 3)


def test_cca_against_scikit_learn():
    random = np.random.default_rng(0)
    X = random.normal(size=(200, 4)) + 3
    Y = X @ random.normal(size=(4, 3)) + 2 * random.normal(size=(200, 3))
    [(left, right)] = canonical_projections(X, Y, [1e-9], [2])
    theirs = CCA(2, tol=1e-12).fit_transform(X, Y)
    np.testing.assert_allclose(pearsonr(left(X), right(Y))[0], pearsonr(*theirs)[0], atol=1e-5)


def test_reconstruction():
    rebuilt, originals = [tensor([[1, 2]]), tensor([[0, 0, 0]])], [tensor([[0, 4]]), tensor([[3, 0, 0]])]
    assert losses.reconstruction(rebuilt, originals) == pytest.approx((1 + 4) / 2 + 9 / 3)


def test_correlation_and_its_weights():
    x, y = tensor([[1, 1, 5], [2, 2, 5], [3, 3, 5]]), tensor([[2, 1, 0], [4, 3, 1], [6, 2, 2]])
    assert losses.correlation(x, y) == pytest.approx(1 + 0.5 + 0, abs=1e-5)
    assert losses.interaction([x, x, x], [y, x, -x]) == pytest.approx(-0.004 * 1.5 - 0.05 * 2 + 0.02 * 2, abs=1e-5)


def test_contrastive():
    images, texts = tensor([[2, 0], [0, 1]]), tensor([[4, 3], [3, 0]])  # cosines: 0.8, 1 and 0.6, 0
    margins = [1 - 0.8, 0.6 - 0, 0.6 - 0.8, 1 - 0]  # of the wrong answer over the right one: by image, then by text
    expected = np.mean([log(1 + exp(margin / 0.07)) for margin in margins])
    assert losses.contrastive(images, texts, torch.eye(2)) == pytest.approx(expected, rel=1e-5)


def test_classification_with_one_label_two_and_none():
    logits = tensor([[1, 3], [1, 3], [1, 3]]).log()
    expected = (-log(3 / 4) - (log(1 / 4) + log(3 / 4)) / 2 + 0) / 3
    assert losses.classification(logits, tensor([[0, 1], [1, 1], [0, 0]])) == pytest.approx(expected)


@pytest.mark.parametrize("cross", [0, 1])
def test_the_objective_rebuilds_from_both_views_and_from_each_alone(cross):
    network = Autoencoder(Cae(width=2, correlation=0, contrastive=0, cross=cross), 1, 1, None, 0).eval()
    with torch.no_grad():
        for parameter in network.parameters():
            parameter.zero_()
        for view in (network.image, network.text):  # the joint layer holds x + y, and both decoders answer with that
            view.joint.weight[0, -1] = view.expansion.weight[0, 0] = view.deconvolution.weight[0, 0] = 1
    x, y = 2, 3

    def error(h):  # the intermediate layers are (0, 0), and are rebuilt as (h, 0)
        return (h - x) ** 2 + (h - y) ** 2 + 2 * h**2 / 2

    loss = network.loss(tensor([[[x]]]), tensor([[[y]]]), torch.eye(1), torch.zeros(1, 0))
    assert loss.item() == pytest.approx(error(x + y) + cross * (error(x) + error(y)))


def test_a_hub_is_discounted_and_vectors_keep_length_one():
    others = np.tile(np.float16([1, 0]), (10, 1))
    hub, loner = layers.Discount(others, 0)(np.float32([[1, 0], [0, 1]]))
    np.testing.assert_allclose([hub, loner], [[0.5, 0, 0.75**0.5, 0], [0, 1, 0, 0]], atol=1e-6)
    assert hub @ layers.Discount(others, 1)(np.float32([1, 0])) == pytest.approx(0.25)


def test_numpy_runs_the_network_as_pytorch_does():
    torch.manual_seed(0)
    network = Autoencoder(Cae(width=8), 5, 6, torch.randn(4, 6).numpy(), 3)
    maps, numbers = torch.randn(2, 4, 5), torch.tensor([[3, 1, 2], [2, 0, 0]])
    network.loss(maps, numbers, torch.eye(2), torch.eye(2, 3))  # moves the batch norm's statistics
    network.eval().requires_grad_(False)
    reader = network.reader.export(layers.Vocabulary(("a", "b", "c")))
    sides = [
        (network.image, whole(maps), maps.numpy()),
        (network.text, network.reader(numbers), map(reader, ["C a, b", "b z"])),
    ]
    for view, batch, inputs in sides:
        joint = view.encode(batch)[2]
        ours = [network.export(view).parts(features) for features in inputs]
        for part, theirs in enumerate([joint, network.label_head(joint).softmax(dim=1)]):
            np.testing.assert_allclose(
                [parts[part] for parts in ours], torch.nn.functional.normalize(theirs), atol=1e-5
            )
