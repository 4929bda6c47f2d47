"""`index` killed half-way, two at once, and `search` meanwhile."""

import signal
import subprocess
import sys
from pathlib import Path

import pytest

import fsclf
from engine.retrieval import tiny

# The real command, saving after each photo, which stops to wait inside the transaction of its sixth.
HALTING = """
import sys
from fsclf.retrieval.store import database, update
from fsclf_cli.main import main

update.SAVE_SECONDS, put = -1, database.Store.put

def put_and_halt(self, item, vector):
    put(self, item, vector)
    if item.name.endswith("5.png"):
        print("half-way", flush=True)
        sys.stdin.readline()

database.Store.put = put_and_halt
main()
"""


@pytest.fixture
def half_way(siglip):
    tiny.album(Path("photos"), [f"{at}.png" for at in range(10)])
    command = [sys.executable, "-c", HALTING, "index", "photos", "--encoder", siglip]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        assert process.stdout.readline() == b"half-way\n"
        yield process
        process.kill()


@pytest.mark.parametrize("how", [signal.SIGKILL, signal.SIGINT])
def test_an_interrupted_run_leaves_a_usable_index_and_is_resumed(half_way, how):
    half_way.send_signal(how)
    assert b"Traceback" not in half_way.communicate()[1]
    assert len(fsclf.search("red")) == 5
    changes = fsclf.index("photos")
    assert (changes.unchanged, changes.encoded) == (5, 5)


def test_a_search_goes_ahead_and_a_second_run_waits(half_way):
    assert len(fsclf.search("red")) == 5
    command = [sys.executable, "-m", "fsclf_cli", "index", "photos", "-v"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as second:
        assert "waiting for another run" in second.stderr.readline()
        half_way.communicate(b"\n")
        assert "10 images and 0 captions (10 unchanged)" in second.communicate()[1]
    assert (half_way.returncode, second.returncode) == (0, 0)
