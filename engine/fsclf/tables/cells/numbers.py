"""Text to numbers, and the spellings of a missing value."""

import re
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from fsclf.errors import DataError

MISSING = frozenset(
    {"", "?", "na", "n/a", "n.a.", "<na>", "nan", "null", "\\n"}
    | {"#n/a", "#na", "#nv", "#div/0!", "#value!", "#ref!", "#num!", "#name?", "#null!"}
)
# These may be real categories, so they mean missing only among numbers.
MISSING_NUMBER = MISSING | {"none", "missing", ".", "-", "--", "–", "—", "inf", "+inf", "-inf", "infinity", "-infinity"}
LARGEST = 1e30  # beyond this a value is an infinity in disguise, and like one counts as missing

_PLAIN = r"^[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?$"
_GAP = " '’\u00a0\u202f"
_DRESSING = (  # each pattern and its replacement; in order, they strip a spreadsheet's formatting from a number
    ("−", "-"),
    (r"^\((.*)\)$|^(.*\d)-$", r"-\1\2"),
    (rf"^([+-]?)[$€£¥][{_GAP}]?|[{_GAP}]?[$€£¥]$", r"\1"),
    (rf"[{_GAP}]?%$", "e-2"),
)


class Numbers(NamedTuple):
    values: np.ndarray  # NaN where a cell is missing or a word
    words: np.ndarray  # where a cell is neither a number nor missing


def parse(cells: pa.Array, decimal: str | None = None, na: Sequence[str] = (), wanted: Any = True) -> Numbers:
    """Read the `wanted` cells as numbers. With no `decimal` mark settled, a point is one and a comma makes a word."""
    simple = pc.replace_substring(pc.replace_substring(cells, ".", " "), ",", ".") if decimal == "," else cells
    try:
        values = _floats(simple, plain := _look_plain(simple) & wanted)
    except pa.ArrowInvalid:
        values = _floats(simple, plain := _matches(simple, _PLAIN) & wanted)
    words = np.zeros(len(cells), bool)
    if len(rest := np.flatnonzero(plain != wanted)):
        odd = cells.take(rest).dictionary_encode()
        distinct, which = _parse_odd(odd.dictionary, decimal, na), odd.indices.to_numpy()
        values[rest], words[rest] = distinct.values[which], distinct.words[which]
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


def settle_decimal(cells: pa.Array, commas_are_usual: bool, where: str) -> str | None:
    """The decimal mark that a sample of a file's cells points to; None if no number in it has a comma."""
    cells = _undress(cells)
    for_comma = _written_with(cells, ",")
    for_point = _written_with(cells, ".")
    commas, points = (for_comma & ~for_point).sum(), (for_point & ~for_comma).sum()
    if commas > points:
        return ","
    has_comma = _matches(cells, ",")
    if points:
        return "." if (for_point & has_comma).any() else None
    doubtful = for_comma & for_point & (has_comma | (_matches(cells, r"\.") & commas_are_usual))
    if doubtful.any():
        example = cells[int(doubtful.argmax())].as_py()
        raise DataError(f"{where}: {example!r} may hold a decimal mark or thousands; pass --decimal . or --decimal ,")
    return None


def _look_plain(cells: pa.Array) -> np.ndarray:
    """A quick first sieve: cells that start like a number and end in a digit."""
    _, offsets, content = cells.buffers()
    bounds = np.frombuffer(offsets, np.int32, len(cells) + 1, cells.offset * 4)
    if bounds[0] == bounds[-1]:
        return np.zeros(len(cells), bool)
    text = np.frombuffer(content, np.uint8)
    places = bounds.astype(np.intp)
    first, last = text.take(places[:-1], mode="clip"), text.take(places[1:] - 1, mode="clip")
    return (bounds[1:] > bounds[:-1]) & (first - ord("-") <= ord("9") - ord("-")) & (last - ord("0") <= 9)


def _floats(cells: pa.Array, where: np.ndarray) -> np.ndarray:
    """Those cells as numbers, and NaN for the others, which Arrow is told are null."""
    valid = pa.py_buffer(np.packbits(np.append(np.zeros(cells.offset, bool), where), bitorder="little"))
    cast = pa.Array.from_buffers(pa.string(), len(cells), [valid, *cells.buffers()[1:]], offset=cells.offset).cast("f8")
    return np.where(where, np.frombuffer(cast.buffers()[1], float, len(cast), cast.offset * 8), np.nan)


def _parse_odd(cells: pa.Array, decimal: str | None, na: Sequence[str]) -> Numbers:
    spellings = pa.array(sorted(missing_spellings(na, among_numbers=True)))
    missing = pc.is_in(pc.utf8_lower(pc.utf8_trim_whitespace(cells)), spellings).to_numpy(zero_copy_only=False)
    if missing.all():
        return Numbers(np.full(len(cells), np.nan), ~missing)
    cells = _undress(cells)
    valid = _written_with(cells, decimal) & ~missing
    bare = pc.replace_substring_regex(cells, f"[{_GAP}{'.' if decimal == ',' else ','}]", "")
    return Numbers(_floats(pc.replace_substring(bare, ",", "."), valid), ~valid & ~missing)


def _undress(cells: pa.Array) -> pa.Array:
    cells = pc.utf8_trim_whitespace(cells)
    if _matches(cells, "[−($€£¥%]|-$").any():
        for pattern, replacement in _DRESSING:
            cells = pc.replace_substring_regex(cells, pattern, replacement)
    return cells


def _written_with(cells: pa.Array, decimal: str | None) -> np.ndarray:
    """Which cells are numbers if `decimal` is the decimal mark and the other mark may part thousands."""
    mark, gaps = {None: (r"\.", _GAP), ".": (r"\.", _GAP + ","), ",": (",", _GAP + ".")}[decimal]
    whole = rf"(\d+|[1-9]\d{{0,2}}([{gaps}]\d{{3}})+)"
    return _matches(cells, rf"^[+-]?({whole}({mark}\d*)?|{mark}\d+)([eE][+-]?\d+)?$")


def _matches(cells: pa.Array, pattern: str) -> np.ndarray:
    return pc.match_substring_regex(cells, pattern).to_numpy(zero_copy_only=False)
