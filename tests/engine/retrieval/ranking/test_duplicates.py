import os
import shutil
from pathlib import Path

import numpy as np
from PIL import Image

import fsclf
from engine.retrieval import cameras, tiny
from fsclf.retrieval.inputs.pictures import Picture
from fsclf.retrieval.store.copies import group_contents


def cropped(picture, left, top, right, bottom):
    width, height = picture.size
    return picture.crop((left * width, top * height, (1 - right) * width, (1 - bottom) * height))


def groups_of(images):
    known = {at: Picture(image, Image.Exif(), None, image.size).details() for at, image in enumerate(images)}
    return np.array(group_contents(list(known), known))


def test_any_crop_of_up_to_a_twentieth_is_found_and_nothing_else():
    random = np.random.default_rng(0)
    originals = [cameras.scene(seed) for seed in range(80)] + [
        tiny.picture(seed).resize((200, 200)) for seed in range(20)
    ]
    copies = [cropped(picture, *random.uniform(0, 0.05, 4)).resize((90, 70)) for picture in originals]
    of_originals, of_copies = groups_of(originals + copies).reshape(2, -1)
    assert len(set(of_originals)) == 100
    assert np.mean(of_originals == of_copies) >= 0.98


def test_pictures_that_hash_alike_are_told_apart_by_colour_and_detail():
    scene = np.array(cameras.scene(0))
    with_a_visitor = scene.copy()
    with_a_visitor[40:90, 60:90] = 255
    pictures = [Image.fromarray(pixels) for pixels in (scene, scene[..., ::-1], with_a_visitor)]
    pictures += [Image.new("RGB", (50, 50), colour) for colour in ("black", "white", "red", "blue")]
    assert len(set(groups_of(pictures))) == 7


def test_the_best_copy_comes_first_and_one_that_has_gone_is_never_offered(siglip, said):
    cameras.shoot("photos/1-small.jpg", cameras.scene(0).resize((80, 60)))
    cameras.shoot("photos/2-rough.jpg", cameras.scene(0), quality=30)
    cameras.shoot("photos/3-best.jpg", cameras.scene(0), quality=95)
    cameras.shoot("photos/4-other.jpg", cameras.scene(1))
    cameras.shoot("photos/5.jpg", cameras.scene(2))
    shutil.copy("photos/5.jpg", "photos/5 (1).jpg")
    os.symlink("4-other.jpg", "photos/link.jpg")
    fsclf.index("photos", encoder=siglip)
    fsclf.index("photos/link.jpg")
    before = {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}
    assert [(copy.group, Path(copy.item).stem) for copy in fsclf.search_duplicates()] == [
        (1, "3-best"),
        (1, "2-rough"),
        (1, "1-small"),
        (2, "5"),
        (2, "5 (1)"),
    ]
    assert before == {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}
    os.remove("photos/5.jpg")
    cameras.shoot("photos/3-best.jpg", cameras.scene(7))
    assert [Path(copy.item).stem for copy in fsclf.search_duplicates()] == ["2-rough", "1-small"]
    assert "2 copies that are missing or have changed" in said[0]


def test_shots_of_one_scene_are_not_copies(siglip):
    for second in range(3):
        cameras.shoot(f"photos/{second}.jpg", cameras.scene(0), f"2020:01:01 12:00:0{second}", "Canon", "R5")
    cameras.shoot("photos/1-small.jpg", cameras.scene(0).reduce(2), "2020:01:01 12:00:01", "Canon", "R5")
    fsclf.index("photos", encoder=siglip)
    assert fsclf.search_duplicates() == [(1, "photos/1.jpg"), (1, "photos/1-small.jpg")]
