"""The answer to one query."""

import filecmp
import os
import shutil
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from fsclf.errors import DataError
from fsclf.runtime.files import PathLike, replacing
from fsclf.tables.results import Rows


class Hit(NamedTuple):
    rank: int
    score: float  # a cosine
    item: str  # a path that opens from the working folder, or a caption
    photo: str  # the item itself, or the photo that it describes; empty if there is none


class Hits(list[Hit], Rows):
    """The hits, best first. As a table, they are `rank,score,item`."""

    def header(self) -> Sequence[str]:
        return "rank", "score", "item"

    def rows(self) -> Iterable[Sequence[Any]]:
        return ((hit.rank, hit.score, hit.item) for hit in self)

    def copy_to(self, folder: PathLike) -> None:
        """Copy the photos into a folder. Where another file has the name already, `a.jpg` becomes `a-2.jpg`.

        If some have gone since they were indexed, the others are copied before the error is raised.
        """
        Path(folder).mkdir(parents=True, exist_ok=True)
        missing = []
        for photo in dict.fromkeys(hit.photo for hit in self if hit.photo):
            if os.path.isfile(photo):
                _copy(Path(photo), folder)
            else:
                missing.append(photo)
        if missing:
            raise DataError(
                f"copied all but {len(missing):,} of the hits; {missing[0]} is missing, "
                "so mount its drive, or run `fsclf index` again"
            )


def _copy(photo: Path, folder: PathLike) -> None:
    target, number = Path(folder, photo.name), 1
    while os.path.lexists(target) and not (target.is_file() and filecmp.cmp(photo, target, shallow=False)):
        number += 1
        target = target.with_stem(f"{photo.stem}-{number}")
    if not target.exists():
        with photo.open("rb") as original, replacing(target) as copy:
            shutil.copyfileobj(original, copy)
        shutil.copystat(photo, target)
