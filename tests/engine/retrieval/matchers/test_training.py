import shutil
from dataclasses import replace
from pathlib import Path

import joblib
import numpy as np
import pytest

import fsclf
from engine.retrieval import tiny
from fsclf import DataError, UsageError
from fsclf.retrieval.encoders.pretrained import Pretrained
from fsclf.retrieval.inputs import captions
from fsclf.retrieval.matchers.pairs import divide
from fsclf.retrieval.store.describing import describe

RECIPES = {
    "cae": "cae:encoder={resnet}:width=32:components=16",
    "siglip+cae": "siglip:encoder={siglip}+cae:width=32",
    "siglip+cca": "siglip:encoder={siglip}+cca",
}


@pytest.fixture
def recipes(siglip, resnet):
    return {name: text.format(siglip=siglip, resnet=resnet) for name, text in RECIPES.items()}


def scores_on(table, split, model):
    fsclf.index(table, split=split, model=model, rebuild=True)
    return fsclf.evaluate_search(fsclf.search_table(table, split=split), table)


def judging_images(captioned):
    return {Path(image).name for image in divide(captions.read(captioned).located(None), 0).judging.images}


def edited(captioned, change):
    rows = [line.split(",") for line in captioned.read_text().splitlines()]
    shutil.copytree(captioned.parent / "images", "images", dirs_exist_ok=True)
    Path("edited.csv").write_text("\n".join(",".join(row) for row in change(rows)))
    return "edited.csv"


@pytest.mark.parametrize("name", RECIPES)
def test_a_matcher_finds_new_images_and_tells_the_truth_about_itself(name, recipes, captioned, said):
    if name == "cae":
        pytest.importorskip("gensim")
    fsclf.train(recipes[name], captioned).save("model.joblib")
    judges = judging_images(captioned)
    said.clear()
    # Chance gives 0.4. On so few images, the seed and the version of torch move a trained model from 0.68 to 0.99.
    assert all(result["map"] > 0.65 for result in scores_on(captioned, "test", "model.joblib"))
    assert "blue" in fsclf.search("the blue is plain")[0].item
    claimed = describe("fsclf.index")["model"]["validation"]
    assert ("untrained siglip" in claimed) == name.startswith("siglip")
    table = edited(captioned, lambda rows: [rows[0], *(row for row in rows if row[0] in judges)])
    measured = np.mean([result["map"] for result in scores_on(table, "val", joblib.load("model.joblib"))])
    assert measured == pytest.approx(claimed[recipes[name]]["map"], abs=0.02)
    assert not said
    fsclf.search_table(captioned)
    assert "trained on 36 of these 60 images" in said[0]


def test_without_labels_or_splits_and_with_a_word_file(recipes, captioned):
    pytest.importorskip("gensim")
    vectors = np.random.default_rng(0).normal(size=(len(tiny.WORDS), 8))
    lines = [" ".join([word, *map(str, vector)]) for word, vector in zip(tiny.WORDS, vectors)]
    Path("words.txt").write_text("\n".join([f"{len(lines)} 8", *lines]))
    table = edited(captioned, lambda rows: [row[:2] for row in rows])
    model = fsclf.train(recipes["cae"] + ":words=words.txt", table)
    assert (model.training["images"], model.training["validation_images"]) == (54, 3)
    assert model.reader.vectors.shape[1] == 8
    fsclf.index("images", model=model)
    assert all("green" in hit.item for hit in fsclf.search("green", top=3))
    with pytest.raises(DataError, match="knows none of the words in 'xylophone'"):
        fsclf.search("xylophone")


def test_the_seed_alone_decides_and_features_are_cached(recipes, captioned, monkeypatch):
    def train(seed, jobs):
        with fsclf.workers(jobs):
            return fsclf.train(recipes["siglip+cae"] + ":epochs=2", captioned, seed=seed).to_bytes()

    first = train(0, 1)
    monkeypatch.delattr(Pretrained, "images")
    monkeypatch.delattr(Pretrained, "texts")
    assert train(0, 2) == first != train(1, 1)


def test_it_says_when_training_did_not_help(recipes, captioned, said):
    def contradict(rows):
        swap = {"red": "blue", "blue": "green", "green": "yellow", "yellow": "red"}
        swap |= {"plain": "striped", "striped": "barred", "barred": "plain"}

        def another(image):
            return "-".join(swap.get(word, word) for word in image.split("-"))

        return [[another(image) if split == "val" else image, text, label, split] for image, text, label, split in rows]

    fsclf.train(recipes["siglip+cca"], captioned)
    assert not any("did not help" in message for message in said)
    fsclf.train(recipes["siglip+cca"] + ":components=8:ridge=0.03", edited(captioned, contradict))
    assert "did not help" in said[-1]


@pytest.mark.parametrize("seed", range(5))
def test_a_photo_and_its_copies_stay_on_one_side(captioned, seed):
    table = edited(captioned, lambda rows: [row[:2] for row in rows] + [[f"copy/{row[0]}", "x"] for row in rows[1:]])
    shutil.copytree(captioned.parent / "images", "images/copy")
    parts = divide(captions.read(table).located(None), seed)[:3]
    assert [len(pairs.images) for pairs in parts] == [108, 6, 6]
    assert sum(len({Path(image).name for image in pairs.images}) for pairs in parts) == 60


@pytest.mark.parametrize("name", ["siglip+cca", "siglip+cae"])
def test_the_images_that_judge_a_matcher_have_no_say_in_it(name, recipes, captioned):
    judges = judging_images(captioned)
    spoilt = edited(captioned, lambda rows: [[row[0], "the", *row[2:]] if row[0] in judges else row for row in rows])
    first, second = (fsclf.train(recipes[name], table) for table in (captioned, spoilt))
    assert first.validation != second.validation
    assert (
        replace(first, validation={}, training={}).to_bytes() == replace(second, validation={}, training={}).to_bytes()
    )


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda rows: rows[:9], "has 4 images to train on; that needs 8"),
        (lambda rows: [*rows, ["gone.png", "x", "", "train"]], "line 122: there is no image .*gone.png"),
        (lambda rows: [*rows, [rows[1][0], "x", "", "test"]], "line 122: this image is also in split 'train'"),
    ],
)
def test_captions_that_cannot_serve(recipes, captioned, change, message):
    with pytest.raises(DataError, match=message):
        fsclf.train(recipes["siglip+cae"], edited(captioned, change))


def test_recipes_that_cannot_serve(captioned, siglip):
    pytest.importorskip("gensim")
    for recipe, message in (("siglip", "not one of cae"), ("cca", "not one of"), (f"cae:encoder={siglip}", "a ResNet")):
        with pytest.raises(UsageError, match=message):
            fsclf.train(recipe, captioned)
