"""What counting programs and portals put around a matrix of genes by samples."""

import re
from collections import Counter
from dataclasses import replace
from pathlib import Path

import numpy as np
import pyarrow as pa

from fsclf.tables.cells.numbers import is_plain
from fsclf.tables.table import Table, TextBlock

SAMPLED_GENES = 200

# The reads that htseq-count and STAR gave to no gene. R writes an X before the underscores.
_HTSEQ_ROWS = ("__no_feature", "__ambiguous", "__too_low_aQual", "__not_aligned", "__alignment_not_unique")
_STAR_ROWS = ("N_unmapped", "N_multimapping", "N_noFeature", "N_ambiguous")
SUMMARY_ROWS = frozenset({*_HTSEQ_ROWS, *(f"X{name}" for name in _HTSEQ_ROWS), *_STAR_ROWS})

_DESCRIPTION = re.compile(r".*(description|symbol|name|title)|identifier", re.IGNORECASE)
_ANNOTATION = re.compile(  # numbers that describe the gene
    r"(gene|transcript|tx|probe|chrom|chromosome|eff|effective|exonic|hgnc|ncbi)?[_ .]?"
    r"(id|chr|chrom|chromosome|start|end|stop|strand|length|width|gc|)([_ .]?position)?|entrez.*|gweight",
    re.IGNORECASE,
)
_HEADING = re.compile(r"|.*(gene|probe|feature|symbol|name|id|transcript|sample).*", re.IGNORECASE)
_COUNTS_OF_ONE_SAMPLE = {"unstranded", "NumReads", "est_counts", "expected_count"}  # GDC, salmon, kallisto, RSEM


def is_star_file(table: Table) -> bool:
    """Whether this is STAR's file of one sample. It has no header, and its first counts are those of both strands."""
    return len(table.header) == 4 and table.header[0] == _STAR_ROWS[0] and is_plain(table.header[1])


def as_matrix(table: Table) -> Table:
    """The table with its first gene back among the rows if that was taken for a header, and one sample's counts named.

    A file of one sample has no name for it inside, so the file's own name serves.
    """
    sample = Path(table.name).name.partition(".")[0]
    is_htseq = len(table.header) == 2 and is_plain(table.header[1]) and not _HEADING.fullmatch(table.header[0])
    if is_htseq or is_star_file(table):
        block = table.whole()
        cells = pa.concat_arrays([pa.array(table.header[:2]), block.cells(np.arange(2))])
        whole = TextBlock(cells, 2, np.append(0, block.lines))
        return replace(table, header=["gene", sample], parts=lambda: [lambda: whole])
    if counts := _COUNTS_OF_ONE_SAMPLE.intersection(table.header):
        whole = table.whole()
        narrow = TextBlock(whole.cells(table.places([table.header[0], min(counts)])), 2, whole.lines)
        return replace(table, header=[table.header[0], sample], parts=lambda: [lambda: narrow])
    return table


def sample_columns(table: Table, block: TextBlock) -> np.ndarray:
    """The places of the samples. The other columns annotate the genes, or come again beside every sample."""
    places = np.arange(1, len(table.names))
    values, words = block.rows(0, SAMPLED_GENES).numbers(places, table.roles)
    is_text = words.sum(axis=0) > np.isfinite(values).sum(axis=0)
    is_annotation = np.array([bool(name and _ANNOTATION.fullmatch(name)) for name in table.names[1:]], bool)
    if len(places) and _DESCRIPTION.fullmatch(table.names[1]):
        is_annotation[0] = True
    if is_text[~is_annotation].all():  # genotypes, say
        is_text[:] = False

    repeats = Counter(table.header)
    is_companion = np.array([repeats[table.header[place]] > max(2, len(repeats) / 2) for place in places], bool)
    return places[~(is_text | is_annotation | is_companion)]


def name_columns(table: Table, samples: np.ndarray) -> tuple[int, int | None]:
    """The place of the genes' names, and that of their descriptions if there are any."""
    annotations = np.setdiff1d(np.arange(len(table.names)), samples).tolist()
    if len(annotations) > 1 and annotations[1] == 1 and "description" in table.header[0].casefold():
        return 1, 0
    return 0, next((place for place in annotations[1:] if _DESCRIPTION.fullmatch(table.header[place])), None)
