import os
import re
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path
from unittest.mock import Mock

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from PIL import Image

import fsclf
from engine.retrieval import cameras, tiny
from fsclf import DataError
from fsclf.retrieval.encoders.pretrained import Pretrained
from fsclf.retrieval.inputs import walking
from fsclf.retrieval.store.database import Store
from fsclf.retrieval.store.describing import describe

NAMES = ["a/1.png", "a/2.png", "b/1.png", "3.png"]


@pytest.fixture
def photos(siglip):
    fsclf.index(tiny.album(Path("photos"), NAMES), encoder=siglip)
    return Path("photos")


def contents(index=None):
    return {hit.item: hit.score for hit in fsclf.search("red", top=0, index=index)}


def lookalike(path):
    """The item most like a photo, found through a copy that has to be encoded anew."""
    Image.open(path).save("copy.bmp")
    return fsclf.search(image="copy.bmp")[0].item


def test_broken_files_are_skipped_and_the_others_find_themselves(siglip, said):
    folder = tiny.album(Path("photos"), ["1.jpg", "3.jpg", "5.jpg", "7.jpg"])
    (folder / "2.jpg").write_bytes(b"")
    (folder / "4.jpg").write_bytes((folder / "1.jpg").read_bytes()[:-40])
    (folder / "6.jpg").write_text("<html>")
    changes = fsclf.index(folder, encoder=siglip)
    assert (changes.images, changes.skipped) == (4, 3)
    assert "skipped 3 files: photos/2.jpg" in said[0]
    assert all(lookalike(item) == item for item in contents())


def test_odd_names_open_from_the_working_folder(siglip):
    names = ["a/1.jpg", "b/1.jpg", "a/1.png", "C.JPG", "猫.jpg", "two\nlines.jpg", "-rf.jpg", os.fsdecode(b"\xe9.jpg")]
    fsclf.index(tiny.album(Path(), names), encoder=siglip)
    assert set(contents()) == {*names, "./-rf.jpg"} - {"-rf.jpg"}
    os.chdir("a")
    assert all(os.path.isfile(item) for item in contents("../fsclf.index"))


def test_an_unchanged_folder_loads_no_model_and_opens_no_photo(photos, monkeypatch):
    monkeypatch.delattr(Pretrained, "folder")
    monkeypatch.delattr("fsclf.retrieval.inputs.photos.digest")
    assert fsclf.index(photos).unchanged == 4


def test_only_changes_are_encoded(photos):
    tiny.picture(9).save(photos / "a/1.png")
    (photos / "a/2.png").rename(photos / "renamed.png")
    shutil.rmtree(photos / "b")
    changes = fsclf.index(photos)
    assert (changes.encoded, changes.reused, changes.unchanged, changes.removed) == (1, 1, 1, 2)
    assert set(contents()) == {"photos/a/1.png", "photos/renamed.png", "photos/3.png"}
    assert all(lookalike(item) == item for item in contents())


def test_an_edit_that_keeps_size_and_time_is_noticed(siglip):
    before = (tiny.album(Path("photos"), ["1.bmp"]) / "1.bmp").stat()
    fsclf.index("photos", encoder=siglip)
    tiny.picture(9).save("photos/1.bmp")
    os.utime("photos/1.bmp", ns=(before.st_atime_ns, before.st_mtime_ns))
    assert fsclf.index("photos").encoded == 1


@settings(max_examples=12, derandomize=True, deadline=None, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.dictionaries(st.sampled_from(NAMES), st.integers(0, 4), min_size=1))
def test_after_any_change_the_index_equals_a_fresh_one(siglip, state):
    shutil.rmtree("photos", ignore_errors=True)
    for name, seed in state.items():
        tiny.album(Path("photos"), [name], seed)
    fsclf.index("photos", encoder=siglip)
    fsclf.index("photos", "fresh.index", encoder=siglip, rebuild=True)
    assert contents() == contents("fresh.index")


def test_a_renamed_folder_is_followed(photos):
    photos.rename("pictures")
    assert fsclf.index("pictures").encoded == 0
    assert set(contents()) == {f"pictures/{name}" for name in NAMES}


def test_folder_and_index_move_together(siglip):
    fsclf.index(tiny.album(Path("old/photos"), NAMES), "old/my.index", encoder=shutil.copytree(siglip, "old/encoder"))
    shutil.copytree("old", "deep/new")
    shutil.rmtree("old")
    assert set(contents("deep/new/my.index")) == {f"deep/new/photos/{name}" for name in NAMES}
    changes = fsclf.index("deep/new/photos", "deep/new/my.index")
    assert (changes.encoded, changes.images) == (0, 4)


def test_a_drive_that_is_not_mounted_never_empties_the_index(photos):
    before = contents()
    photos.rename("elsewhere")
    with pytest.raises(DataError, match="mount"):
        fsclf.index(photos, rebuild=True)
    photos.mkdir()
    with pytest.raises(DataError, match="no photos in photos"):
        fsclf.index(photos)
    assert contents() == before
    assert fsclf.index([], prune=True).images == 0


