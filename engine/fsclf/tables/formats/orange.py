"""Orange's tab files, whose header has three rows: names, types, and what each column is for."""

import io
from typing import TextIO

from fsclf.tables.formats import delimited
from fsclf.tables.table import Table

_DISCRETE, _TEXT = {"d", "discrete"}, {"s", "string", "text"}
_TYPES = _DISCRETE | _TEXT | {"c", "continuous", "t", "time"}
_LABEL, _WEIGHT, _CARRIED = {"c", "class"}, {"w", "weight"}, {"m", "meta", "i", "ignore"}


def is_orange(opening: str) -> bool:
    lines = opening.split("\n", 3)
    if len(lines) < 4 or "\t" not in lines[1]:
        return False
    types, flags = ([cell.strip() for cell in line.split("\t")] for line in lines[1:3])
    # A discrete column may list its values in place of a type, and a flag may be followed by key=value.
    has_types = all(cell in _TYPES or " " in cell or not cell for cell in types) and any(types)
    words = {word for cell in flags for word in cell.split() if "=" not in word}
    is_marked = bool(words) or not _TYPES.isdisjoint(types)
    return has_types and words <= _LABEL | _WEIGHT | _CARRIED and "" in flags and is_marked


def read(stream: TextIO, name: str) -> Table:
    header, types, flags = (stream.readline() for _ in range(3))
    table = delimited.read(io.StringIO(f"{header}\n\n{stream.read()}"), name, "\t", no_header=False)
    type_of = dict(zip(table.header, map(str.strip, types.split("\t"))))
    flags_of = dict(zip(table.header, map(str.split, flags.split("\t"))))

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
