"""The Gene Expression Omnibus's series matrices and data sets (GDS), which hold a gene a row."""

import io
from collections import Counter
from typing import TextIO

import numpy as np

from fsclf.errors import DataError
from fsclf.tables.formats import delimited
from fsclf.tables.reshaping import transposed, with_traits
from fsclf.tables.table import Table


def read_series_matrix(stream: TextIO, name: str) -> Table:
    about, genes = _read_table(stream.read(), "!series_matrix_table", name)
    sample_count = len(genes.names) - 1
    lines = []
    for line in about:
        field, _, text = line.partition("\t")
        if field.startswith("!Sample_"):
            lines.append((field.removeprefix("!Sample_"), delimited.split_line(text, name)[:sample_count]))

    platforms = {cell for field, cells in lines if field == "platform_id" for cell in cells}
    table = with_traits(transposed(genes, samples=1 + np.arange(sample_count)), _traits(lines, sample_count))
    return table.with_roles(platform=" ".join(sorted(platforms)) or None)


def read_soft(stream: TextIO, name: str) -> Table:
    """A data set sorts its samples into subsets. Each type of subset, such as `disease state`, becomes a column."""
    text = stream.read()
    if "^DATASET" not in text:
        raise DataError(f"{name} is a SOFT file of a whole series; download its series matrix instead")
    about, genes = _read_table(text, "!dataset_table", name)
    entities: list[dict[str, str]] = [{}]
    for line in about:
        if line.startswith("^"):
            entities.append({})
        key, _, value = line.partition("=")
        entities[-1][key.strip()] = value.strip()

    traits: dict[str, dict[str, str]] = {}
    for subset in entities:
        for sample in filter(None, map(str.strip, subset.get("!subset_sample_id", "").split(","))):
            traits.setdefault(subset.get("!subset_type", "subset"), {})[sample] = subset.get("!subset_description", "")
    listed = {sample for values in traits.values() for sample in values}
    samples = [column for column in genes.names[1:] if column in listed or column.startswith("GSM")]
    columns = [(trait, [values.get(sample, "") for sample in samples]) for trait, values in traits.items()]
    platform = next((entity["!dataset_platform"] for entity in entities if "!dataset_platform" in entity), None)
    return with_traits(transposed(genes, samples=genes.places(samples)), columns).with_roles(platform=platform)


def _read_table(text: str, marker: str, name: str) -> tuple[list[str], Table]:
    """The lines above the table, and the table."""
    about, begin, rest = text.partition(f"{marker}_begin")
    matrix, end, _ = rest.partition(f"{marker}_end")
    if not (begin and end):
        raise DataError(f"{name} is cut short: its table does not end; download it again")
    genes = delimited.read(io.StringIO(matrix), name, "\t", no_header=False, first_line=about.count("\n") + 1)
    if not len(genes.lines()):
        raise DataError(f"{name} has an empty table: GEO keeps this series' values in its supplementary files")
    return about.split("\n"), genes


def _traits(lines: list[tuple[str, list[str]]], sample_count: int) -> list[tuple[str, list[str]]]:
    """The title, every characteristic, and each other line that sorts the samples into groups."""
    columns: dict[tuple[str, str, int], list[str]] = {}
    times_seen: Counter[tuple[str, str, int]] = Counter()
    for field, cells in lines:
        is_characteristic = field.startswith("characteristics")
        if not (is_characteristic or field == "title" or 1 < len(set(cells)) < sample_count):
            continue
        for sample, cell in enumerate(cells):
            trait, colon, value = cell.partition(":")  # a line may hold different traits for different samples
            if not (is_characteristic and colon):
                trait, value = field, cell
            if cell:
                times_seen[trait.strip(), field, sample] += 1
                key = (trait.strip(), field, times_seen[trait.strip(), field, sample])
                columns.setdefault(key, [""] * sample_count)[sample] = value.strip()

    first_channel = {trait for trait, field, _ in columns if field == "characteristics_ch1"}
    return [
        (f"{trait}_ch2" if field == "characteristics_ch2" and trait in first_channel else trait, values)
        for (trait, field, _), values in columns.items()
    ]
