"""Writing an index's vectors for other tools, as an embedding file, or for classifiers, as a table."""

import os
from collections.abc import Container
from typing import IO

import numpy as np

from fsclf.errors import DataError
from fsclf.retrieval.encoders.encoding import IMAGE
from fsclf.retrieval.inputs.paths import from_here
from fsclf.retrieval.store import details
from fsclf.retrieval.store.copies import group_contents
from fsclf.retrieval.store.database import Store
from fsclf.retrieval.store.items import Item, Key
from fsclf.runtime.files import PathLike


def write_embeddings(store: Store, only: Container[Key] | None, file: IO[bytes]) -> None:
    with store.transaction():
        space = store.required_space()
        items = _chosen(store, store.items(), only)
        vectors = store.vectors([item.digest for item in items])
    np.savez(
        file,
        allow_pickle=False,
        vectors=vectors,
        encoder=space.label,
        weights=space.weights,
        items=np.array([item.shown for item in items], str),
        kinds=np.array([item.kind for item in items], str),
        pairs=np.array([item.pair and from_here(item.pair) for item in items], str),
        labels=np.array([item.label for item in items], str),
    )


def write_table(store: Store, only: Container[Key] | None, file: IO[bytes], name: PathLike | None) -> None:
    """A photo's label is that of its captions table, or else the name of its folder."""
    from fsclf.retrieval.store.vector_tables import require_one_label, vector_table

    with store.transaction():
        space = store.required_space()
        items = _chosen(store, store.items("kind = ?", IMAGE), only)
        digests = [item.digest for item in items]
        vectors, known = store.vectors(digests), details.of_contents(store, digests)
    names = [item.shown for item in items]
    require_one_label(names, [item.label for item in items])
    labels = [item.label or os.path.basename(os.path.dirname(os.path.abspath(item.name))) for item in items]
    groups = group_contents(digests, known)
    vector_table(names, vectors, labels if len(set(labels)) > 1 else None, groups, space).write(file, name)


def _chosen(store: Store, items: list[Item], only: Container[Key] | None) -> list[Item]:
    if chosen := [item for item in items if only is None or item.key in only]:
        return chosen
    raise DataError(f"{store.path} holds nothing to export")
