"""`inspect`: the facts of a table, a model or an index, as plain values."""

import os
from typing import TYPE_CHECKING, Any, Unpack

from fsclf.commands.keywords import DecidingOptions, RoleOptions
from fsclf.errors import UsageError
from fsclf.model.model import Model
from fsclf.reports.table_facts import TableFacts, describe_table
from fsclf.retrieval.store import describing
from fsclf.runtime.storage import Storable, load
from fsclf.tables.reading import Source, read

if TYPE_CHECKING:
    from fsclf.retrieval.matchers.matcher import Matcher

MODEL_OPENING = b"\x80"  # of every pickle, and of no text in UTF-8
FOR_FITTING_ONLY = DecidingOptions.__annotations__.keys() - RoleOptions.__annotations__.keys()


def inspect(subject: "Source | Model | Matcher", **options: Unpack[DecidingOptions]) -> TableFacts | dict[str, Any]:
    """Describe a table, a model or an index.

    Args:
        subject: A table, a model, or the path of either or of an index.
        options: For a table, those of `train`. Those that only steer the fitting change nothing.

    Returns:
        Of a table, its `columns` with their roles and figures, and the `findings` that `train` would act on.
        Of a model or an index, what it is and how it was made.
    """
    if is_table(subject):
        reading: dict[str, Any] = {key: value for key, value in options.items() if key not in FOR_FITTING_ONLY}
        return describe_table(read(subject, **reading))
    if options:
        raise UsageError(f"--{next(iter(options)).replace('_', '-')} applies to a table, and this is not one")
    stored: Any = subject
    if not isinstance(stored, Storable) and not describing.is_index(stored):
        stored = load(stored)
    return stored.describe() if isinstance(stored, Model) else describing.describe(stored)


def is_table(subject: object) -> bool:
    """Whether this is neither a model nor an index, nor the file of one."""
    if not isinstance(subject, str | os.PathLike):
        return not isinstance(subject, Storable)
    if os.fspath(subject).endswith(".joblib") or describing.is_index(subject):
        return False
    if not os.path.isfile(subject):
        return True
    with open(subject, "rb") as file:
        return file.read(1) != MODEL_OPENING
