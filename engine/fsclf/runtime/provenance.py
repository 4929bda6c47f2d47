"""What a stored model records of the software that made it."""

import sys

from fsclf.version import __version__

LEARNING_LIBRARIES = ("numpy", "sklearn", "xgboost", "torch")


def versions() -> dict[str, str]:
    """The versions of fsclf, and of the learning libraries that this process has used."""
    used = [name for name in LEARNING_LIBRARIES if name in sys.modules]
    return {"fsclf": __version__} | {name: str(sys.modules[name].__version__) for name in used}
