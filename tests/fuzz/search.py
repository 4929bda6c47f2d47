"""Fuzz the readers of photos, indexes, embedding files, and COCO and Flickr captions.

    python tests/fuzz/search.py [CPU_SECONDS_EACH] [SEED] [TARGET...]

Each input is a sound file with some bytes or values changed. Anything but success or one of fsclf's own errors is a
failure, and so is a hang. The input is then left in the folder that the first line of output names.
"""

import faulthandler
import io
import json
import logging
import os
import random
import re
import shutil
import sqlite3
import sys
import tempfile
import time
import warnings
import zipfile
from collections import Counter
from contextlib import closing, suppress
from pathlib import Path

import numpy as np
from PIL import Image

import fsclf
from fsclf.retrieval.inputs import captions, pictures
from fsclf.retrieval.store import blocks, database, describing, embeddings, neighbours, schema
from fsclf.retrieval.store.scope import Scope

sys.path.append(str(Path(__file__).resolve().parents[1]))
from engine.retrieval import cameras

HANG_SECONDS = 30
TOKENS = [
    b"\0",
    b"\xff" * 4,
    b"\t",
    b"\n",
    b"#",
    b'"',
    b"[" * 2000,
    b"{",
    b"null",
    b"-1",
    b"9" * 12,
    b"\\ud800",
    b"../",
]
VALUES = [None, -1, 0, 3, 2**62, 1e300, "", "x", "image", b"", b"\0", b"\xff" * 32, b"./\0"]
PLAIN = [None, -1, 1.5, True, "", "\ud800", "\0", "/", [], {}, [[]], {"id": []}]


def mutated(content, dice):
    data = bytearray(content)
    busy = [found.start() for found in re.finditer(rb"[^\0]{1,4}", content)] or [0]  # most of a database is zeros
    for _ in range(dice.choice([1, 1, 2, 4, 16])):
        at, token = (
            dice.choice(busy) + dice.randrange(4),
            dice.choice([*TOKENS, *(dice.randbytes(1) for _ in range(20))]),
        )
        data[at : at + dice.choice([len(token)] * 6 + [0, 9, len(data)])] = token
    return bytes(data)


def index_inputs(dice):
    sound = Path("sound.index").read_bytes()
    while True:
        Path("input").write_bytes(sound if (by_value := dice.random() < 0.5) else mutated(sound, dice))
        if by_value:
            with closing(sqlite3.connect("input", isolation_level=None)) as database, suppress(sqlite3.IntegrityError):
                database.execute("PRAGMA synchronous = OFF")
                table = dice.choice(schema.TABLES)
                column = dice.choice(database.execute(f"PRAGMA table_info({table})").fetchall())[1]
                database.execute(
                    f"UPDATE {table} SET {column} = ? WHERE rowid % ? = 0",
                    (dice.choice(VALUES), dice.choice([1, 2, 7])),
                )
        yield


def use_index():
    describing.describe("input")
    with database.opened(Path("input")) as opened, opened.transaction():
        opened.required_space()
        for scope in (Scope(), Scope((os.getcwd(),)), Scope(before="2030", camera="a")):
            neighbours.nearest(opened, "image", np.ones(min(opened.dimensions, 99), np.float32), 3, scope)
    fsclf.search_duplicates("input")
    fsclf.export("exported.csv", "input")
    fsclf.export("exported.npz", "input")
    fsclf.index("more.npz", "input", prune=True)


def embedding_inputs(dice):
    with zipfile.ZipFile("sound.npz") as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    while True:
        changed, file = dice.choice([*members, "the archive itself"]), io.BytesIO()
        with zipfile.ZipFile(file, "w", dice.choice([zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED])) as archive:
            for name, content in members.items():
                if name == changed and dice.random() < 0.3:
                    np.save(
                        other := io.BytesIO(),
                        np.ones(dice.choice([(), 0, 12, (12, 1), (12, 0)]), dice.choice("?bQegcSUV")),
                    )
                    content = other.getvalue()
                elif name == changed:
                    content = mutated(content, dice)
                archive.writestr(name, content)
        Path("input").write_bytes(file.getvalue() if changed in members else mutated(file.getvalue(), dice))
        yield