def test_an_unmounted_drive_inside_the_folder_keeps_its_photos(photos, monkeypatch, said):
    monkeypatch.setattr(os.path, "ismount", lambda path: path.endswith("drive"))
    tiny.album(photos / "drive", ["1.png"], 20)
    fsclf.index(photos)
    monkeypatch.setattr(os.path, "ismount", lambda path: False)
    (photos / "drive/1.png").unlink()
    assert fsclf.index(photos).images == 5
    assert "--prune" in said[0]
    assert fsclf.index(photos, prune=True).images == 4


def test_another_encoder_is_refused_and_a_copy_of_the_same_is_not(photos, siglip, other_siglip):
    before = contents()
    for choice in ({"encoder": other_siglip}, {"fast": True}):
        with pytest.raises(DataError, match=r"was built with .* --rebuild"):
            fsclf.index(photos, **choice)
    assert fsclf.index(photos, encoder=shutil.copytree(siglip, "copy")).unchanged == 4
    assert contents() == before
    assert fsclf.index(photos, encoder=other_siglip, rebuild=True).encoded == 4
    assert contents() != before


def test_a_rebuild_that_reads_nothing_leaves_the_old_index(photos, siglip):
    Path("broken.jpg").touch()
    with pytest.raises(DataError, match="no photo could be read"):
        fsclf.index("broken.jpg", encoder=siglip, rebuild=True)
    assert len(contents()) == 4


def test_a_captions_table_is_followed_split_by_split(siglip, captioned):
    table = shutil.copytree(captioned.parent, Path("set")) / "captions.csv"
    fsclf.index(table, encoder=siglip, split="val")
    changes = fsclf.index(table, split="test")
    assert (changes.images, changes.captions, changes.encoded) == (24, 48, 12)
    lines = table.read_text().splitlines()
    table.write_text("\n".join([*lines[:-3], lines[-3].replace("the yellow", "a yellow")]))
    changes = fsclf.index(table, split="test")
    assert (changes.images, changes.captions, changes.encoded) == (23, 46, 1)


def test_files_that_are_not_an_index_are_left_alone(photos, siglip):
    Path("notes.txt").write_text("precious " * 100)
    with closing(sqlite3.connect("other.db")) as database:
        database.execute("CREATE TABLE items (precious)")
    for name in ("notes.txt", "other.db"):
        before = Path(name).read_bytes()
        with pytest.raises(DataError, match="not an fsclf index"):
            fsclf.index(photos, name, encoder=siglip, rebuild=True)
        assert Path(name).read_bytes() == before


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        ("PRAGMA user_version = 3", "upgrade fsclf"),
        ("UPDATE vectors SET vector = x'00'", "damaged"),
        ("CREATE TRIGGER t AFTER UPDATE ON space BEGIN DELETE FROM items; END", "damaged"),
    ],
)
def test_a_newer_or_damaged_index_is_refused(photos, damage, message):
    with closing(sqlite3.connect("fsclf.index", isolation_level=None)) as database:
        database.execute(damage)
    with pytest.raises(DataError, match=message):
        contents()


def test_describe(photos, siglip):
    assert describe("fsclf.index").items() >= {"kind": "index", "encoder": siglip, "images": 4, "captions": 0}.items()


@pytest.mark.parametrize(
    ("fault", "raised", "message"),
    [(TypeError("a bug"), TypeError, "a bug"), (sqlite3.OperationalError("syntax error"), DataError, "syntax error")],
)
def test_only_a_damaged_index_is_called_damaged(photos, monkeypatch, fault, raised, message):
    monkeypatch.setattr(Store, "remove_unused_vectors", Mock(side_effect=fault))
    with pytest.raises(raised, match=message):
        fsclf.index(photos)
    assert len(contents()) == 4


def test_an_exclusion_is_remembered_until_it_is_undone(photos, siglip):
    assert fsclf.index([], exclude="a").removed == 2
    tiny.album(photos, ["a/new.png"], 30)
    for options in ({}, {"rebuild": True, "encoder": siglip}):
        assert fsclf.index([photos, photos / "a/1.png"], **options).left_out > 0
        assert set(contents()) == {"photos/b/1.png", "photos/3.png"}
    assert describe("fsclf.index")["exclude"] == ["a"]
    assert fsclf.index(photos, include="a").images == 5


def test_what_is_now_left_out_leaves_the_index_unless_it_was_asked_for(photos, monkeypatch, said):
    tiny.album(photos, ["@eaDir/3.png/THUMB.png", "#recycle/wanted.png"], 20)
    cameras.dng(photos / "shot.dng", cameras.scene(0))
    with monkeypatch.context() as patch:
        patch.setattr(walking, "HOUSEKEEPING", re.compile("#recycle"))  # as in release 0.1.0
        fsclf.index(photos)
    assert fsclf.index(photos / "#recycle").images == 7
    cameras.shoot(photos / "shot.jpg", cameras.scene(0))
    assert not said
    (photos / "clip.mp4").touch()
    fsclf.index(photos)
    assert set(contents()) == {f"photos/{name}" for name in [*NAMES, "#recycle/wanted.png", "shot.jpg"]}
    assert "1 .mp4 file" in said[0]


def test_excluding_a_link_drops_the_photos_that_came_through_it(photos):
    (photos / "shared").symlink_to(tiny.album(Path("elsewhere"), ["1.png"], 40).absolute())
    assert fsclf.index(photos).images == 5
    assert fsclf.index(photos, exclude="shared").images == 4
