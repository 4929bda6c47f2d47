"""Time `index` and `search` as whole processes, beside a plain transformers script on the same model.

python benchmarks/search_speed.py small|query|unchanged|first-run
"""

import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from fsclf.steps.matchers import SIGLIP

IMAGES = Path(os.environ.get("FSCLF_REFERENCE", Path(__file__).parents[2] / "shared")).resolve() / "data" / "images"
FSCLF = [sys.executable, "-m", "fsclf_cli"]
PLAIN = [sys.executable, Path(__file__).resolve().with_name("search_baseline.py")]
ENCODERS = (SIGLIP, "google/siglip-base-patch16-224")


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


def fill(count):
    Path("photos").mkdir()
    for path in sorted(IMAGES.glob("*/images/*.jpg"))[:count]:
        shutil.copy(path, "photos")


def small(count=200):
    fill(count)
    plain = plain_seconds("index", "photos", "plain.npz")
    print(f"{count} photos: transformers {plain:.1f} s")
    for options in ([], ["--fast"]):
        ours = seconds(*FSCLF, "index", "photos", "--rebuild", *options)
        print(f"  fsclf index {' '.join(options)}: {ours:.1f} s, {count / ours:.1f} a second, {plain / ours:.1f}x")


def query():
    fill(12)
    plain_seconds("index", "photos", "plain.npz")
    print(f"transformers: {plain_seconds('search', 'a red car', 'plain.npz'):.2f} s")
    for encoder in ENCODERS:
        seconds(*FSCLF, "index", "photos", "--rebuild", "--encoder", encoder)
        print(f"{encoder}: {seconds(*FSCLF, 'search', 'a red car', repeats=9):.3f} s")


def unchanged():
    fill(1000)
    first = seconds(*FSCLF, "index", "photos", "--fast")  # the quickest first run is the hardest comparison
    again = seconds(*FSCLF, "index", "photos", repeats=3)
    print(f"1,000 photos: first {first:.1f} s, again {again:.2f} s, {again / first:.2%}")


def first_run():
    """The peak memory of downloading and preparing each encoder, and indexing a few photos."""
    fill(12)
    for encoder in ENCODERS:
        command = ["/usr/bin/time", "-f", "%M", "-o", "peak", *FSCLF, "index", "photos", "--rebuild"]
        seconds(*command, "--encoder", encoder, FSCLF_CACHE="cache", HF_HUB_CACHE="hub")
        prepared = sum(file.stat().st_size for file in Path("cache").rglob("*"))
        print(f"{encoder}: peak {int(Path('peak').read_text()) * 1024 / 1e9:.2f} GB, {prepared / 1e9:.2f} GB prepared")
        shutil.rmtree("cache")


if __name__ == "__main__":
    jobs = {"small": small, "query": query, "unchanged": unchanged, "first-run": first_run}
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        os.environ.pop("FSCLF_INDEX", None)
        jobs[sys.argv[1]]()
