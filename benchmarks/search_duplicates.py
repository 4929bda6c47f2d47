"""What `search --duplicates` finds, what it joins wrongly, and how its time grows.

python benchmarks/search_duplicates.py FOLDER recall|false|build|time

Copies are told by their miniatures alone, so the indexes here get stand-in vectors and no photo is encoded.
"""

import os
import sys
from collections import defaultdict
from pathlib import Path

import numpy as np
from PIL import Image

import fsclf
from fsclf.retrieval.inputs.pictures import Picture
from fsclf.retrieval.store import details
from fsclf.retrieval.store.database import opened
from search_speed import FSCLF, IMAGES, seconds

PASCAL, RSICD = (sorted((IMAGES / name / "images").iterdir()) for name in ("pascal_sentences", "rsicd"))
SIZES = (10_000, 100_000)
random = np.random.default_rng(1)


def cropped(picture, left, top, right, bottom):
    width, height = picture.size
    return picture.crop((left * width, top * height, (1 - right) * width, (1 - bottom) * height))


CHANGES = {  # each gives a picture and the quality to save it at
    "half size": lambda picture: (picture.reduce(2), 85),
    "quarter size": lambda picture: (picture.reduce(4), 70),
    "quality 20": lambda picture: (picture, 20),
    "5% off one side": lambda picture: (cropped(picture, *random.permutation([0.05, 0, 0, 0])), 85),
    "5% off every side": lambda picture: (cropped(picture, *[0.05] * 4), 85),
    "all at once": lambda picture: (cropped(picture, *random.uniform(0, 0.05, 4)).reduce(2), 50),
}


def index_of(paths, index):
    vectors = random.normal(size=(len(paths), 4))
    np.savez("stand-ins.npz", vectors=vectors, items=list(map(str, paths)), encoder="stand-in")
    fsclf.index("stand-ins.npz", index, rebuild=True)  # which reads the details of the files that exist
    return index


def groups_among(paths):
    groups = defaultdict(list)
    for copy in fsclf.search_duplicates(index_of(paths, "some.index")):
        groups[copy.group].append(Path(copy.item).name)
    return list(groups.values())


def recall():
    """The settings were chosen on every other photo, so the copies here are of the rest."""
    originals = PASCAL[1::2]
    Path("copies").mkdir(exist_ok=True)
    for name, change in CHANGES.items():
        for path in originals:
            picture, quality = change(Image.open(path).convert("RGB"))
            picture.save(Path("copies", path.name), quality=quality)
        groups = groups_among([*PASCAL, *Path("copies").iterdir()])
        right = sum(len(set(group)) == 1 for group in groups)
        print(f"{name}: found {right / len(originals):.1%}, and {len(groups) - right} groups of different photos")


def false():
    for name, paths in (("Pascal", PASCAL), ("RSICD", RSICD)):
        print(f"{name}, {len(paths):,} photos:", groups_among(paths) or "no group")


def build():
    """Each photo is a random part of a real one, perhaps mirrored, and one in twenty also has a smaller copy."""
    sources = [Image.open(path).convert("RGB").resize((96, 96)) for path in PASCAL + RSICD]
    Path("empty").mkdir(exist_ok=True)
    for size in SIZES:
        index = index_of([f"empty/{number}.jpg" for number in range(size)], f"{size}.index")
        with opened(Path(index)) as store, store.transaction(writing=True):
            store.space()
            picture = sources[0]
            for number, item in enumerate(store.items()):
                Path(item.name).touch()
                if number % 20 == 1:
                    picture = picture.resize((40, 40))
                else:
                    picture = cropped(sources[random.integers(len(sources))], *random.uniform(0, 0.35, 4))
                    picture = picture.transpose(Image.Transpose.FLIP_LEFT_RIGHT) if random.random() < 0.5 else picture
                details.put(store, item.digest, Picture(picture, Image.Exif(), None, picture.size).details())


def timing():
    small, large = (seconds(*FSCLF, "search", "--duplicates", "--index", f"{size}.index") for size in SIZES)
    print(f"{SIZES[0]:,} photos {small:.1f} s, {SIZES[1]:,} photos {large:.1f} s, {large / small:.1f}x")


if __name__ == "__main__":
    os.chdir(sys.argv[1])
    {"recall": recall, "false": false, "build": build, "time": timing}[sys.argv[2]]()
