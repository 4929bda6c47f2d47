"""Weka's ARFF files, dense and sparse.

liac-arff parses them. It takes less than Weka does, so each line is first put in the form that it expects.
"""

import re
from typing import Any, TextIO

import arff

from fsclf.errors import DataError
from fsclf.tables import limits
from fsclf.tables.cells.numbers import is_plain
from fsclf.tables.formats.rows import Rows
from fsclf.tables.formats.workbook import cell_text
from fsclf.tables.reshaping import unused_name, with_columns
from fsclf.tables.roles import LABEL_NAMES
from fsclf.tables.table import Table, TextBlock

_QUOTED = r"""'(?:\\.|[^'\\])*'|"(?:\\.|[^"\\])*\""""
_QUOTED_OR_COMMENT = re.compile(rf"({_QUOTED})|%.*")
_QUOTED_OR_SEPARATOR = re.compile(rf"({_QUOTED})|\s*,\s*|\s+")
_WEIGHT = re.compile(r"(?<=[,\s])\{\s*([\d.eE+-]+)\s*\}$")


def read(stream: TextIO, name: str) -> Table:
    lines, weights = _normalised(stream)
    declared = sum(line.lower().startswith("@attribute") for line in lines)
    limits.check(declared * len(weights), limits.WHOLE_CELLS, "cells", name)
    try:
        content = arff.loads("\n".join(lines))
    except (arff.ArffException, ValueError, IndexError) as error:
        line = getattr(error, "line", 0)
        where = f"{name}, line {line}" if line > 0 else name
        raise DataError(f"{where}: not valid ARFF ({type(error).__name__})") from None
    _refuse_several_labels(content, name)

    header = [attribute for attribute, _ in content["attributes"]]
    rows = Rows.of_lists([list(map(cell_text, row)) for row in content["data"]], range(1, len(content["data"]) + 1))
    table = Table.of_block(name, header, TextBlock(rows.cells, len(header), rows.lines), row_word="row")
    nominal = {attribute: kind for attribute, kind in content["attributes"] if isinstance(kind, list)}
    codes = [attribute for attribute, levels in nominal.items() if any(is_plain(level or "") for level in levels)]
    last_is_label = header[-1] in nominal and not any(map(table.find, LABEL_NAMES))  # Weka's convention
    table = table.with_roles(categorical=codes, target=header[-1] if last_is_label else None)
    if set(weights) - {"1"} and len(weights) == len(rows):
        column = unused_name("weight", header)
        table = with_columns(table, {column: weights}).with_roles(weight=column)
    return table


def _normalised(stream: TextIO) -> tuple[list[str], list[str]]:
    """The file's lines without comments or weights, and the weight of each row."""
    lines, weights, in_data = [], [], False
    for line in stream:
        line = (_QUOTED_OR_COMMENT.sub(r"\1", line) if "%" in line else line).strip()
        if not in_data:
            line, in_data = _declaration(line), line.lower().startswith("@data")
        elif line:
            weight = _WEIGHT.search(line) if line.endswith("}") else None
            weights.append(weight[1] if weight else "1")
            line = _with_commas(line[: weight.start()].rstrip(", \t") if weight else line)
        lines.append(line)
    return lines, weights


def _declaration(line: str) -> str:
    """Every attribute is read as written: liac-arff would cut the fraction off an integer, and knows no dates."""
    line = re.sub(r"(?i)^(@relation|@attribute)\t", r"\1 ", line)
    line = re.sub(r"(?i)^(@attribute\s.*\s)integer$", r"\1numeric", line)
    return re.sub(rf"(?i)^(@attribute\s+({_QUOTED}|\S+)\s+)date\b.*$", r"\1string", line)


def _with_commas(row: str) -> str:
    """A dense row may have tabs or spaces between its values."""
    if row.startswith("{") or not (" " in row or "\t" in row):
        return row
    return _QUOTED_OR_SEPARATOR.sub(lambda found: found[1] or ",", row)


def _refuse_several_labels(content: dict[str, Any], name: str) -> None:
    """MEKA counts the labels with `-C` in the relation's name. Weka's filters write their own options there too."""
    option = re.search(r": ?-C (-?\d+)", content["relation"])
    count = int(option[1]) if option else 0
    labels = content["attributes"][:count] if count > 0 else content["attributes"][count:]
    if abs(count) > 1 and all(isinstance(kind, list) for _, kind in labels):
        raise DataError(f"{name} is multi-label, with {abs(count)} label columns; fsclf predicts one label a row")
