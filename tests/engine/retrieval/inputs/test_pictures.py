import io
import os
import struct
import zlib
from pathlib import Path

import numpy as np
import pytest
from PIL import Image, ImageCms, ImageOps
from pillow_heif import register_heif_opener

from engine.retrieval import cameras, tiny
from fsclf.retrieval.inputs import exif, pictures, raw


def differs(path, expected):
    shown = np.asarray(pictures.decode(str(path), 48).squeezed(48), float)
    return np.abs(shown - np.asarray(expected.convert("RGB"))).mean()


@pytest.mark.parametrize("name", ["a.jpg", "a.png", "a.webp", "a.heic", "a.avif", "a.tif", "a.bmp", "a.gif"])
def test_formats(name):
    register_heif_opener()
    tiny.picture(0).save(name, quality=95)
    assert differs(name, tiny.picture(0)) < 5


@pytest.mark.parametrize("name", ["a.jpg", "a.heic", "a.tif"])
def test_exif_rotation_is_applied_once(name):
    register_heif_opener()
    tags = Image.Exif()
    tags[0x0112] = 6  # to be turned a quarter clockwise
    tiny.picture(0).rotate(90).save(name, exif=tags.tobytes(), quality=95)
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


def test_the_two_hundred_megapixels_of_a_phone():
    grey = tiny.picture(0).convert("L")
    grey.resize((16_320, 12_240), Image.Resampling.NEAREST).save("a.jpg")
    assert differs("a.jpg", grey) < 5


@pytest.mark.filterwarnings("ignore::PIL.Image.DecompressionBombWarning")
@pytest.mark.parametrize("side", [13_300, 60_000])
def test_past_the_pixel_limit_only_the_header_is_read(side):
    Image.new("L", (1, 1)).save("a.png")
    content = Path("a.png").read_bytes()
    header = b"IHDR" + struct.pack(">II", side, side) + content[24:29]
    Path("a.png").write_bytes(content[:12] + header + struct.pack(">I", zlib.crc32(header)) + content[33:])
    with pytest.raises(pictures.Unreadable, match="175 megapixels"):
        pictures.decode("a.png", 48)


@pytest.mark.parametrize("orientation", range(1, 9))
def test_every_orientation_is_undone_as_pillow_does(orientation):
    tags = Image.Exif()
    tags[0x0112] = orientation
    cameras.scene(0).save("a.png", exif=tags)
    picture, expected = pictures.decode("a.png", 160), ImageOps.exif_transpose(Image.open("a.png"))
    assert (picture.fitted(160).tobytes(), picture.upright_size) == (expected.tobytes(), expected.size)


@pytest.mark.parametrize("name", ["a.gif", "a.webp", "a.png"])
def test_an_animation_that_fades_in_is_seen_at_its_clearest(name):
    frames = [tiny.picture(0).point(lambda level, share=share: level * share) for share in (0, 0.5, 1, 0.3)]
    frames[0].save(name, save_all=True, append_images=frames[1:], quality=95)
    assert differs(name, tiny.picture(0)) < 5


@pytest.mark.parametrize("progressive", [False, True])
def test_a_jpeg_may_lack_its_end_marker_but_not_its_end(progressive):
    cameras.scene(0).save("whole.jpg", progressive=progressive)
    content = Path("whole.jpg").read_bytes()
    Path("unmarked.jpg").write_bytes(content[:-2])
    assert differs("unmarked.jpg", pictures.decode("whole.jpg", 48).squeezed(48)) == 0
    Path("cut.jpg").write_bytes(content[: len(content) * 2 // 3])
    with pytest.raises(pictures.Unreadable):
        pictures.decode("cut.jpg", 160)


def test_a_heic_is_read_from_its_thumbnail_if_that_is_large_enough():
    register_heif_opener()
    cameras.scene(0, (256, 192)).save("a.heic", thumbnails=[128])
    assert [pictures.decode("a.heic", side).image.size for side in (96, 100)] == [(128, 96), (256, 192)]
    assert pictures.decode("a.heic", 96).details().pixels == 256 * 192


@pytest.mark.parametrize(
    ("name", "with_preview"), [("a.dng", True), (os.fsdecode(b"\xe9.DNG"), True), ("a.dng", False)]
)
def test_a_raw_file_is_seen_upright_with_its_date_and_camera(name, with_preview):
    cameras.dng(name, cameras.scene(0).rotate(90, expand=True), orientation=6, with_preview=with_preview)
    picture = pictures.decode(name, 48)
    assert np.corrcoef(np.ravel(picture.squeezed(48)), np.ravel(cameras.scene(0).resize((48, 48))))[0, 1] > 0.9
    assert picture.details()[:3] == ("2019-07-14 09:30:00", "Pentax K-1", 160 * 120)


@pytest.mark.parametrize("name", ["a.jpg", "a.heic", "a.tif", "a.png", "a.webp"])
def test_dates_and_cameras(name):
    register_heif_opener()
    cameras.shoot(name, tiny.picture(0), "2021:06:30 14:05:00", "NIKON CORPORATION", "NIKON D750 ")
    assert pictures.decode(name, 48).details()[:2] == ("2021-06-30 14:05:00", "NIKON D750")


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_damaged_exif_does_not_spoil_a_photo():
    random = np.random.default_rng(0)
    cameras.shoot("a.jpg", tiny.picture(0), "2021:06:30 14:05:00", "Canon", "R5")
    sound = Path("a.jpg").read_bytes()
    for place in range(sound.index(b"Exif") + 6, sound.index(b"14:05:00") + 8):
        Path("a.jpg").write_bytes(sound[:place] + random.bytes(1) + sound[place + 1 :])
        assert pictures.decode("a.jpg", 48).details().pixels == 48 * 48


@pytest.mark.parametrize("wrap", [lambda tiff: b"IIRO" + tiff[4:], lambda tiff: b"\0\0\0\x18ftypcrx CMT1" + tiff])
def test_the_tags_of_raw_formats_that_are_not_quite_tiff(wrap):
    cameras.dng("a.dng", cameras.scene(0))
    tags = raw._tags(io.BytesIO(wrap(Path("a.dng").read_bytes())))
    assert (exif.taken(tags), exif.camera(tags)) == ("2019-07-14 09:30:00", "Pentax K-1")
