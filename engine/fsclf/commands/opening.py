"""`read` and `load`: opening a table or a model from Python, as every command opens those that it is given."""

from typing import TYPE_CHECKING, Unpack, cast

from fsclf.commands.keywords import RoleOptions
from fsclf.runtime import storage
from fsclf.runtime.files import PathLike

if TYPE_CHECKING:
    from fsclf.model.model import Model
    from fsclf.retrieval.matchers.matcher import Matcher
    from fsclf.tables.reading import Source
    from fsclf.tables.table import Table


def read(source: "Source", **options: Unpack[RoleOptions]) -> "Table":
    """Open a path, a binary stream or a DataFrame as a table, which any other function takes with these options."""
    from fsclf.tables import reading

    return reading.read(source, **options)


def load(path: PathLike) -> "Model | Matcher":
    """Open a model file without running any code from it."""
    return cast("Model | Matcher", storage.load(path))
