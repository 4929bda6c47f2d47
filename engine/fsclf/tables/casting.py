"""Casting a table's columns in their roles: the label, the groups, the period and what is merely carried."""

import re
from dataclasses import replace

import numpy as np

from fsclf.errors import DataError, UsageError, listing
from fsclf.runtime.progress import log
from fsclf.tables.cells.labels import tidy
from fsclf.tables.roles import LABEL_NAMES, Roles, identifiers_among
from fsclf.tables.table import Table

MOST_CATEGORIES = 100
NEARLY_ALL = 0.9

_HINTS = re.compile(
    r"(?P<time>(fiscal.?|f)?year|date|time|period|quarter)|(company|firm|patient|subject|customer).?(name|code|no|id)?",
    re.IGNORECASE,
)


def named_roles(table: Table) -> Roles:
    """The roles that names alone decide, under the exact names of the table's columns."""
    roles = table.roles
    target = _default_target(table) if roles.target is None else table.require(roles.target, "--target")
    group_by = table.require(roles.named_group, "--group-by") if roles.named_group else roles.group_by
    time = roles.time and table.require(roles.time, "--time")
    weight = roles.weight and table.require(roles.weight, "--weight")
    if target in (group_by, time, weight):
        raise UsageError(f"the label {target!r} cannot also be --group-by, --time or --weight")
    categorical = columns_named(table, roles.categorical, "--categorical")
    identifiers = dict.fromkeys([*roles.identifiers, *identifiers_among(table.names)])
    return replace(
        roles,
        target=target,
        group_by=group_by,
        time=time,
        weight=weight,
        keep=tuple(name for name in columns_named(table, roles.keep, "--keep") if name != target),
        identifiers=tuple(name for name in identifiers if name not in (target, time, group_by, weight, *categorical)),
        categorical=tuple(name for name in categorical if name != target),
    )


def columns_named(table: Table, wanted: tuple[str, ...], option: str) -> list[str]:
    """The columns that an option names, one a time or joined by commas."""
    names = [part for name in wanted for part in ([name] if table.find(name) is not None else name.split(","))]
    return [table.require(name, option) for name in names]


def is_identifier(codes: np.ndarray) -> bool:
    """Whether a text column has too many distinct values to be categories."""
    distinct = len(np.unique(codes))
    return distinct > MOST_CATEGORIES or distinct > max(NEARLY_ALL * len(codes), 4)


def number_groups(codes: np.ndarray, cells: list[str]) -> np.ndarray:
    """Groups numbered from 0, ignoring case and outer spaces. A row with a blank is a group of its own."""
    used, which = np.unique(codes, return_inverse=True)
    numbers = {"": -1}
    groups = np.array([numbers.setdefault(tidy(cells[at]).casefold(), len(numbers) - 1) for at in used])[which]
    blank = groups < 0
    groups[blank] = len(numbers) - 1 + np.arange(blank.sum())
    return groups


def find_groups(
    roles: Roles, text: dict[str, np.ndarray], cells: list[str], where: str
) -> tuple[str | None, np.ndarray | None]:
    """The column whose rows must stay together, and its groups: the one named, or else an identifier that repeats."""
    if roles.group_by is not None:
        return (name, number_groups(text[name], cells)) if (name := roles.named_group) else (None, None)
    numbered = {name: number_groups(text[name], cells) for name in roles.identifiers}
    repeating = [name for name, groups in numbered.items() if 0 < groups.max() < len(groups) - 1]
    if len(repeating) > 1:
        raise UsageError(f"{where}: several identifiers repeat ({listing(repeating)}); pass --group-by COL, or none")
    return (repeating[0], numbered[repeating[0]]) if repeating else (None, None)


def hint_at_roles(features: tuple[str, ...], where: str) -> None:
    for found in filter(None, map(_HINTS.fullmatch, features)):
        option = "--time" if found["time"] else "--group-by"
        log.warning(f"{where}: {found[0]!r} is used as a feature; if it is not one, name it with {option} or --keep")


def _default_target(table: Table) -> str:
    named = [name for name in table.names if len(name) < 7 and name.casefold() in LABEL_NAMES]
    if len(named) == 1:
        return named[0]
    if named:
        raise DataError(f"{table.name} has several label columns ({listing(named)}); choose one with --target")
    ends = list(dict.fromkeys([*table.roles.keep, *table.names[:-21:-1], *table.names[:20]]))
    block = table.first_block()
    variety = {name: len(block.cells(table.places([name])).unique()) for name in ends}
    likely = sorted((name for name in ends if 1 < variety[name] <= 10), key=variety.__getitem__)
    advice = f"likely ones: {listing(likely)}" if likely else "or give a file of labels with --labels"
    raise DataError(f"{table.name} has no column named class, label or target; name the label with --target ({advice})")
