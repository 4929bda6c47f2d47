"""Which entries compete: the contenders in one table, or several tables of predictions for the same rows."""

from dataclasses import replace
from itertools import groupby

import numpy as np
import pyarrow.compute as pc

from fsclf.validation.predictions.reading import Entry
from fsclf.validation.run import Run, renumbered


def contests(entries_by_table: dict[str, list[Entry]]) -> list[list[Entry]]:
    """The contenders on each data set. Tables that scored the same rows are joined into one data set."""
    joined: list[dict[str, list[Entry]]] = []
    for table, entries in entries_by_table.items():
        for _, group in groupby(entries, lambda entry: entry.dataset):
            contenders = list(group)
            for tables in joined:
                if table not in tables and (aligned := _as_challengers(tables, table, contenders)):
                    tables[table] = aligned
                    break
            else:
                joined.append({table: contenders})
    return [_named(tables, several_tables=len(entries_by_table) > 1) for tables in joined]


def are_paired(first: Run, second: Run) -> bool:
    """Whether two runs predict the same rows, with the same labels and weights, in the same order."""
    parts = ("classes", "actual", "row", "repeat", "weights")
    return all(np.array_equal(getattr(first, part), getattr(second, part)) for part in parts)


def _as_challengers(tables: dict[str, list[Entry]], table: str, entries: list[Entry]) -> list[Entry] | None:
    """The entries of a further table, in the order of the first table's rows, or None if they are another data set."""
    earlier = [entry for contenders in tables.values() for entry in contenders]
    champion = earlier[0]
    if _part(next(iter(tables)), champion) != _part(table, entries[0]):
        return None
    if len(entries) > 1 and {entry.recipe for entry in earlier} & {entry.recipe for entry in entries}:
        return None  # the same contest, held on another data set
    aligned = [entry for entry in (_aligned(entry, champion) for entry in entries) if entry is not None]
    return aligned if len(aligned) == len(entries) else None


def _aligned(entry: Entry, champion: Entry) -> Entry | None:
    """Rows are matched by their identifiers where both tables have them, and else by their places."""
    run, theirs = entry.scored, champion.scored
    if len(run.row) != len(theirs.row):
        return None
    if entry.identifiers is not None and champion.identifiers is not None:
        order = np.empty(len(run.row), np.intp)
        order[pc.sort_indices(champion.identifiers).to_numpy()] = pc.sort_indices(entry.identifiers).to_numpy()
        if not entry.identifiers.take(order).equals(champion.identifiers):
            return None
        run = run.only(order)
    elif not np.array_equal(renumbered(run.row), renumbered(theirs.row)):
        return None
    run = replace(run, row=theirs.row)
    return replace(entry, scored=run, identifiers=champion.identifiers) if are_paired(run, theirs) else None


def _named(tables: dict[str, list[Entry]], several_tables: bool) -> list[Entry]:
    """The entries of one data set, under its name. A contender is named by its table where its recipe does not tell."""
    first_table, first_entries = next(iter(tables.items()))
    if not several_tables:
        return first_entries
    dataset = ", ".join(filter(None, [" and ".join(tables), _part(first_table, first_entries[0])]))
    recipes = [entry.recipe for entries in tables.values() for entry in entries]

    def contender(table: str, recipe: str | None) -> str | None:
        if len(tables) == 1 or (recipe and recipes.count(recipe) == 1):
            return recipe
        return f"{table}: {recipe}" if recipe else table

    return [
        replace(entry, dataset=dataset, recipe=contender(table, entry.recipe))
        for table, entries in tables.items()
        for entry in entries
    ]


def _part(table: str, entry: Entry) -> str:
    """Which part of its table an entry is, under `--by`."""
    return "" if entry.dataset == table else entry.dataset
