import shutil
from importlib.util import find_spec
from pathlib import Path

import pytest

if find_spec("onnxruntime") is None:
    collect_ignore_glob = ["test_*.py"]


@pytest.fixture(scope="session")
def made(tmp_path_factory):
    return tmp_path_factory.mktemp("made")


@pytest.fixture(autouse=True)
def scratch(made, tmp_path, monkeypatch):
    """Each test works in an empty folder, with no index and none of the user's cache."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("FSCLF_CACHE", str(made / "cache"))
    monkeypatch.delenv("FSCLF_INDEX", raising=False)


@pytest.fixture(scope="session")
def siglip(made):
    """A kept copy of `tiny.siglip`, whose random weights differ between versions of torch and transformers."""
    return str(shutil.copytree(Path(__file__).parents[2] / "fixtures" / "search" / "siglip", made / "siglip"))


@pytest.fixture(scope="session")
def other_siglip(made):
    from engine.retrieval import tiny

    return tiny.siglip(made / "other", seed=1)


@pytest.fixture(scope="session")
def resnet(made):
    from engine.retrieval import tiny

    return tiny.resnet(made / "resnet")


@pytest.fixture(scope="session")
def captioned(made):
    from engine.retrieval import tiny

    return tiny.captioned(made / "captioned")


@pytest.fixture
def said(monkeypatch):
    """The library's warnings, as a list that fills."""
    from fsclf.runtime.progress import log

    monkeypatch.setattr(log, "warning", (messages := []).append)
    return messages
