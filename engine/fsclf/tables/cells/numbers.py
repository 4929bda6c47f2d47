"""Text to numbers, and the spellings of a missing value."""

import re
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

MISSING = frozenset(
    {"", "?", "na", "n/a", "n.a.", "<na>", "nan", "null", "\\n"}
    | {"#n/a", "#na", "#nv", "#div/0!", "#value!", "#ref!", "#num!", "#name?", "#null!"}
)
# These may be real categories, so they mean missing only among numbers.
MISSING_NUMBER = MISSING | {"none", "missing", ".", "-", "--", "–", "—", "inf", "+inf", "-inf", "infinity", "-infinity"}
LARGEST = 1e30  # beyond this a value is an infinity in disguise, and like one counts as missing

_PLAIN = r"^[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?$"
_GAP = " '’\u00a0\u202f"
_FORMATTING = (  # each pattern and its replacement; in order, they strip a spreadsheet's formatting from a number
    ("−", "-"),
    (r"^\((.*)\)$|^(.*\d)-$", r"-\1\2"),
    (rf"^([+-]?)[$€£¥][{_GAP}]?|[{_GAP}]?[$€£¥]$", r"\1"),
    (rf"[{_GAP}]?%$", "e-2"),
)


class Numbers(NamedTuple):
    values: np.ndarray  # NaN where a cell is missing or a word
    words: np.ndarray  # where a cell is neither a number nor missing


def parse(cells: pa.Array, decimal: str | None = None, na: Sequence[str] = (), wanted: Any = True) -> Numbers:
    """Read the `wanted` cells as numbers. With no `decimal` mark settled, a point is one and a comma makes a word.

    Most cells are plain, like `-1.5`, and Arrow converts those at once. Each distinct one of the others is looked at.
    """
    with_points = cells
    if decimal == ",":  # a point that parts thousands becomes a space, so that its cell is not plain
        with_points = pc.replace_substring(pc.replace_substring(cells, ".", " "), ",", ".")
    try:
        plain = _look_plain(with_points) & wanted
        values = _floats(with_points, plain)
    except pa.ArrowInvalid:  # a cell such as 2018-03-01 passed the quick test
        plain = matches(with_points, _PLAIN) & wanted
        values = _floats(with_points, plain)

    words = np.zeros(len(cells), bool)
    others = np.flatnonzero(plain != wanted)
    if len(others):
        coded = cells.take(others).dictionary_encode()
        distinct, which = _parse_formatted(coded.dictionary, decimal, na), coded.indices.to_numpy()
        values[others], words[others] = distinct.values[which], distinct.words[which]
    return Numbers(blank_out(values, na), words)


def blank_out(values: np.ndarray, na: Sequence[str]) -> np.ndarray:
    """Turn infinities and the user's numeric codes for missing into NaN, in place."""
    values[(values > LARGEST) | (values < -LARGEST)] = np.nan
    if codes := [float(code) for code in na if is_plain(code)]:
        values[np.isin(values, codes)] = np.nan
    return values


def is_plain(text: str) -> bool:
    return re.match(_PLAIN, text, re.ASCII) is not None


def missing_spellings(na: Sequence[str], among_numbers: bool = False) -> frozenset[str]:
    return (MISSING_NUMBER if among_numbers else MISSING) | {code.strip().casefold() for code in na}


def _look_plain(cells: pa.Array) -> np.ndarray:
    """A quick first sieve: cells that start like a number and end in a digit."""
    _, offsets, content = cells.buffers()
    bounds = np.frombuffer(offsets, np.int32, len(cells) + 1, cells.offset * 4)
    if bounds[0] == bounds[-1]:
        return np.zeros(len(cells), bool)
    text = np.frombuffer(content, np.uint8)
    places = bounds.astype(np.intp)
    first, last = text.take(places[:-1], mode="clip"), text.take(places[1:] - 1, mode="clip")
    # Bytes wrap around below zero, so one comparison tests a range. From "-" to "9" lie the point and the digits.
    starts_well, ends_well = first - ord("-") <= ord("9") - ord("-"), last - ord("0") <= 9
    return (bounds[1:] > bounds[:-1]) & starts_well & ends_well


def _floats(cells: pa.Array, where: np.ndarray) -> np.ndarray:
    """Those cells as numbers, and NaN for the others, which Arrow is told are null."""
    valid = pa.py_buffer(np.packbits(np.append(np.zeros(cells.offset, bool), where), bitorder="little"))
    cast = pa.Array.from_buffers(pa.string(), len(cells), [valid, *cells.buffers()[1:]], offset=cells.offset).cast("f8")
    return np.where(where, np.frombuffer(cast.buffers()[1], float, len(cast), cast.offset * 8), np.nan)


def _parse_formatted(cells: pa.Array, decimal: str | None, na: Sequence[str]) -> Numbers:
    """Read cells that may be missing, or have signs of currency, percent or thousands."""
    spellings = pa.array(sorted(missing_spellings(na, among_numbers=True)))
    missing = pc.is_in(pc.utf8_lower(pc.utf8_trim_whitespace(cells)), spellings).to_numpy(zero_copy_only=False)
    if missing.all():
        return Numbers(np.full(len(cells), np.nan), ~missing)
    cells = without_formatting(cells)
    valid = written_with(cells, decimal) & ~missing
    bare = pc.replace_substring_regex(cells, f"[{_GAP}{'.' if decimal == ',' else ','}]", "")
    return Numbers(_floats(pc.replace_substring(bare, ",", "."), valid), ~valid & ~missing)


def without_formatting(cells: pa.Array) -> pa.Array:
    cells = pc.utf8_trim_whitespace(cells)
    if matches(cells, "[−($€£¥%]|-$").any():
        for pattern, replacement in _FORMATTING:
            cells = pc.replace_substring_regex(cells, pattern, replacement)
    return cells


def written_with(cells: pa.Array, decimal: str | None) -> np.ndarray:
    """Which cells are numbers if `decimal` is the decimal mark and the other mark may part thousands."""
    mark, gaps = {None: (r"\.", _GAP), ".": (r"\.", _GAP + ","), ",": (",", _GAP + ".")}[decimal]
    whole = rf"(\d+|[1-9]\d{{0,2}}([{gaps}]\d{{3}})+)"
    return matches(cells, rf"^[+-]?({whole}({mark}\d*)?|{mark}\d+)([eE][+-]?\d+)?$")


def matches(cells: pa.Array, pattern: str) -> np.ndarray:
    return pc.match_substring_regex(cells, pattern).to_numpy(zero_copy_only=False)
