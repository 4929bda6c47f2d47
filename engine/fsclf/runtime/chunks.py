"""Cutting array work into pieces that fit the processor's cache and bound the memory used."""

from collections.abc import Callable
from typing import TypeVar

import numpy as np

from fsclf.runtime.parallel import in_threads

Items = TypeVar("Items", np.ndarray, list[str])

CELLS = 1 << 18


def slices(count: int, cells_each: int, cells: int = CELLS) -> list[slice]:
    """Runs of `count` items, each of about `cells` cells. There is always one."""
    step = max(1, cells // max(cells_each, 1))
    return [slice(start, start + step) for start in range(0, max(count, 1), step)]


def in_chunks(function: Callable[[np.ndarray], np.ndarray], items: np.ndarray, cells_each: int) -> np.ndarray:
    """`function(items)` for a function that treats each item on its own, a chunk at a time on all cores."""
    chunks = (items[run] for run in slices(len(items), cells_each))
    results = list(in_threads(function, chunks))
    return np.concatenate(results) if len(results) > 1 else results[0]


def thinned(items: Items, most: int) -> Items:
    """A random sample of at most so many items, in their order.

    Taking every nth item would see one class of a table whose classes take turns. The draw has a fixed seed, so
    sequences of one length are sampled at the same positions.
    """
    if len(items) <= most:
        return items
    positions = np.sort(np.random.default_rng(0).choice(len(items), most, replace=False, shuffle=False))
    if isinstance(items, np.ndarray):
        return items[positions]
    return [items[position] for position in positions]
