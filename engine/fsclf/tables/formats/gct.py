"""GenePattern's GCT files, which hold a gene a row. Version 1.3 adds rows about the samples."""

import io
from typing import TextIO

import numpy as np

from fsclf.errors import DataError
from fsclf.tables.formats import delimited
from fsclf.tables.reshaping import transposed, with_traits
from fsclf.tables.table import Table


def read(stream: TextIO, name: str) -> Table:
    version, sizes = stream.readline().strip(), stream.readline().split()
    if version not in ("#1.2", "#1.3"):
        raise DataError(f"{name} is GCT version {version[1:9]}; save it as version 1.2 or 1.3")
    if version == "#1.2":
        sizes += ["1", "0"]  # a column of descriptions, and no rows about the samples
    if len(sizes) != 4 or not all(size.isdecimal() and len(size) < 10 for size in sizes):
        raise DataError(f"{name}, line 2: the size of the table is not given as GCT {version[1:]} has it")
    gene_count, sample_count, annotation_count, trait_count = map(int, sizes)

    header, *lines = stream.read().split("\n", trait_count + 1)
    trait_rows = [delimited.split_line(line, name) for line in lines[:trait_count]]
    matrix = "\n".join([header, *[""] * len(trait_rows), *lines[trait_count:]])
    genes = delimited.read(io.StringIO(matrix), name, "\t", no_header=False, first_line=3)
    first_sample = 1 + annotation_count
    found = len(genes.lines()), len(genes.names) - first_sample
    if found != (gene_count, sample_count):
        raise DataError(f"{name}, line 2: the size given is not the {found[0]} genes by {found[1]} samples that follow")

    table = transposed(genes, samples=np.arange(first_sample, len(genes.names)))
    padding = [""] * sample_count
    return with_traits(table, [(row[0], [*row[first_sample:], *padding][:sample_count]) for row in trait_rows if row])
