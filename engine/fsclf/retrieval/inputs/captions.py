"""Captioned images: a table of `image,caption[,label][,split]`, COCO's JSON, or Flickr's token file."""

import json
import os
import re
from collections import Counter
from collections.abc import Container, Iterable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import IO, Any, NamedTuple

from fsclf.errors import DataError, nearest
from fsclf.retrieval.inputs.paths import canonical
from fsclf.runtime.files import PathLike, codec, decoding

FLICKR_LINE = re.compile(r"([^\t]+)#\d+\t(.*)")
SPLIT_SPELLINGS = {"training": "train", "valid": "val", "validation": "val", "dev": "val", "testing": "test"}


class Caption(NamedTuple):
    row: int  # from 1, in the whole file: the `query_id` and `item_id` of search results
    place: str  # where a person finds it
    image: str  # as typed, until `Captions.located` makes it a path
    text: str
    labels: tuple[str, ...] = ()
    split: str = ""


@dataclass(frozen=True)
class Captions:
    name: str
    folder: Path
    rows: list[Caption]

    def first_of_each_image(self) -> list[Caption]:
        """The rows that stand for the images."""
        firsts: dict[str, Caption] = {}
        for row in self.rows:
            firsts.setdefault(row.image, row)
        return [row for row in firsts.values() if row.image]

    def identities(self) -> dict[tuple[str, str, int], Caption]:
        """Each row under its text, its image and the number of rows just like it that come before."""
        seen: Counter[tuple[str, str]] = Counter()
        keyed = {}
        for row in self.rows:
            keyed[row.text, row.image, seen[row.text, row.image]] = row
            seen[row.text, row.image] += 1
        return keyed

    def only(self, split: str | None) -> "Captions":
        if split is None:
            return self
        if not (rows := [row for row in self.rows if row.split == split_name(split)]):
            splits = dict.fromkeys(row.split for row in self.rows if row.split)
            raise DataError(f"{self.name} has no split {split!r}; {nearest(split, splits)}")
        return replace(self, rows=rows)

    def located(self, images: PathLike | None) -> "Captions":
        """With each image as a full path: in `images`, or else beside the table or in `images/` there."""
        names = [row.image for row in self.first_of_each_image()]
        folders = [Path(images)] if images else [self.folder, self.folder / "images"]
        folder = max(folders, key=lambda folder: sum(os.path.isfile(folder / name) for name in names))
        paths = {name: canonical(folder / name) for name in names}
        return replace(self, rows=[row._replace(image=paths.get(row.image, "")) for row in self.rows])

    def require_images(self) -> "Captions":
        if absent := [row for row in self.first_of_each_image() if not os.path.isfile(row.image)]:
            others = f" (nor {len(absent) - 1:,} more)" if len(absent) > 1 else ""
            raise DataError(
                f"{self.name}, {absent[0].place}: there is no image {absent[0].image}{others}; "
                "correct the name, or say where the images are with --images DIR"
            )
        return self


def read(source: PathLike | IO[bytes], *, paired: bool = True, **reading: Any) -> Captions:
    """Read any of the three forms. Unless `paired`, a table may have only images or only captions."""
    named = isinstance(source, str | os.PathLike)
    name, folder = (str(source), Path(str(source)).parent) if named else ("standard input", Path())
    start = b""
    if named and os.path.isfile(name):
        with open(name, "rb") as file:
            start = file.read(1024).removeprefix(b"\xef\xbb\xbf").lstrip()
    if start.startswith(b"{") or name.lower().endswith(".json"):
        cells = _coco(_text(name, reading.get("encoding")), name)
    elif FLICKR_LINE.match(start.decode("latin-1")) or name.lower().endswith((".token", ".token.txt")):
        cells = _flickr(_text(name, reading.get("encoding")), name)
    else:
        cells = _table(source, paired, reading)
    rows = [caption(row, *cell) for row, cell in enumerate(cells, 1)]
    if not rows:
        raise DataError(f"{name} has no captions")
    for row in rows:
        if "\0" in row.image:
            raise DataError(f"{name}, {row.place}: {row.image!r} cannot be the name of a file")
        if paired and not (row.image and row.text):
            raise DataError(
                f"{name}, {row.place}: the {'caption' if row.image else 'image'} is blank; fill or remove it"
            )
    return Captions(name, folder, rows)


def caption(row: int, place: str, image: str, text: str, label: str = "", split: str = "") -> Caption:
    labels = {part.strip().casefold() for part in label.split("|")} - {""}
    image = image.strip().replace("\\", "/")  # as Windows writes a path
    image, text = image and os.path.normpath(image), " ".join(text.split())
    return Caption(row, place, image, text, tuple(sorted(labels)), split_name(split))


def split_name(text: str) -> str:
    name = text.strip().casefold()
    return SPLIT_SPELLINGS.get(name, name)


def _table(source: PathLike | IO[bytes], paired: bool, reading: dict[str, Any]) -> Iterable[tuple[str, ...]]:
    from fsclf.tables.cells.numbers import MISSING
    from fsclf.tables.reading import read as read_table

    table = read_table(source, **reading)
    columns = {role: table.find(role) for role in ("image", "caption", "label", "split")}
    if paired:
        table.require("image", "image-text search")
    if paired or not columns["image"]:
        table.require("caption", "image-text search")
    cells = table.text([name for name in columns.values() if name])
    places = [f"{table.row_word} {line}" for line in table.lines()]

    def column(role: str, blanks: Container[str] = ()) -> list[str]:
        values = cells[name].fill_null("").to_pylist() if (name := columns[role]) else [""] * len(places)
        return ["" if value.strip().casefold() in blanks else value for value in values]

    return zip(places, column("image"), column("caption"), column("label", MISSING), column("split", MISSING))


def _text(path: str, encoding: str | None) -> str:
    with decoding(path, encoding := codec(encoding or "utf-8")):
        return Path(path).read_text(encoding)


def _coco(text: str, name: str) -> Iterable[tuple[str, ...]]:
    def string(value: str) -> str:
        return str.encode(value).decode()  # fails for another type, or for half a surrogate pair

    try:
        document = json.loads(text)
        files = {image["id"]: string(image["file_name"]) for image in document["images"]}
        notes = [(note["image_id"], string(note["caption"])) for note in document["annotations"]]
        if strays := [at for at, (image, _) in enumerate(notes, 1) if image not in files]:
            raise DataError(f"{name}, annotation {strays[0]}: its image_id is not among the file's images")
    except json.JSONDecodeError as error:
        raise DataError(f"{name}, line {error.lineno}: not valid JSON ({error.msg})") from None
    except DataError:
        raise
    except (KeyError, TypeError, ValueError, RecursionError):
        raise DataError(
            f"{name} is not a COCO captions file, with images (id, file_name) and annotations (image_id, caption)"
        ) from None
    return ((f"annotation {at}", files[image], caption) for at, (image, caption) in enumerate(notes, 1))


def _flickr(text: str, name: str) -> Iterator[tuple[str, ...]]:
    for number, line in enumerate(text.split("\n"), 1):
        if found := FLICKR_LINE.fullmatch(line):
            yield f"line {number}", *found.groups()
        elif line.strip():
            raise DataError(f"{name}, line {number}: expected IMAGE#N, a tab and a caption, not {line[:60]!r}")
