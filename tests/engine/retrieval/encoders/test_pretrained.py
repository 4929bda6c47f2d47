import json
import shutil
import socket
import sys
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import fsclf
from engine.retrieval import tiny
from fsclf import DataError, UsageError
from fsclf.retrieval.encoders import checkpoints
from fsclf.retrieval.encoders.encoding import unit
from fsclf.retrieval.encoders.pretrained import Pretrained
from fsclf.retrieval.inputs.pictures import decode

IN_TORCH = "cpu:0"  # the code for a GPU, which runs transformers' own model
TEXTS = ["a red picture", "the blue is striped", "green " * 20]


def answers(encoder):
    folder = tiny.album(Path("photos"), ["1.png", "2.png", "3.png"])
    images = encoder.images([encoder.pixels(decode(str(path), encoder.side)) for path in sorted(folder.iterdir())])
    return np.vstack([images, encoder.texts(TEXTS)]) if encoder.reads_text else images


@pytest.mark.parametrize("fast", [False, True])
def test_int8_graphs_agree_with_transformers(siglip, fast):
    ours, theirs = (unit(answers(Pretrained(siglip, fast=fast, device=device))) for device in ("cpu", IN_TORCH))
    assert 0 < np.abs(ours - theirs).max() < 0.03


def test_where_int8_disagrees_float32_is_used_and_is_exact(siglip, monkeypatch, said):
    monkeypatch.setattr(checkpoints, "INT8_AGREEMENT", 1.1)
    copy = str(shutil.copytree(siglip, Path("copy").absolute()))
    ours, theirs = (answers(Pretrained(copy, fast=True, device=device)) for device in ("cpu", IN_TORCH))
    np.testing.assert_allclose(ours, theirs, atol=1e-4)
    assert "float32" in said[0]


def test_the_resnet_graph_agrees_with_transformers(resnet):
    ours, theirs = (answers(Pretrained(resnet, device=device)) for device in ("cpu", IN_TORCH))
    np.testing.assert_allclose(ours, theirs, atol=1e-4)


def test_a_vector_does_not_depend_on_its_neighbours(siglip):
    encoder = Pretrained(siglip)
    np.testing.assert_array_equal(encoder.texts(TEXTS)[:1], encoder.texts(TEXTS[:1]))


def test_encoders_that_cannot_serve(resnet, siglip):
    tiny.album(Path("photos"), ["1.png"])
    with pytest.raises(DataError, match="must be SigLIP or a ResNet"):
        fsclf.index("photos", encoder="photos")
    with pytest.raises(UsageError, match="reads only images"):
        fsclf.index("photos", encoder=resnet)
    with pytest.raises(UsageError, match="cannot use the device"):
        fsclf.index("photos", encoder=siglip, device="abacus")
    assert not Path("fsclf.index").exists()


def test_weights_that_change_in_place_are_refused(siglip, other_siglip):
    shutil.copytree(siglip, "encoder")
    fsclf.index(tiny.album(Path("photos"), ["1.png"]), encoder="encoder")
    shutil.copy(Path(other_siglip, "model.safetensors"), "encoder")
    with pytest.raises(DataError, match="have changed"):
        fsclf.search("red")


def test_the_real_encoder_finds_the_sample_photos(monkeypatch):
    monkeypatch.delenv("FSCLF_CACHE")
    folder = Path(__file__).parents[4] / "sample_data" / "photos"
    try:
        fsclf.index(folder)
    except DataError as error:
        if "Hugging Face hub" not in str(error):
            raise
        pytest.skip(f"the hub is unreachable: {error}")
    monkeypatch.delattr(socket, "socket")  # once prepared, it needs no network
    for photo in folder.glob("*.jpg"):
        assert Path(fsclf.search(photo.stem)[0].item).name == photo.name
    assert Path(fsclf.search("an animal", without="a dog")[0].item).name == "cat.jpg"


def test_a_gpu_without_its_libraries_is_left_alone(siglip, monkeypatch):
    monkeypatch.setattr(shutil, "which", lambda program: f"/usr/bin/{program}")
    monkeypatch.setitem(sys.modules, "transformers", None)
    assert fsclf.index(tiny.album(Path("photos"), ["1.png"]), encoder=siglip).encoded == 1
    with pytest.raises(UsageError, match=r"transformers.*\[cae\]"):
        fsclf.index("photos", encoder=siglip, device="cuda", rebuild=True)


def test_a_checkpoint_gets_the_filter_that_it_asks_for_and_keeps_its_indexes(siglip):
    fsclf.index(tiny.album(Path("photos"), ["1.png"]), encoder=siglip)
    settings = shutil.copytree(siglip, Path("bilinear").absolute()) / "preprocessor_config.json"
    settings.write_text(json.dumps(json.loads(settings.read_text()) | {"resample": 2}))
    expected = np.asarray(tiny.picture(0).resize((40, 40), Image.Resampling.BILINEAR)) / 127.5 - 1
    pixels = Pretrained(str(settings.parent)).pixels(decode("photos/1.png", 40))
    np.testing.assert_allclose(pixels.transpose(1, 2, 0), expected, atol=1e-6)
    assert fsclf.index("photos", encoder="bilinear").unchanged == 1
