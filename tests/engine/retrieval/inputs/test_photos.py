import os
import struct
import zlib
from pathlib import Path

import numpy as np
import pytest
from PIL import Image, ImageCms
from pillow_heif import register_heif_opener

from engine.retrieval import tiny
from fsclf.retrieval.inputs import photos


def differs(path, expected):
    shown = np.asarray(photos.read(str(path), 48), float)
    return np.abs(shown - np.asarray(expected.convert("RGB"))).mean()


def test_each_real_photo_is_found_once():
    real = ["a/1.jpg", "b/1.jpg", "a/1.png", "C.JPG", "猫.jpg", "two\nlines.jpg", "folder.jpg/2.webp"]
    folder = tiny.album(Path("photos"), [*real, ".hidden/3.jpg"])
    (folder / "._a.jpg").write_bytes(b"\0\5\26\7")
    (folder / "notes.txt").write_text("not a photo")
    (folder / "a" / "loop").symlink_to("..")
    (folder / "0-link.jpg").symlink_to("b/1.jpg")
    (folder / "self.jpg").symlink_to("self.jpg")
    os.mkfifo(folder / "pipe.jpg")
    found = [os.path.relpath(photo.path, folder) for photo in photos.walk(["photos", "photos/a"])]
    assert sorted(found) == sorted(real)


@pytest.mark.parametrize("name", ["a.jpg", "a.png", "a.webp", "a.heic", "a.avif", "a.tif", "a.bmp", "a.gif"])
def test_formats(name):
    register_heif_opener()
    tiny.picture(0).save(name, quality=95)
    assert differs(name, tiny.picture(0)) < 5


@pytest.mark.parametrize("name", ["a.jpg", "a.heic", "a.tif"])
def test_exif_rotation_is_applied_once(name):
    register_heif_opener()
    exif = Image.Exif()
    exif[0x0112] = 6  # to be turned a quarter clockwise
    tiny.picture(0).rotate(90).save(name, exif=exif.tobytes(), quality=95)
    assert differs(name, tiny.picture(0)) < 5


@pytest.mark.parametrize(("mode", "name"), [("L", "a.jpg"), ("CMYK", "a.jpg"), ("P", "a.png"), ("1", "a.png")])
def test_colour_modes(mode, name):
    tiny.picture(0).convert(mode).save(name, quality=95)
    assert differs(name, tiny.picture(0).convert(mode)) < 5


def test_sixteen_bits_are_scaled_not_clipped():
    grey = tiny.picture(0).convert("L")
    Image.fromarray(np.asarray(grey).astype(np.uint16) * 257).save("a.png")
    assert differs("a.png", grey) == 0


def test_transparency_shows_white():
    image = tiny.picture(0)
    image.putalpha(0)
    image.save("a.png")
    assert differs("a.png", Image.new("RGB", (48, 48), "white")) == 0


def test_a_colour_profile_is_applied_and_a_damaged_one_ignored():
    srgb = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    swapped = srgb.replace(b"rXYZ", b"----").replace(b"bXYZ", b"rXYZ").replace(b"----", b"bXYZ")
    Image.new("RGB", (48, 48), "red").save("swapped.png", icc_profile=swapped)
    Image.new("RGB", (48, 48), "red").save("damaged.png", icc_profile=srgb[:100])
    assert differs("swapped.png", Image.new("RGB", (48, 48), "blue")) < 2
    assert differs("damaged.png", Image.new("RGB", (48, 48), "red")) == 0


def test_fifty_megapixels():
    tiny.picture(0).resize((8160, 6144), Image.Resampling.NEAREST).save("a.jpg")
    assert differs("a.jpg", tiny.picture(0)) < 5


@pytest.mark.filterwarnings("ignore::PIL.Image.DecompressionBombWarning")
@pytest.mark.parametrize("side", [13_300, 60_000])
def test_past_the_pixel_limit_only_the_header_is_read(side):
    Image.new("L", (1, 1)).save("a.png")
    content = Path("a.png").read_bytes()
    header = b"IHDR" + struct.pack(">II", side, side) + content[24:29]
    Path("a.png").write_bytes(content[:12] + header + struct.pack(">I", zlib.crc32(header)) + content[33:])
    with pytest.raises(photos.Unreadable, match="175 megapixels"):
        photos.read("a.png", 48)
