"""Indexing 12-megapixel JPEG, HEIC and RAW files beside the transformers script, and what decoding takes of the time.

python benchmarks/search_cameras.py FOLDER make|share|time [jpg|heic|dng]...

The files are Pascal's photos, enlarged and given a sensor's noise so that they are as large as a camera's. A HEIC has
a thumbnail of 320 pixels, as an iPhone's has, and a RAW file has a preview of full size.
"""

import os
import sys
import time
from pathlib import Path

import numpy as np
from PIL import Image
from pillow_heif import register_heif_opener

from fsclf.retrieval.encoders.pretrained import Pretrained
from fsclf.retrieval.inputs import photos, pictures
from fsclf.steps.matchers import SIGLIP
from search_speed import FSCLF, IMAGES, plain_seconds, seconds

sys.path.append(str(Path(__file__).resolve().parents[1] / "tests"))
from engine.retrieval import cameras

SIZE, NOISE = (4000, 3000), 3
PICTURES, FILES_OF_EACH = 4, 12


def make(kind):
    register_heif_opener()
    Path(kind).mkdir(exist_ok=True)
    random = np.random.default_rng(0)
    for number, source in enumerate(sorted(IMAGES.glob("pascal_sentences/images/*.jpg"))[:PICTURES]):
        pixels = np.asarray(Image.open(source).convert("RGB").resize(SIZE))
        noise = NOISE * random.standard_normal((*pixels.shape[:2], 1), np.float32)
        picture, path = Image.fromarray((pixels + noise).clip(0, 255).astype(np.uint8)), Path(kind, f"{number}.{kind}")
        if kind == "dng":
            cameras.dng(path, picture)
        else:
            heic = {"quality": 50, "thumbnails": [320], "enc_params": {"preset": "ultrafast"}}
            settings = heic if kind == "heic" else {"quality": 92}
            cameras.shoot(path, picture, "2021:06:30 14:05:00", "Maker", "Model", **settings)
        for copy in range(1, FILES_OF_EACH):  # a few bytes more make it another file, which is encoded anew
            ending = (8 + copy).to_bytes(4) + b"free" + bytes(copy)
            path.with_stem(f"{number}-{copy}").write_bytes(path.read_bytes() + ending)


def share(kind):
    """Processor time on one thread, for the steps that `index` takes with each file."""
    encoder, paths = Pretrained(SIGLIP), sorted(map(str, Path(kind).iterdir()))
    encoder.images([encoder.pixels(pictures.decode(paths[0], encoder.side))])
    reading = encoding = 0.0
    for path in paths:
        start = time.thread_time()
        photos.digest(path)
        picture = pictures.decode(path, encoder.side)
        picture.details()
        pixels = encoder.pixels(picture)
        middle = time.thread_time()
        encoder.images([pixels])
        reading, encoding = reading + middle - start, encoding + time.thread_time() - middle
    size, each = np.mean([os.path.getsize(path) for path in paths]) / 1e6, 1000 / len(paths)
    print(
        f"{kind} of {size:.1f} MB: reading {reading * each:.0f} ms, encoding {encoding * each:.0f} ms, "
        f"share {reading / (reading + encoding):.0%}"
    )


def timing(kind):
    plain = plain_seconds("index", kind, "plain.npz")
    ours = seconds(*FSCLF, "index", kind, "--index", "timed.index", "--rebuild")
    print(
        f"{PICTURES * FILES_OF_EACH} {kind} files: transformers {plain:.1f} s, fsclf {ours:.1f} s, {plain / ours:.1f}x"
    )


if __name__ == "__main__":
    folder, job, *kinds = sys.argv[1:]
    os.chdir(folder)
    for kind in kinds or ["jpg", "heic", "dng"]:
        {"make": make, "share": share, "time": timing}[job](kind)
