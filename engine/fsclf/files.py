"""Files that are written whole or not at all."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, TypeAlias

PathLike: TypeAlias = str | os.PathLike[str]


@contextmanager
def replacing(path: PathLike) -> Iterator[IO[bytes]]:
    """Open a draft that takes the place of `path` once the block has succeeded."""
    if os.path.exists(path) and not os.path.isfile(path):  # a device or a pipe has no earlier content to protect
        with open(path, "wb") as stream:
            yield stream
        return
    target = Path(path).resolve()
    draft = target.with_name(f".fsclf-{os.urandom(6).hex()}.part")
    try:
        with open(draft, "xb") as stream:
            if target.exists():
                shutil.copymode(target, draft)
            yield stream
            stream.flush()
            os.fsync(stream.fileno())
        draft.replace(target)
    except OSError as error:
        if error.filename in (None, str(draft)):
            error.filename = os.fspath(path)
        raise
    finally:
        if draft.exists():
            draft.unlink()
