"""Refusing to hold out rows of a table whose features were chosen on all its rows, labels and all."""

import shlex

from fsclf.errors import DataError
from fsclf.tables.cohorts.counts import LIBRARY_SIZE
from fsclf.tables.roles import Roles
from fsclf.tables.table import Table


def refuse_selection_bias(table: Table, what: str, instead: str) -> None:
    """`instead` is the command to advise. The table's roles take the place of `...` in it."""
    if selected := table.roles.selected:
        advice = instead.replace("...", _as_options(table.roles), 1)
        raise DataError(
            f"{table.name} was selected by {selected} on all its rows, so {what} would flatter it; "
            f"run `{advice}` on the full table, or pass --allow-selection-bias"
        )


def _as_options(roles: Roles) -> str:
    named = [
        ("target", roles.target),
        ("group-by", roles.group_by),
        ("time", roles.time),
        ("weight", roles.weight),
        ("batch", None if roles.batch_is_guessed else roles.batch),
        ("follow-up", roles.follow_up),
        ("within", roles.within),
        *(("keep", name) for name in roles.keep if name != LIBRARY_SIZE),
    ]
    return "".join(f" --{option} {shlex.quote(name)}" for option, name in named if name)
