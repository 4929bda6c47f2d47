"""The files of Stata, SPSS, SAS, R and AnnData, each through the established reader in the extra `formats`."""

import warnings
from dataclasses import replace
from typing import IO, Any

import numpy as np
import pandas as pd

from fsclf.errors import DataError, FsclfError, listing, nearest, require_extra
from fsclf.tables import limits
from fsclf.tables.formats.frames import from_frame
from fsclf.tables.reshaping import SAMPLE_ID, numbered, unused_name
from fsclf.tables.table import Table

_TITLES = {"stata": "Stata", "spss": "SPSS", "sas": "SAS", "xport": "SAS transport", "r": "R", "hdf5": "h5ad"}
_READSTAT_FUNCTIONS = {"stata": "read_dta", "spss": "read_sav", "sas": "read_sas7bdat", "xport": "read_xport"}


def read(kind: str, file: IO[bytes], name: str, sheet: str | None) -> Table:
    """`sheet` chooses among the objects of an R workspace, or the layers of an h5ad file."""
    try:
        with warnings.catch_warnings(action="ignore"):  # the readers remark on parts of a file that are not used
            if kind == "r":
                table = _read_r(file, name, sheet)
            elif kind == "hdf5":
                table = _read_h5ad(file, name, sheet)
            else:
                table = _read_with_readstat(kind, file, name)
    except (FsclfError, MemoryError):
        raise
    except Exception as error:  # these libraries have no one error for a bad file
        raise DataError(f"{name} is not a readable {_TITLES[kind]} file ({error}); save the table as CSV") from None
    return replace(table, name=name)


def _read_with_readstat(kind: str, file: IO[bytes], name: str) -> Table:
    require_extra("formats", "pyreadstat")
    import pyreadstat

    read_file = getattr(pyreadstat, _READSTAT_FUNCTIONS[kind])
    _, about = read_file(file, metadataonly=True)
    limits.check((about.number_rows or 0) * about.number_columns, limits.WHOLE_CELLS, "cells", name)
    file.seek(0)
    frame, about = read_file(file)
    for column, labels in about.variable_value_labels.items():
        if frame[column].dropna().isin(list(labels)).all():  # a column with few labels, such as 99, holds amounts
            frame[column] = frame[column].map(labels).astype("category")
    descriptions = {column: text for column, text in about.column_names_to_labels.items() if text}
    return replace(from_frame(frame), descriptions=descriptions)


def _read_r(file: IO[bytes], name: str, wanted: str | None) -> Table:
    require_extra("formats", "rdata")
    import rdata

    is_workspace = file.read(3) == b"RDX"
    file.seek(0)
    parsed = rdata.parser.parse_data(file.read(), extension=".rda" if is_workspace else ".rds")
    classes = {**rdata.conversion.DEFAULT_CLASS_MAP, "Date": _r_dates("D"), "POSIXct": _r_dates("s")}
    content = rdata.conversion.convert(parsed, classes)
    frames = {str(key): _r_frame(value) for key, value in (content if is_workspace else {"": content}).items()}
    tables = {key: frame for key, frame in frames.items() if frame is not None}
    if not tables:
        raise DataError(f"{name} holds no data frame or named matrix; in R, save one with saveRDS or write.csv")
    if wanted is not None and wanted not in tables:
        raise DataError(f"{name} has no table {wanted!r}; {nearest(wanted, tables)}")
    if wanted is None and len(tables) > 1:
        raise DataError(f"{name} has several tables ({listing(list(tables))}); name one with --sheet")

    frame = tables[wanted or next(iter(tables))]
    has_row_names = frame.index.dtype.kind not in "iu"
    return from_frame(frame.rename_axis("" if has_row_names else None))


def _r_frame(value: Any) -> pd.DataFrame | None:
    if isinstance(value, pd.DataFrame):
        return value
    is_named_matrix = hasattr(value, "to_pandas") and value.ndim == 2
    return value.to_pandas() if is_named_matrix else None


def _r_dates(unit: Any) -> Any:
    """R counts days or seconds since 1970."""
    return lambda values, attributes: pd.to_datetime(np.ma.filled(values.astype(float), np.nan), unit=unit).to_numpy()


def _read_h5ad(file: IO[bytes], name: str, layer: str | None) -> Table:
    """The matrix gives the features, and what is known of the samples is carried."""
    require_extra("formats", "anndata")
    import h5py
    from anndata.io import read_elem

    with h5py.File(file) as store:
        if not {"obs", "var"} <= set(store):
            raise DataError(f"{name} is an HDF5 file, but not AnnData's; save it as h5ad, Parquet or CSV")
        layers = list(store.get("layers", ()))
        if layer is not None and layer not in layers:
            raise DataError(f"{name} has no layer {layer!r}; {nearest(layer, layers)}")
        samples, genes = read_elem(store["obs"]), read_elem(store["var"])
        limits.check(len(samples) * len(genes), limits.WHOLE_CELLS, "cells", name)
        matrix = read_elem(store["X"] if layer is None else store["layers"][layer])

    features, namesakes = numbered(list(genes.index), name)
    taken = {SAMPLE_ID, *features}
    samples = samples.rename(columns=lambda column: unused_name(column, taken))
    values = pd.DataFrame(matrix.toarray() if hasattr(matrix, "toarray") else matrix, samples.index, features)
    table = from_frame(pd.concat([samples, values], axis=1).rename_axis(SAMPLE_ID))
    roles = replace(table.roles, categorical=()).overridden(keep=list(samples.columns))
    return replace(table, roles=roles, namesakes=namesakes)