def use_embeddings():
    assert all(abs(np.linalg.norm(vector) - 1) < 1e-3 for _, vector in embeddings.read("input"))


def coco_inputs(dice):
    while True:
        images = [{"id": at, "file_name": f"{at}.jpg"} for at in range(3)]
        notes = [{"image_id": at % 3, "caption": "Un café"} for at in range(4)]
        document = {"images": images, "annotations": notes}
        if by_value := dice.random() < 0.5:
            part = dice.choice([document, *images, *notes])
            part[dice.choice(list(part))] = dice.choice(PLAIN)
        content = json.dumps(document).encode()
        Path("input.json").write_bytes(content if by_value else mutated(content, dice))
        yield


def flickr_inputs(dice):
    while True:
        Path("input.token").write_bytes(
            mutated("a.jpg#0\tUn café\r\na.jpg#1\tA dog .\n\n./c.jpg#0\tTwo\n".encode(), dice)
        )
        yield


def photo_inputs(dice):
    sound = {path.suffix: path.read_bytes() for path in Path().glob("photo.*")}
    while True:
        for old in Path().glob("damaged.*"):
            old.unlink()
        suffix = dice.choice(sorted(sound))
        head, rest = sound[suffix][:1200], sound[suffix][1200:]  # headers and EXIF, rather than pixels
        Path(f"damaged{suffix}").write_bytes(mutated(head, dice) + rest)
        yield


def use_photo():
    [path] = Path().glob("damaged.*")
    picture = pictures.decode(str(path), 32)
    picture.fitted(32)
    assert len(picture.details().miniature) == 3 * pictures.MINIATURE**2


TARGETS = {
    "photos": (photo_inputs, use_photo),
    "index": (index_inputs, use_index),
    "embeddings": (embedding_inputs, use_embeddings),
    "coco": (coco_inputs, lambda: captions.read("input.json").located(None).require_images()),
    "flickr": (flickr_inputs, lambda: captions.read("input.token").located(None).require_images()),
}


def main(seconds="600", seed="0", *targets):
    os.chdir(folder := tempfile.mkdtemp())
    print(folder, flush=True)
    logging.disable()
    warnings.simplefilter("error", RuntimeWarning)
    blocks.BLOCK, neighbours.FEW = 8, 0
    names, kinds = [f"{at}.jpg" for at in range(12)], ["image"] * 10 + ["caption"] * 2
    vectors = np.random.default_rng(0).normal(size=(12, 8))
    np.savez("sound.npz", vectors=vectors, items=names, kinds=kinds, pairs=names, labels=names, encoder="elsewhere")
    np.savez("more.npz", vectors=vectors[:1] + 1, items=["more"], encoder="elsewhere")
    for name in (*names, "a.jpg", "c.jpg"):
        Image.radial_gradient("L").save(name)
    for suffix in ("jpg", "png", "gif", "tif", "webp"):
        cameras.shoot(f"photo.{suffix}", cameras.scene(0, (48, 32)), "2021:06:30 14:05:00", "Maker", "Model")
    cameras.dng("photo.dng", cameras.scene(0))
    fsclf.index("sound.npz", "sound.index", exclude="private")
    for name in targets or TARGETS:
        inputs, use = TARGETS[name]
        outcomes, end = Counter(), time.process_time() + float(seconds)
        for _ in inputs(random.Random(seed)):
            faulthandler.dump_traceback_later(HANG_SECONDS, exit=True)
            try:
                use()
                outcomes["read"] += 1
            except fsclf.FsclfError:
                outcomes["refused"] += 1
            if time.process_time() > end:
                break
        print(name, dict(outcomes), flush=True)
    faulthandler.cancel_dump_traceback_later()
    shutil.rmtree(folder)


if __name__ == "__main__":
    main(*sys.argv[1:])
