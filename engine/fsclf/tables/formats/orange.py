"""Orange's files, whose header has three rows: names, types, and what each column is for."""

import io
from typing import TextIO

from fsclf.tables.formats import delimited
from fsclf.tables.table import Table

_DISCRETE, _TEXT = {"d", "discrete"}, {"s", "string", "text"}
_TYPES = _DISCRETE | _TEXT | {"c", "continuous", "t", "time"}
_LABEL, _WEIGHT, _CARRIED = {"c", "class"}, {"w", "weight"}, {"m", "meta", "i", "ignore"}


def is_orange(opening: str) -> bool:
    lines = opening.split("\n", 3)
    if len(lines) < 4:
        return False
    _, types, flags = _types_and_flags(*lines[:3])
    # A discrete column may list its values in place of a type, and a flag may be followed by key=value.
    are_types = all(cell in _TYPES or " " in cell or not cell for cell in types) and not _TYPES.isdisjoint(types)
    words = {word for cell in flags for word in cell.split() if "=" not in word}
    return are_types and len(types) > 1 and words <= _LABEL | _WEIGHT | _CARRIED and "" in flags


def read(stream: TextIO, name: str) -> Table:
    header, type_line, flag_line = (stream.readline() for _ in range(3))
    separator, types, flags = _types_and_flags(header, type_line, flag_line)
    table = delimited.read(io.StringIO(f"{header}\n\n{stream.read()}"), name, separator, no_header=False)
    type_of, flags_of = dict(zip(table.header, types)), dict(zip(table.header, map(str.split, flags)))

    def flagged(wanted: set[str]) -> list[str]:
        return [column for column, own in flags_of.items() if wanted.intersection(own)]

    labels, weights = flagged(_LABEL), flagged(_WEIGHT)
    carried = [*flagged(_CARRIED), *labels[1:], *(column for column, kind in type_of.items() if kind in _TEXT)]
    discrete = [column for column, kind in type_of.items() if kind in _DISCRETE or " " in kind]
    return table.with_roles(
        target=next(iter(labels), None),
        weight=next(iter(weights), None),
        keep=carried,
        categorical=[column for column in discrete if column not in carried],
    )


def _types_and_flags(header: str, type_line: str, flag_line: str) -> tuple[str, list[str], list[str]]:
    """The separator, and the cells of the second and third rows."""
    separator = max(delimited.DELIMITERS, key=header.count)
    types, flags = ([cell.strip(' "\n') for cell in line.split(separator)] for line in (type_line, flag_line))
    return separator, types, flags
