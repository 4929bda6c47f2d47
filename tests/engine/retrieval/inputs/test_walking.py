import os
from pathlib import Path

import pytest

from fsclf.retrieval.inputs.exclusions import Exclusions, from_home
from fsclf.retrieval.inputs.walking import Listed, Walk

PHOTOS = ["a.jpg", "b.HIF", "c.jfif", "alone.NEF", "x/a.CR3", "Mine.photoslibrary/originals/A/1.heic"]
OTHERS = [
    "a.CR3",
    "b.arw",
    "clip.MOV",
    "x/clip.mov",
    "a.xmp",
    ".Trash-1000/files/a.jpg",
    "@eaDir/a.jpg/SYNOPHOTO_THUMB_M.jpg",
    "x/#recycle/deleted.jpg",
    "$RECYCLE.BIN/$R1.jpg",
    "Mine.photoslibrary/resources/derivatives/1.jpeg",
]


def make(names):
    for name in names:
        Path("photos", name).parent.mkdir(parents=True, exist_ok=True)
        Path("photos", name).touch()


def names_of(found):
    return sorted(os.path.relpath(photo.path, "photos") for photo in found)


def test_each_real_photo_is_found_once():
    real = ["a/1.jpg", "b/1.jpg", "a/1.png", "C.JPG", "猫.jpg", "two\nlines.jpg", "folder.jpg/2.webp"]
    make([*real, ".hidden/3.jpg", "._a.jpg", "notes.txt"])
    Path("photos/a/loop").symlink_to("..")
    Path("photos/0-link.jpg").symlink_to("b/1.jpg")
    Path("photos/self.jpg").symlink_to("self.jpg")
    os.mkfifo("photos/pipe.jpg")
    assert names_of(Walk().photos(["photos", "photos/a"])) == sorted(real)


@pytest.mark.parametrize("pattern", [".", "*", "**/*"], ids=["a folder", "a shell's *", "find"])
def test_thumbnails_bins_and_twins_are_left_out_and_counted_however_they_are_named(pattern):
    make(PHOTOS + OTHERS)
    paths = ["photos"] if pattern == "." else map(Listed, Path("photos").glob(pattern))
    walk = Walk()
    assert names_of(walk.photos(paths)) == sorted(PHOTOS)
    assert sorted(str(walk.left_out).split(", ")) == [
        "1 .xmp file",
        "1 hidden folder",
        "2 .mov files",
        "2 files in RAW beside the same photo",
        "4 folders of thumbnails or deleted files",
    ]


def test_a_bin_that_is_asked_for_is_read():
    make(OTHERS)
    assert names_of(Walk().photos(["photos/x/#recycle"])) == ["x/#recycle/deleted.jpg"]


@pytest.mark.parametrize(
    ("pattern", "excluded"),
    [
        ("private", ["private/1.jpg", "2019/Private/2.png"]),
        ("private/", ["private/1.jpg", "2019/Private/2.png"]),
        ("2019/private", ["2019/Private/2.png"]),
        ("*/2019/*", ["2019/Private/2.png"]),
        ("./photos/private", ["private/1.jpg"]),
        ("{here}/photos/private/*", ["private/1.jpg"]),
        ("*.PNG", ["2019/Private/2.png"]),
        ("[old]", ["[old]/4.jpg"]),
        ("tmp", []),
    ],
)
def test_patterns(pattern, excluded):
    names = ["private/1.jpg", "2019/Private/2.png", "privateer/3.jpg", "[old]/4.jpg"]
    make(names)
    exclusions = Exclusions([from_home(pattern.format(here=os.getcwd()), os.getcwd())], os.getcwd())
    assert names_of(Walk(exclusions.matches).photos(["photos"])) == sorted(set(names) - set(excluded))


def test_a_broken_link_is_not_counted_as_a_kind_of_file():
    make(["a.jpg"])
    for name in ("b.jpg", "drive"):
        Path("photos", name).symlink_to("unmounted")
    walk = Walk()
    walk.photos(["photos"])
    assert str(walk.left_out) == "2 files out of reach or behind a broken link"
