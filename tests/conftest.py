import io
import os
import sys
from pathlib import Path
from typing import NamedTuple

import pytest
from hypothesis import settings

from fsclf.runtime.progress import log
from fsclf_cli import main

settings.register_profile("quick", max_examples=60, derandomize=True, deadline=None, database=None)
settings.load_profile("quick")

ROOT = Path(__file__).parent.parent


class Finished(NamedTuple):
    status: int
    data: bytes
    err: str

    @property
    def out(self):
        return self.data.decode(errors="surrogateescape")


@pytest.fixture(scope="session")
def reference():
    folder = (ROOT / os.environ.get("FSCLF_REFERENCE", "../shared")).resolve()
    if not (folder / "reference").is_dir():
        pytest.skip("the reference data is absent; FSCLF_REFERENCE names its folder")
    return folder


@pytest.fixture(scope="session")
def samples():
    return ROOT / "sample_data"


@pytest.fixture
def cli(monkeypatch):
    """Run a command in this process."""

    def run(*arguments, stdin=b""):
        given = stdin.encode() if isinstance(stdin, str) else stdin
        streams = [io.TextIOWrapper(io.BytesIO(start), "utf-8", write_through=True) for start in (given, b"", b"")]
        with monkeypatch.context() as patch:
            patch.setattr(os, "environ", dict(os.environ))
            for name, stream in zip(("stdin", "stdout", "stderr"), streams):
                patch.setattr(sys, name, stream)
            try:
                main.run(list(map(str, arguments)))
            except SystemExit as end:
                status = end.code or 0
            finally:
                log.handlers, log.propagate = [], True
                log.setLevel(0)
        return Finished(status, streams[1].buffer.getvalue(), streams[2].buffer.getvalue().decode())

    return run
