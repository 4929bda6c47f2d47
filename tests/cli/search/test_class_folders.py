import csv
import io
import shutil
from collections import defaultdict
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import fsclf
from engine.retrieval import cameras, tiny
from fsclf.retrieval.encoders.pretrained import Pretrained
from fsclf.retrieval.store import space


@pytest.fixture(autouse=True)
def tiny_default(siglip, monkeypatch):
    monkeypatch.setattr(space, "SIGLIP", siglip)


def shoot(folder, seeds):
    for seed in seeds:
        colour = ("red", "blue")[seed % 2]
        tinted = Image.blend(cameras.scene(seed), Image.new("RGB", (160, 120), colour), 0.4)
        cameras.shoot(f"{folder}/{colour}/{seed}.jpg", tinted)


def rows(done):
    assert done.status == 0, done.err
    return list(csv.DictReader(io.StringIO(done.out)))


def test_a_model_learns_from_folders_and_scores_with_its_own_encoder(cli, other_siglip, monkeypatch):
    shoot("train", range(24))
    shoot("test", range(24, 30))
    cameras.shoot("train/@eaDir/0.jpg/THUMB.jpg", cameras.scene(0))
    assert cli("train", "logistic", "train", "-o", "model.joblib").status == 0
    fsclf.index("test", encoder=other_siglip)
    monkeypatch.setattr(space, "SIGLIP", other_siglip)
    predictions = rows(cli("predict", "model.joblib", "test"))
    assert [row["predicted"] for row in predictions] == [row["actual"] for row in predictions]
    assert [row["actual"] for row in predictions] == ["blue"] * 3 + ["red"] * 3

    shutil.copytree("test/red", "library/2020")
    assert [(row["predicted"], "actual" in row) for row in rows(cli("predict", "model.joblib", "library"))] == [
        ("red", False)
    ] * 3


def test_copies_stay_in_one_fold_so_noise_scores_at_chance(cli):
    for seed in range(40):
        picture = cameras.scene(seed)
        for number, copy in enumerate([picture, picture.resize((100, 75)), picture.crop((4, 3, 156, 117))]):
            cameras.shoot(f"photos/{'ab'[seed % 2]}/{seed}-{number}.jpg", copy)
    predictions = rows(cli("crossval", "knn", "photos"))
    folds = defaultdict(set)
    for row in predictions:
        folds[Path(row["id"]).stem.partition("-")[0]].add(row["fold"])
    assert [len(each) for each in folds.values()] == [1] * 40
    assert np.mean([row["predicted"] == row["actual"] for row in predictions]) < 0.75


def test_an_index_at_hand_gives_its_encoder_and_its_vectors(other_siglip, monkeypatch):
    shoot("photos", range(12))
    fsclf.index("photos", encoder=other_siglip)
    monkeypatch.delattr(Pretrained, "images")
    assert fsclf.train("logistic", "photos").roles.encoder.startswith(f"{other_siglip}@")


@pytest.mark.parametrize(
    ("names", "message"),
    [([], "no photos"), (["1.png", "a/2.png"], "two or more classes"), (["train/a/1.png", "Test/a/2.png"], "splits")],
)
def test_folders_that_cannot_serve(cli, names, message):
    Path("photos").mkdir()
    done = cli("train", "logistic", tiny.album(Path("photos"), names), "-o", "model.joblib")
    assert (done.status, message in done.err) == (1, True)


def test_a_class_that_is_lost_and_a_photo_without_one_are_named(cli):
    shoot("photos", range(12))
    cameras.shoot("photos/loose.jpg", cameras.scene(12))
    Path("photos/green").mkdir()
    Path("photos/green/broken.jpg").write_text("no picture")
    done = cli("train", "logistic", "photos", "-o", "model.joblib")
    assert (done.status, "is no class: green" in done.err, "has no label: loose.jpg" in done.err) == (0, True, True)
