"""Gene expression files, which hold a gene a row: GCT, and GEO's series matrices."""

import csv
import io
from typing import TextIO

from fsclf.errors import DataError
from fsclf.tables.formats import delimited
from fsclf.tables.reshaping import SAMPLE_ID, transposed, with_columns
from fsclf.tables.table import Table


def read_gct(stream: TextIO, name: str) -> Table:
    version, size = stream.readline().strip(), stream.readline().split()
    if version != "#1.2":
        raise DataError(f"{name} is GCT version {version[1:9]}; save it as version 1.2")
    genes = delimited.read(io.StringIO(stream.read()), name, "\t", no_header=False, first_line=3)
    table = transposed(genes, described=True)
    found = [str(len(table.names) - 1), str(len(table.lines()))]
    if size != found:
        raise DataError(f"{name}, line 2: the size given is not the {found[0]} genes by {found[1]} samples that follow")
    return table


def read_series_matrix(stream: TextIO, name: str) -> Table:
    about, begin, rest = stream.read().partition("!series_matrix_table_begin")
    matrix, end, _ = rest.partition("!series_matrix_table_end")
    if not (begin and end):
        raise DataError(f"{name} is cut short: its table does not end; download it again")
    genes = delimited.read(io.StringIO(matrix), name, "\t", no_header=False, first_line=about.count("\n") + 1)
    if not len(genes.lines()):
        raise DataError(f"{name} has an empty table: GEO keeps this series' values in its supplementary files")

    samples = len(genes.names) - 1
    traits: dict[str, list[str]] = {}
    platforms: set[str] = set()
    for line in about.split("\n"):
        field, _, text = line.partition("\t")
        if field == "!Sample_platform_id":
            platforms.update(_cells(text, name))
        elif field == "!Sample_title" or field.startswith("!Sample_characteristics"):
            for sample, cell in zip(range(samples), _cells(text, name)):
                trait, colon, value = cell.partition(":")  # a line may hold different traits for different samples
                if field == "!Sample_title" or not colon:
                    trait, value = field.removeprefix("!Sample_"), cell
                if cell:
                    traits.setdefault(trait.strip(), [""] * samples)[sample] = value.strip()
    traits.pop(SAMPLE_ID, None)
    table = with_columns(transposed(genes), traits)
    return table.with_roles(keep=list(traits), platform=" ".join(sorted(platforms)) or None)


def _cells(line: str, name: str) -> list[str]:
    try:
        return next(csv.reader([line], delimiter="\t"))
    except csv.Error as error:
        raise DataError(f"{name}: a !Sample line cannot be read: {error}") from None
