"""Class labels: which spellings are one class, and which class is the positive one."""

from collections.abc import Sequence
from dataclasses import dataclass
from unicodedata import normalize

import numpy as np

from fsclf.errors import DataError, nearest
from fsclf.tables import limits
from fsclf.tables.cells.numbers import MISSING, is_plain
from fsclf.tables.roles import Roles

NEAR_BALANCE = 0.4
YES_AND_NO = ({"1", "0"}, {"1", "-1"}, {"true", "false"}, {"yes", "no"})


def tidy(text: str) -> str:
    """Text without the differences that a reader cannot see: outer spaces, and how an accent is encoded."""
    return normalize("NFKC", text).strip()


def label_key(text: str) -> str:
    """What all spellings of a label share: `Bad` and `bad `, or `1` and `1.0`."""
    text = tidy(text).casefold()
    return repr(float(text) + 0.0).removesuffix(".0") if is_plain(text) and len(text) < 16 else text


@dataclass(frozen=True)
class Labels:
    y: np.ndarray  # each row's class, or -1 where its label is blank
    classes: tuple[str, ...]  # the positive one last
    positive_is_clear: bool


def find_classes(codes: np.ndarray, cells: Sequence[str], roles: Roles, where: str) -> Labels:
    """Sort the labels `cells[codes]` into classes, each named by its commonest spelling."""
    counts = np.bincount(codes, minlength=len(cells))
    used = np.flatnonzero(counts).tolist()
    limits.check(len(used), 100 * limits.CLASSES, "distinct labels", where)
    keys = {at: label_key(cells[at]) for at in used}
    blanks, positive = MISSING | set(map(label_key, roles.na)), roles.positive
    names: dict[str, str] = {}
    sizes: dict[str, int] = {}
    for at in sorted(used, key=lambda at: (-counts[at], cells[at])):
        if keys[at] not in blanks:
            names.setdefault(keys[at], cells[at].strip())
            sizes[keys[at]] = sizes.get(keys[at], 0) + counts[at]
    limits.check(len(names), limits.CLASSES, "classes", where)
    if len(names) < 2:
        found = f"only the class {next(iter(names.values()))!r}" if names else "no labels"
        raise DataError(f"{where} has {found}; at least two classes are needed")

    order = sorted(names)
    last, clear = order[-1], True
    if positive is not None:
        if (last := label_key(positive)) not in names:
            raise DataError(f"{where} has no class {positive!r} for --positive; {nearest(positive, names.values())}")
    elif len(order) > 2:
        clear = False
    elif set(order) not in YES_AND_NO:  # in each such pair, yes sorts last
        last = min(reversed(order), key=sizes.__getitem__)
        clear = sizes[last] <= NEAR_BALANCE * sum(sizes.values())
    order.sort(key=lambda key: key == last)

    place = {key: at for at, key in enumerate(order)}
    lookup = np.full(len(cells), -1)
    lookup[used] = [place.get(keys[at], -1) for at in used]
    return Labels(lookup[codes], tuple(names[key] for key in order), clear)


def match_classes(cells: Sequence[str], classes: Sequence[str]) -> np.ndarray:
    """The class that each cell spells, or -1."""
    place = {label_key(name): at for at, name in enumerate(classes)}
    return np.array([place.get(label_key(cell), -1) for cell in cells], dtype=np.intp)
