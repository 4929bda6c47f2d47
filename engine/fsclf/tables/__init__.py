"""Tables as people save them: reading, the roles of columns, typing and writing."""

from fsclf.tables.reading import Source, read
from fsclf.tables.table import Table

__all__ = ["Source", "Table", "read"]
