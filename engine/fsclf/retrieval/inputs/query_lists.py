"""What `search --queries` reads: a plain list with one query a line, or any captions file."""

import io
import os
import re
from pathlib import Path
from typing import IO, Any

from fsclf.errors import DataError
from fsclf.retrieval.inputs import captions, photos
from fsclf.runtime.files import PathLike, codec, decoding

PACKED_STARTS = (b"PK\x03\x04", b"PAR1", b"\x1f\x8b", b"\xd0\xcf\x11\xe0")  # workbooks, Parquet and gzip
TABLE_SUFFIXES = (".csv", ".tsv", ".tab")
SEPARATOR = re.compile(r"[,;\t|]")
LINES_TO_HEADER = 20


def read_queries(source: PathLike | IO[bytes], **reading: Any) -> captions.Captions:
    """In a plain list, a line that ends as the name of a photo does is an image, and any other is a text."""
    if isinstance(source, str | os.PathLike):
        name, folder, content = os.fspath(source), Path(source).parent, Path(source).read_bytes()
        again: PathLike | IO[bytes] = source if os.path.isfile(source) else io.BytesIO(content)  # a pipe is read once
    else:
        name, folder, content = "standard input", Path(), source.read()
        again = io.BytesIO(content)
    if content.startswith(PACKED_STARTS) or reading.get("delimiter"):
        return captions.read(again, paired=False, **reading)

    encoding = codec(reading.get("encoding") or "utf-8")
    with decoding(name, encoding):
        text = io.TextIOWrapper(io.BytesIO(content), encoding).read()
    if "\0" in text:
        raise DataError(f"{name} is not plain text; name its encoding, as in --encoding utf-16-le")
    lines = {number: line.strip() for number, line in enumerate(text.split("\n"), 1) if line.strip()}
    if not lines:
        raise DataError(f"{name} has no queries")
    if _is_captions_file(name, list(lines.values())[:LINES_TO_HEADER]):
        return captions.read(again, paired=False, **reading)
    rows = [
        captions.caption(row, f"line {number}", *((line, "") if photos.is_photo_name(line) else ("", line)))
        for row, (number, line) in enumerate(lines.items(), 1)
    ]
    return captions.Captions(name, folder, rows)


def _is_captions_file(name: str, lines: list[str]) -> bool:
    if lines[0].startswith("{") or captions.FLICKR_LINE.match(lines[0]):
        return True
    cells = [{cell.strip("\"' ").casefold() for cell in SEPARATOR.split(line)} for line in lines]
    has_header = bool(cells[0] & {"image", "caption"}) or any(row >= {"image", "caption"} for row in cells)
    return has_header or (name.lower().endswith(TABLE_SUFFIXES) and all(len(row) > 1 for row in cells[-2:]))
