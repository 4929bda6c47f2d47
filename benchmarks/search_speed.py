"""Time `index` and `search` as whole processes, beside a plain transformers script on the same model.

python benchmarks/search_speed.py small|large|query|unchanged
"""

import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from PIL import Image

IMAGES = Path(os.environ.get("FSCLF_REFERENCE", Path(__file__).parents[2] / "shared")).resolve() / "data" / "images"
FSCLF = [sys.executable, "-m", "fsclf_cli"]
PLAIN = [sys.executable, Path(__file__).resolve().with_name("search_baseline.py")]
CAMERA = (4000, 3000)


def seconds(*command, repeats=1, **environment):
    """The median wall time of a command."""
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        subprocess.run(command, check=True, capture_output=True, env=os.environ | environment)
        times.append(time.perf_counter() - start)
    return statistics.median(times)


def plain_seconds(*arguments, repeats=1):
    return seconds(*PLAIN, *arguments, repeats=repeats, HF_HUB_OFFLINE="1")  # it is not charged for the network


def fill(count, size=None):
    Path("photos").mkdir()
    for path in sorted(IMAGES.glob("*/images/*.jpg"))[:count]:
        if size:
            Image.open(path).resize(size).save(Path("photos", path.name), quality=92)
        else:
            shutil.copy(path, "photos")


def indexing(count, size=None):
    fill(count, size)
    plain = plain_seconds("index", "photos", "plain.npz")
    print(f"{count} photos: transformers {plain:.1f} s")
    for options in ([], ["--fast"]):
        ours = seconds(*FSCLF, "index", "photos", "--rebuild", *options)
        print(f"  fsclf index {' '.join(options)}: {ours:.1f} s, {count / ours:.1f} a second, {plain / ours:.1f}x")


def query():
    indexing(32)
    plain = plain_seconds("search", "car", "plain.npz", repeats=3)
    ours = seconds(*FSCLF, "search", "--text", "car", repeats=9)
    print(f"one query: transformers {plain:.2f} s, fsclf {ours:.2f} s, {plain / ours:.1f}x")


def unchanged():
    fill(3000)
    first = seconds(*FSCLF, "index", "photos", "--fast")  # the quickest first run is the hardest comparison
    again = seconds(*FSCLF, "index", "photos", repeats=3)
    print(f"3,000 photos: first {first:.1f} s, again {again:.2f} s, {again / first:.2%}")


if __name__ == "__main__":
    jobs = {
        "small": lambda: indexing(200),
        "large": lambda: indexing(60, CAMERA),
        "query": query,
        "unchanged": unchanged,
    }
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        os.environ.pop("FSCLF_INDEX", None)
        jobs[sys.argv[1]]()
