"""Parquet and Feather files."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import IO

import pandas as pd
import pyarrow as pa

from fsclf.errors import DataError
from fsclf.tables import limits
from fsclf.tables.formats.frames import FrameBlock, from_frame, rows_per_block
from fsclf.tables.table import Block, Table

_Batches = Iterator[pa.Table | pa.RecordBatch]  # an empty table that shows the columns, and then the rows


def read_parquet(file: IO[bytes], name: str) -> Table:
    from pyarrow.parquet import ParquetFile

    def batches() -> _Batches:
        parquet = ParquetFile(file)
        groups = map(parquet.metadata.row_group, range(parquet.num_row_groups))
        limits.check_unpacked(sum(group.total_byte_size for group in groups), file.seek(0, 2), name)
        yield parquet.schema_arrow.empty_table()
        yield from parquet.iter_batches(rows_per_block(len(parquet.schema_arrow)))

    return _table_of(batches, name, "Parquet")


def read_feather(file: IO[bytes], name: str) -> Table:
    content = file.read()

    def batches() -> _Batches:
        feather = pa.ipc.open_file(content)
        yield feather.schema.empty_table()
        unpacked = 0
        for batch in map(feather.get_batch, range(feather.num_record_batches)):
            batch.validate(full=True)  # Arrow takes the offsets in such a file on trust
            unpacked += batch.nbytes
            limits.check_unpacked(unpacked, len(content), name)
            yield batch

    return _table_of(batches, name, "Feather")


def _table_of(batches: Callable[[], _Batches], name: str, kind: str) -> Table:
    def frames() -> Iterator[tuple[pd.DataFrame, pa.Schema]]:
        try:
            for batch in batches():
                yield _with_index_first(batch).to_pandas(ignore_metadata=True, integer_object_nulls=True), batch.schema
        except DataError:
            raise
        except (pa.ArrowException, OSError, ValueError) as error:
            raise DataError(f"{name} is a damaged {kind} file: {error}") from None

    def parts() -> Iterator[Callable[[], Block]]:
        rows = 0
        for frame, _ in frames():
            yield partial(FrameBlock, frame, rows)
            rows += len(frame)

    frame, schema = next(frames())
    unnamed = {"__index_level_0__": "", "__null_dask_index__": ""}
    empty = from_frame(frame.rename(columns=unnamed))
    index = [unnamed.get(column, column) for column in _stored_index(schema)]
    return Table(name, empty.header, parts, empty.roles, row_word="row").with_roles(identifiers=index)


def _with_index_first(batch: pa.Table | pa.RecordBatch) -> pa.Table | pa.RecordBatch:
    """pandas stores its index last, and the names of a table's rows are looked for in its first column."""
    index, names = _stored_index(batch.schema), batch.schema.names
    return batch.select(sorted(range(len(names)), key=lambda at: names[at] not in index)) if index else batch


def _stored_index(schema: pa.Schema) -> list[str]:
    """The columns that were the index of the DataFrame that pandas saved. A plain range is not stored as one."""
    try:
        return [column for column in schema.pandas_metadata["index_columns"] if column in schema.names]
    except (TypeError, KeyError, ValueError):  # another program wrote the file
        return []
