"""Photos as a table that classifiers take: `id`, a column for each number of the vector, and `label`."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np

from fsclf.errors import DataError
from fsclf.retrieval.store.space import Space
from fsclf.tables.results import as_unicode
from fsclf.tables.roles import Roles
from fsclf.tables.writing import Sheet

COPY_OF = "copy_of"


def vector_table(
    names: Sequence[str], vectors: np.ndarray, labels: Sequence[str] | None, groups: Sequence[int], space: Space
) -> Sheet:
    """The table carries the name of its encoder. Where photos are copies, their `groups` keep them together."""
    ids = [as_unicode(name) for name in names]
    columns: dict[str, Any] = {"id": ids} | {f"v{at}": column for at, column in enumerate(vectors.T)}
    if labels is not None:
        columns["label"] = [as_unicode(label) or None for label in labels]
    has_copies = max(Counter(groups).values(), default=0) > 1
    if has_copies:
        first: dict[int, str] = {}
        columns[COPY_OF] = [first.setdefault(group, id) for group, id in zip(groups, ids)]
    roles = Roles(encoder=as_unicode(space.signature), group_by=COPY_OF if has_copies else None)
    return Sheet(columns | dict.fromkeys(roles.header(), [""] * len(ids)), report=True)


def require_one_label(names: Sequence[str], labels: Sequence[str]) -> None:
    if several := [(name, label) for name, label in zip(names, labels) if "|" in label]:
        name, label = several[0]
        raise DataError(
            f"{len(several):,} photos have several labels ({name} has {label[:60]}), and a classifier takes one; "
            "give each one label in the captions table, or export to a .npz file"
        )
