"""Weka's ARFF files, dense and sparse."""

import re
from typing import TextIO

import arff

from fsclf.errors import DataError
from fsclf.tables import limits
from fsclf.tables.cells.numbers import is_plain
from fsclf.tables.formats.layout import Rows
from fsclf.tables.formats.workbook import cell_text
from fsclf.tables.roles import LABEL_NAMES
from fsclf.tables.table import Table, TextBlock


def read(stream: TextIO, name: str) -> Table:
    # Every attribute is read as written: liac-arff would cut the fraction off an integer, and knows no dates.
    text = re.sub(r"(?im)^([ \t]*@attribute\s.*\s)integer[ \t]*$", r"\1numeric", stream.read())
    text = re.sub(r"(?im)^([ \t]*@attribute\s+('[^']*'|\"[^\"]*\"|\S+)\s+)date\b.*$", r"\1string", text)
    text = re.sub(r"(?im)^[ \t]*(@relation|@attribute)\t", r"\1 ", text)
    declared = text.lower().count("@attribute")
    limits.check(declared * (text.count("\n") - declared), limits.WHOLE_CELLS, "cells", name)
    try:
        content = arff.loads(text)
    except (arff.ArffException, ValueError, IndexError) as error:
        line = getattr(error, "line", 0)
        raise DataError(f"{name}{f', line {line}' * (line > 0)}: not valid ARFF ({type(error).__name__})") from None
    if many := re.search(r"-C -?(\d+)", content["relation"]):
        raise DataError(f"{name} is multi-label, with {many[1]} label columns; fsclf predicts one label a row")

    header = [attribute for attribute, _ in content["attributes"]]
    rows = Rows.of_lists([list(map(cell_text, row)) for row in content["data"]], range(1, len(content["data"]) + 1))
    table = Table.of_block(name, header, TextBlock(rows.cells, len(header), rows.lines), row_word="row")
    nominal = {attribute: kind for attribute, kind in content["attributes"] if isinstance(kind, list)}
    codes = [attribute for attribute, levels in nominal.items() if any(is_plain(level or "") for level in levels)]
    last_is_label = header[-1] in nominal and not any(map(table.find, LABEL_NAMES))  # Weka's convention
    return table.with_roles(categorical=codes, target=header[-1] if last_is_label else None)
