"""What only a GPU can show. Where there is one, the other tests of this folder use it too."""

from pathlib import Path

import numpy as np
import pytest
import torch

import fsclf
from engine.retrieval import tiny
from fsclf.retrieval.encoders.pretrained import Pretrained

pytestmark = pytest.mark.skipif(not torch.cuda.is_available(), reason="there is no GPU")


def test_it_is_chosen_unasked(siglip):
    assert Pretrained(siglip).device == "cuda"


def test_one_index_takes_photos_from_both_devices(siglip):
    names = [f"{number}.png" for number in range(150)]
    fsclf.index(tiny.album(Path("on_gpu"), names), encoder=siglip, device="cuda")
    for name in names[:5]:
        tiny.picture(int(name[0])).save(Path("on_gpu", name).with_suffix(".bmp"))  # the same pixels, to be encoded anew
    assert fsclf.index("on_gpu", device="cpu").encoded == 5
    first, second = fsclf.search(image="on_gpu/3.bmp", top=2)
    assert (first.item, second.item) == ("on_gpu/3.bmp", "on_gpu/3.png")
    assert second.score > 0.99


def test_training_leaves_the_callers_random_state(resnet, captioned):
    before = torch.cuda.get_rng_state()
    fsclf.train(f"cae:encoder={resnet}:width=32:epochs=3", captioned, device="cuda")
    np.testing.assert_array_equal(torch.cuda.get_rng_state(), before)
