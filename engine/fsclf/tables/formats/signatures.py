"""Telling what a file is from its first bytes."""

import re

from fsclf.errors import DataError

OPENING_BYTES = 4096

_READABLE = {
    "parquet": rb"PAR1",
    "feather": rb"ARROW1",
    "workbook": rb"PK\x03\x04|\xd0\xcf\x11\xe0",
    "stata": rb"<stata_dta>|[\x68-\x73][\x01\x02]\x01\x00",
    "spss": rb"\$FL[23]",
    "sas": rb"\x00{12}\xc2\xea\x81\x60",
    "xport": rb"HEADER RECORD\*{7}LIB",
    "r": rb"(RDX[23]\n)?X\n\x00\x00\x00[\x02\x03]",
    "hdf5": rb"\x89HDF\r\n",
}

_SAVE_AS_CSV = "save the table as CSV"
_UNPACK = "unpack it, and give the table that it holds"
_UNREADABLE = (  # the first bytes, what they show, and what to do
    (rb"\x80.{1,24}fsclf.{1,4}restore", "an fsclf model", "check the order of the arguments"),
    (rb"\x80[\x02-\x05]", "a Python pickle", "load it in Python, and save the table with to_csv or to_parquet"),
    (rb"\x93NUMPY", "a NumPy array", "load it in Python, and save it with column names as CSV"),
    (rb"MATLAB \d", "a MATLAB file", "save the table with writetable"),
    (rb"SQLite format 3\x00", "an SQLite database", "export a table with sqlite3 -header -csv"),
    (rb"%PDF-", "a PDF document", _SAVE_AS_CSV),
    (rb"\x89PNG|\xff\xd8\xff|GIF8[79]a|II\*\x00|MM\x00\*", "an image", "give its folder, or see `fsclf index`"),
    (rb"RIFF....WEBP|\x00...ftyp(hei|mif|avif)", "an image", "give its folder, or see `fsclf index`"),
    (
        rb"\x00...ftyp|RIFF....(AVI|WAVE)|\x1aE\xdf\xa3|OggS\x00|ID3[\x02-\x04]",
        "a video or a recording",
        "give a table",
    ),
    (rb"\x28\xb5\x2f\xfd", "packed with Zstandard", "pipe it in from zstdcat"),
    (rb"7z\xbc\xaf|Rar!\x1a|.{257}ustar[\x00 ]", "an archive", _UNPACK),
    (rb"BAM\x01|CRAM[\x02\x03]", "a file of aligned reads", "count the reads by gene first, as featureCounts does"),
    (rb"%%MatrixMarket", "a Matrix Market file, which has no names", "save it as h5ad or CSV"),
    (rb"(?i:(\xef\xbb\xbf)?\s*<(!doctype html|html|table|\?xml))", "an HTML or XML document", _SAVE_AS_CSV),
    (rb'(\xef\xbb\xbf)?\s*(\[\s*)?\{\s*"[^"]*"\s*:', "JSON", _SAVE_AS_CSV),
    (rb"version https://git-lfs", "a Git LFS pointer", "fetch the file with git lfs pull"),
)
_CONTROL_BYTES = re.compile(rb"[\x02-\x08\x0e-\x19]")


def binary_format(opening: bytes) -> str | None:
    """The name of the format, if it is one that fsclf reads and is not text."""
    return next((name for name, signature in _READABLE.items() if re.match(signature, opening)), None)


def refuse_other_files(opening: bytes, name: str, encoding: str) -> None:
    """Say what a file is, if it is plainly no text table."""
    for signature, kind, advice in _UNREADABLE:
        if re.match(signature, opening, re.DOTALL):
            raise DataError(f"{name} is {kind}, not a table that fsclf reads; {advice}")
    has_wide_letters = opening.startswith((b"\xff\xfe", b"\xfe\xff")) or b"\0" in "a".encode(encoding)
    if (
        not has_wide_letters
        and len(_CONTROL_BYTES.findall(opening)) > max(8, len(opening) / 50)
        and not opening.isascii()
    ):
        raise DataError(f"{name} is a binary file of a kind that fsclf does not read; {_SAVE_AS_CSV}")
