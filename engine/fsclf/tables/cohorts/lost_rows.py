"""Placing the rows that were lost to follow-up. Nothing is learned from them, but concordance and curves need them."""

import numpy as np

from fsclf.tables.loading import Labelled


def with_lost_rows(labelled: Labelled, parts: list[np.ndarray], rng: np.random.Generator) -> list[np.ndarray]:
    """Each part of the labelled rows as rows of the table, with the lost rows of its periods or its groups.

    A lost row of no such group joins a part at random. Under time, those that are later than every part join the last.
    """
    parts = [labelled.rows[part] for part in parts]
    assert labelled.outcomes is not None
    lost = labelled.outcomes.lost_rows
    if (periods := labelled.all_periods) is not None:
        homes = np.full(len(lost), -1)
        for at, part in enumerate(parts):
            last = periods[part].max() if at < len(parts) - 1 else np.inf
            homes[(periods[lost] >= periods[part].min()) & (periods[lost] <= last)] = at
    else:
        groups = np.arange(len(labelled.lines)) if labelled.all_groups is None else labelled.all_groups
        sizes = np.array([len(part) for part in parts])
        home_of_group = rng.choice(len(parts), groups.max() + 1, p=sizes / sizes.sum())
        for at, part in enumerate(parts):
            home_of_group[groups[part]] = at
        homes = home_of_group[groups[lost]]
    return [np.union1d(part, lost[homes == at]) for at, part in enumerate(parts)]
