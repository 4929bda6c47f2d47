"""Finding the photos under some folders, and counting whatever else is there."""

import os
import re
from collections import Counter
from collections.abc import Callable, Container, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import PurePath

from fsclf.errors import listing
from fsclf.retrieval.inputs.paths import canonical
from fsclf.retrieval.inputs.photos import CAMERA_SUFFIXES, Photo, is_photo_name, is_raw_name
from fsclf.runtime.progress import log

# The folders in which a NAS, an operating system or a photo manager keeps thumbnails, snapshots and deleted files.
HOUSEKEEPING = re.compile(
    r"@eadir|@__thumb|@tmp|@sharebin|@recently-snapshot|[#@](recycle|snapshot)|\$recycle\.bin|recycler"
    r"|system volume information|network trash folder|lost\+found|__macosx|.*\.lrdata|captureone",
    re.IGNORECASE,
)
APPLE_LIBRARIES, THEIR_ORIGINALS = (".photoslibrary", ".photolibrary", ".aplibrary"), ("originals", "masters")
NOTES = (".xmp", ".aae", ".pp3", ".dop", ".json", ".xml", ".txt", ".md", ".csv", ".ini", ".db", ".index", ".lock")

HIDDEN, HOUSEKEPT, EXCLUDED, PAIRED, LINKED = (
    "hidden",
    "of thumbnails or deleted files",
    "excluded",
    "in RAW beside the same photo",
    "found again through a link",
)


class Listed(str):
    """A path from a list, such as `find` makes. If it is hidden, or is no photo or folder, it is only counted."""


@dataclass
class LeftOut:
    """The files and folders that were passed over, counted by why: a phrase above, or else the file's suffix."""

    counts: Counter[tuple[str, str]] = field(default_factory=Counter)
    on_purpose: dict[str, str] = field(default_factory=dict)  # the paths that an index should not hold, and why

    def add(self, path: str, reason: str) -> None:
        is_folder = os.path.isdir(path)
        path = os.path.realpath(path) if is_folder and reason == EXCLUDED else path  # photos go by real folders
        if path not in self.on_purpose:
            self.counts["folder" if is_folder else "file", reason] += 1
        if reason != LINKED:
            self.on_purpose[path] = reason

    def add_other(self, path: str) -> None:
        suffix = os.path.splitext(path)[1].lower()[:12] or "without a suffix"
        self.counts["file", suffix if os.path.exists(path) else "out of reach or behind a broken link"] += 1

    @property
    def has_excluded(self) -> bool:
        return EXCLUDED in self.on_purpose.values()

    def report(self) -> None:
        """Tell the counts, as a warning if any file might hold a picture that is now missed, as a video does."""
        if any(reason not in (HIDDEN, HOUSEKEPT, EXCLUDED, PAIRED, LINKED, *NOTES) for _, reason in self.counts):
            log.warning(f"left out {self}")
        elif self.counts:
            log.info(f"left out {self}")

    def __str__(self) -> str:
        phrases = []
        for (noun, reason), count in self.counts.most_common():
            noun += "s" * (count > 1)
            comes_first = reason.startswith(".") or reason in (HIDDEN, EXCLUDED)
            phrases.append(f"{count:,} {reason} {noun}" if comes_first else f"{count:,} {noun} {reason}")
        return listing(phrases, 20)


class Walk:
    """One search for photos. Links are followed, and no folder is entered twice."""

    def __init__(self, is_excluded: Callable[[str], bool] = lambda path: False) -> None:
        self.is_excluded, self.left_out = is_excluded, LeftOut()
        self.roots: set[str] = set()  # the folders, link targets and drives that were listed in full
        self._visited: set[str] = set()

    def photos(self, paths: Iterable[str]) -> list[Photo]:
        """Each real photo among and under the paths, once and in a fixed order.

        The paths may come from `find` or a `*`. So below the folder that they share, they are judged like any others.
        """
        is_listed = {canonical(str(PurePath(path))): isinstance(path, Listed) for path in paths}
        if not is_listed:
            return []
        shared, developed = os.path.commonpath(list(is_listed)), _developed(is_listed)
        found: list[Photo] = []
        for path in sorted(is_listed, key=lambda path: not os.path.isdir(path)):
            way = [str(part) for part in (*reversed(PurePath(path).parents), path) if len(str(part)) > len(shared)]
            if housekeeping := next(filter(_is_housekeeping, way), None):
                self.left_out.add(housekeeping, HOUSEKEPT)
            elif is_listed[path] and (hidden := next(filter(_is_hidden, way), None)):
                self.left_out.add(hidden, HIDDEN)
            elif os.path.isdir(path):
                found += self._visit(path, os.path.realpath(path), developed)
            elif os.path.dirname(path) not in self._visited:
                found += self._visit(path, os.path.dirname(path), developed)
        return self._once(found)

    def _visit(self, path: str, source: str, developed: Container[str]) -> Iterator[Photo]:
        if self.is_excluded(path):
            self.left_out.add(path, EXCLUDED)
        elif os.path.isdir(path):
            real = os.path.realpath(path)
            yield from self._descend(real, real if real != path or os.path.ismount(real) else source)
        elif not (is_photo_name(path) and os.path.isfile(path)):
            self.left_out.add_other(path)
        elif is_raw_name(path) and _stem(path) in developed:
            self.left_out.add(path, PAIRED)
        else:
            with suppress(FileNotFoundError):
                yield Photo(path, source, os.stat(path))

    def _descend(self, folder: str, source: str) -> Iterator[Photo]:
        if folder in self._visited:
            return
        self._visited.add(folder)
        self.roots.add(source)
        try:
            paths = [os.path.join(folder, name) for name in sorted(os.listdir(folder))]
        except OSError as error:
            log.warning(f"skipped the folder {folder}: {error.strerror}")
            return
        developed = _developed(path for path in paths if not self.is_excluded(path))
        for path in paths:
            if _is_hidden(path):
                self.left_out.add(path, HIDDEN)
            elif _is_housekeeping(path):
                self.left_out.add(path, HOUSEKEPT)
            else:
                yield from self._visit(path, source, developed)

    def _once(self, found: list[Photo]) -> list[Photo]:
        """One path for each file, and not a link where there is a choice."""
        by_file: dict[object, Photo] = {}
        for photo in sorted(found, key=lambda photo: os.path.islink(photo.path)):
            first = by_file.setdefault((photo.status.st_dev, photo.status.st_ino or photo.path), photo)
            if first.path != photo.path:
                self.left_out.add(photo.path, LINKED)
        return list(by_file.values())


def subfolders(folder: str) -> list[str]:
    """Those that a walk would enter."""
    paths = (os.path.join(folder, name) for name in sorted(os.listdir(folder)))
    return [path for path in paths if os.path.isdir(path) and not _is_hidden(path) and not _is_housekeeping(path)]


def _is_hidden(path: str) -> bool:
    return os.path.basename(path).startswith(".")


def _is_housekeeping(path: str) -> bool:
    folder, name = os.path.split(path)
    if folder.lower().endswith(APPLE_LIBRARIES):
        return name.lower() not in THEIR_ORIGINALS
    return bool(HOUSEKEEPING.fullmatch(name))


def _developed(paths: Iterable[str]) -> set[str]:
    """The stems of the JPEG and HEIF files, each of which stands for the RAW file of the same stem."""
    return {_stem(path) for path in paths if path.lower().endswith(CAMERA_SUFFIXES)}


def _stem(path: str) -> str:
    return os.path.splitext(path)[0]
