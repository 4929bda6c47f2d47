"""Casting a table's columns in the roles that options and names give them, before any content is read."""

from collections.abc import Sequence
from dataclasses import replace
from fnmatch import fnmatchcase

import numpy as np

from fsclf.errors import DataError, UsageError, listing
from fsclf.tables.cells.labels import tidy
from fsclf.tables.roles import LABEL_NAMES, Roles, identifiers_among
from fsclf.tables.table import Table

WILDCARDS = frozenset("*?[")


def cast(table: Table, needs_label: bool = True) -> tuple[Roles, list[str]]:
    """The roles under the exact names of the table's columns, and the columns that are left to be features."""
    roles = _single_roles(table, needs_label)
    taken = {roles.target, *replace(roles, keep=(), identifiers=()).carried}
    listed = {name: role for name, role in _listed_roles(table).items() if name not in taken}
    keep, use, covariate = (tuple(n for n in listed if listed[n] == role) for role in ("keep", "use", "covariate"))
    categorical = [name for name in columns_named(table, roles.categorical, "--categorical") if name not in taken]

    named_otherwise = {*taken, *categorical, *(name for name in listed if listed[name] != "keep")}
    identifiers = dict.fromkeys([*roles.identifiers, *identifiers_among(table.names)])
    roles = replace(
        roles.overridden(namesakes=_namesakes(table, roles.target)),
        keep=keep,
        use=use,
        covariate=covariate,
        categorical=tuple(name for name in categorical if listed.get(name) != "drop"),
        identifiers=tuple(name for name in identifiers if name not in named_otherwise),
    )
    set_aside = {*taken, *roles.carried, *(name for name in listed if listed[name] == "drop")}
    return roles, [name for name in table.names if name not in set_aside]


def columns_matching(table: Table, pattern: str, option: str, required: bool = True) -> list[str]:
    """The column of this name, or else those that match it as a shell's pattern, if need be in another case."""
    if (name := table.find(pattern)) is not None:
        return [name]
    if WILDCARDS.isdisjoint(pattern):
        return [table.require(pattern, option)] if required else []
    names = [name for name in table.names if fnmatchcase(name, pattern)]
    names = names or [name for name in table.names if fnmatchcase(name.casefold(), pattern.casefold())]
    if required and not names:
        raise DataError(f"{table.name} has no column that matches {pattern!r} for {option}")
    return names


def columns_named(table: Table, patterns: Sequence[str], option: str, required: bool = True) -> list[str]:
    """The columns that an option names, one at a time or joined by commas."""
    names = []
    for pattern in patterns:
        for part in [pattern] if table.find(pattern) is not None else pattern.split(","):
            names += columns_matching(table, part, option, required and pattern not in table.roles.checked)
    return list(dict.fromkeys(names))


def column_named(table: Table, pattern: str, option: str) -> str:
    """The one column that an option names."""
    names = columns_matching(table, pattern, option)
    if len(names) > 1:
        raise DataError(f"{table.name}: {option} takes one column, but {pattern!r} matches {listing(names)}")
    return names[0]


def number_groups(codes: np.ndarray, cells: list[str]) -> np.ndarray:
    """Groups numbered from 0, ignoring case and outer spaces. A row with a blank is a group of its own."""
    used, which = np.unique(codes, return_inverse=True)
    numbers = {"": -1}
    groups = np.array([numbers.setdefault(tidy(cells[at]).casefold(), len(numbers) - 1) for at in used])[which]
    blank = groups < 0
    groups[blank] = len(numbers) - 1 + np.arange(blank.sum())
    return groups


def _single_roles(table: Table, needs_label: bool) -> Roles:
    """The roles with those of one column each, such as the label, under its exact name."""
    roles = table.roles
    named = {"target": roles.target, "group_by": roles.named_group, "time": roles.time, "weight": roles.weight}
    named |= {"batch": roles.named_batch, "follow_up": roles.follow_up}
    found = {role: column_named(table, name, f"--{role.replace('_', '-')}") for role, name in named.items() if name}
    target = found.pop("target", None) or _default_target(table, needs_label)
    if target in found.values():
        raise UsageError(f"the label {target!r} cannot also be --group-by, --time, --weight, --batch or --follow-up")
    return roles.overridden(target=target, **found)


def _listed_roles(table: Table) -> dict[str, str]:
    """Each column's role among the options that take lists. A name outweighs a pattern, and `--drop` the others."""
    listed: dict[str, str] = {}
    for exactly in (False, True):
        for role in ("keep", "use", "covariate", "drop"):
            values = getattr(table.roles, role)
            chosen = [each for each in values if exactly == (WILDCARDS.isdisjoint(each) or bool(table.find(each)))]
            listed |= dict.fromkeys(columns_named(table, chosen, f"--{role}"), role)
    return listed


def _namesakes(table: Table, target: str | None) -> list[str]:
    """The label and any column that differs from it only in case, such as the status pgr and the gene PGR."""
    if target is None:
        return []
    alike = [name for name in table.names if name.casefold() == target.casefold()]
    return alike if len(alike) > 1 else []


def _default_target(table: Table, required: bool) -> str | None:
    named = [name for name in table.names if len(name) < 7 and name.casefold() in LABEL_NAMES]
    if len(named) == 1:
        return named[0]
    if named:
        raise DataError(f"{table.name} has several label columns ({listing(named)}); choose one with --target")
    if not required:
        return None
    raise DataError(f"{table.name} has no column named class, label or target; {_advice_on_labels(table)}")


def _advice_on_labels(table: Table) -> str:
    """How to name the label, with the columns near the table's ends that have few values."""
    ends = list(dict.fromkeys([*table.roles.keep, *table.names[:-21:-1], *table.names[:20]]))
    block = table.first_block()
    variety = {name: len(block.cells(table.places([name])).unique()) for name in ends if name in table.names}
    likely = sorted((name for name in variety if 1 < variety[name] <= 10), key=variety.__getitem__)
    advice = f"likely ones: {listing(likely)}" if likely else "or give a file of labels with --labels"
    return f"name the label with --target ({advice})"
