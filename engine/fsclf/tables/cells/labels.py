"""Class labels: which spellings are one class, and which class is the positive one."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from unicodedata import normalize

import numpy as np

from fsclf.errors import DataError, UsageError, nearest
from fsclf.tables import limits
from fsclf.tables.cells.numbers import MISSING, is_plain
from fsclf.tables.roles import Roles

NEAR_BALANCE = 0.4
YES_AND_NO = ({"1", "0"}, {"1", "-1"}, {"true", "false"}, {"yes", "no"}, {"y", "n"}, {"t", "f"})  # yes sorts last
THE_REST = "other"  # the name of a class of several labels that no option names

_SAYS_POSITIVE = re.compile(r"pos(itive)?|bad|cases?|default(ed)?|tumou?r|cancer|diseased?|fraud|bankrupt|malignant")


def tidy(text: str) -> str:
    """Text without the differences that a reader cannot see: outer spaces, and how an accent is encoded."""
    return normalize("NFKC", text).strip()


def label_key(text: str) -> str:
    """What all spellings of a label share: `Bad` and `bad `, or `1` and `1.0`."""
    text = tidy(text).casefold()
    return repr(float(text) + 0.0).removesuffix(".0") if is_plain(text) and len(text) < 16 else text


def truth_key(text: str) -> str:
    """Like `label_key`, but `True` is also 1 and `False` is 0."""
    key = label_key(text)
    return {"true": "1", "false": "0"}.get(key, key)


@dataclass(frozen=True)
class Labels:
    y: np.ndarray  # each row's class, or -1 where it has none
    classes: tuple[str, ...]  # the positive one last
    positive_is_clear: bool
    is_other: np.ndarray  # the rows whose label is neither positive nor negative

    @classmethod
    def none(cls, rows: int) -> "Labels":
        return cls(np.full(rows, -1), (), False, np.zeros(rows, bool))


def find_classes(codes: np.ndarray, cells: Sequence[str], roles: Roles, where: str) -> Labels:
    """Sort the labels `cells[codes]` into classes, each named by its commonest spelling."""
    counts = np.bincount(codes, minlength=len(cells))
    used = np.flatnonzero(counts).tolist()
    limits.check(len(used), 100 * limits.CLASSES, "distinct labels", where)
    blanks = MISSING | set(map(label_key, roles.na))
    keys = {at: key for at in used if (key := label_key(cells[at])) not in blanks}
    names, sizes = dict[str, str](), Counter[str]()
    for at in sorted(keys, key=lambda at: (-counts[at], cells[at])):
        names.setdefault(keys[at], cells[at].strip())
        sizes[keys[at]] += counts[at]
    limits.check(len(names), limits.CLASSES, "classes", where)
    if len(names) < 2:
        found = f"only the class {next(iter(names.values()))!r}" if names else "no labels"
        raise DataError(f"{where} has {found}; at least two classes are needed")
    _require_named_labels(names, roles, where)

    if roles.merges_labels:
        class_of = {key: merged_class(key, roles) for key in names}
        classes, is_clear = _merged_names(names, class_of, roles, where), True
    else:
        positive, is_clear = _positive_class(sizes, roles)
        class_of = {key: at for at, key in enumerate(sorted(names, key=lambda key: (key == positive, key)))}
        classes = tuple(names[key] for key in class_of)
    lookup, is_labelled = np.full(len(cells), -1), np.zeros(len(cells), bool)
    lookup[list(keys)], is_labelled[list(keys)] = [class_of[key] for key in keys.values()], True
    return Labels(lookup[codes], classes, is_clear, (is_labelled & (lookup < 0))[codes])


def positive_by_name(keys: Sequence[str]) -> int | None:
    """Which of two labels is positive by its own word, as `yes`, `bad` and `ER+` are. None if they do not say."""
    if set(keys) in YES_AND_NO:
        return keys.index(max(keys))
    signed = [key for key in keys if key.endswith("+") and f"{key[:-1]}-" in keys]
    worded = [at for at, key in enumerate(keys) if key in signed or _SAYS_POSITIVE.fullmatch(key)]
    return worded[0] if len(keys) == 2 and len(worded) == 1 else None


def merged_class(label: str, roles: Roles) -> int:
    """1 for a positive label, 0 for a negative one, and -1 for any other. A side that is not named takes the rest."""
    key = label_key(label)
    if key in map(label_key, roles.positive):
        return 1
    if key in map(label_key, roles.negative) or not roles.negative:
        return 0
    return -1 if roles.positive else 1


def match_classes(cells: Sequence[str], classes: Sequence[str]) -> np.ndarray:
    """The class that each cell spells, or -1."""
    place = {key(name): at for key in (truth_key, label_key) for at, name in enumerate(classes)}
    return np.array([place.get(label_key(cell), place.get(truth_key(cell), -1)) for cell in cells], dtype=np.intp)


def as_classes(cells: Sequence[str], classes: Sequence[str], roles: Roles) -> list[str]:
    """New rows' labels as the names of a model's classes.

    A label that is neither positive nor negative becomes a blank. Where labels were not merged, an unknown one stays.
    """
    blanks = set(map(label_key, roles.na))
    cells = ["" if label_key(cell) in blanks else cell for cell in cells]
    if not roles.merges_labels:
        return [classes[at] if at >= 0 else cell for cell, at in zip(cells, match_classes(cells, classes))]
    sides = [-1 if label_key(cell) in MISSING else merged_class(cell, roles) for cell in cells]
    return [classes[side] if side >= 0 else "" for side in sides]


def _require_named_labels(names: dict[str, str], roles: Roles, where: str) -> None:
    for option, labels in (("--positive", roles.positive), ("--negative", roles.negative)):
        for label in labels:
            if label_key(label) not in names and label not in roles.checked:
                raise DataError(f"{where} has no class {label!r} for {option}; {nearest(label, names.values())}")
    if both := [label for label in roles.positive if label_key(label) in map(label_key, roles.negative)]:
        raise UsageError(f"the label {both[0]!r} cannot be both --positive and --negative")


def _merged_names(names: dict[str, str], class_of: dict[str, int], roles: Roles, where: str) -> tuple[str, ...]:
    """The names of the negative and the positive class, such as `Charged Off or Default`."""
    merged: list[str] = []
    for side, (word, named) in enumerate((("negative", roles.negative), ("positive", roles.positive))):
        present = [name for key, name in names.items() if class_of[key] == side]
        if not present:
            raise DataError(f"{where} has no rows left for the {word} class; check --positive and --negative")
        labels = dict.fromkeys(names.get(label_key(label), label) for label in named)
        merged.append(" or ".join(labels) or (present[0] if len(present) == 1 else THE_REST))
    if label_key(merged[0]) == label_key(merged[1]):  # one of the labels is itself `other`
        merged[bool(roles.negative)] = f"not {THE_REST}"
    return tuple(merged)


def _positive_class(sizes: Counter[str], roles: Roles) -> tuple[str, bool]:
    """The key of the positive class, and whether it is clearly that."""
    keys = sorted(sizes)
    if roles.positive:
        return label_key(roles.positive[0]), True
    if len(keys) > 2:
        return keys[-1], False
    if (position := positive_by_name(keys)) is not None:
        return keys[position], True
    rarer = min(reversed(keys), key=sizes.__getitem__)
    return rarer, sizes[rarer] <= NEAR_BALANCE * sizes.total()
