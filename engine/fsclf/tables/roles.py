"""What each column is for, and the `_fsclf` column that carries this along a pipe."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, fields, replace
from typing import Any
from urllib.parse import parse_qsl, urlencode

MARK = "_fsclf"
LABEL_NAMES = ("class", "label", "target")
NO_GROUPS = NO_BATCHES = "none"
ONE_BATCH = "all"
YES, NO = "yes", "no"

_IDENTIFIER = re.compile(r"(|unnamed: 0|id|.*[_ ]id)", re.IGNORECASE)
_LISTS_OF_COLUMNS = ("keep", "identifiers", "categorical", "use", "covariate", "clinical")
_LISTS_OF_LABELS = ("positive", "negative")


@dataclass(frozen=True)
class Roles:
    """The user's options about columns and labels, and what earlier commands have settled about them."""

    target: str | None = None
    positive: tuple[str, ...] = ()
    negative: tuple[str, ...] = ()
    group_by: str | None = None
    time: str | None = None
    weight: str | None = None
    batch: str | None = None  # a cohort, site or plate, within which features are standardised
    guessed_batch: str | None = None  # that column, if no option named it
    follow_up: str | None = None  # the time to the event, or to the last contact
    within: str | None = None  # the horizon, in the units of `follow_up`
    event: str | None = None  # in predictions: 1 if the event came at the end of follow-up, however late, and else 0
    own_weight: str | None = None  # in such predictions: the user's weights, as `weight` also makes up for lost rows
    counts: str | None = None  # `YES` or `NO`, once it is settled whether the features are sequencing counts
    genes: str | None = None  # how many genes make up the library sizes
    clinical: tuple[str, ...] = ()  # the features among counts that are not genes
    keep: tuple[str, ...] = ()
    identifiers: tuple[str, ...] = ()
    categorical: tuple[str, ...] = ()
    use: tuple[str, ...] = ()  # features, whatever they look like
    covariate: tuple[str, ...] = ()  # features that every selection keeps
    drop: tuple[str, ...] = ()  # patterns, as they were typed
    only: str | None = None  # a file that lists the features
    na: tuple[str, ...] = ()  # each a VALUE, or COL=VALUE
    special: tuple[str, ...] = ()  # likewise
    checked: tuple[str, ...] = ()  # values of options that fitted the whole table, and so need not fit a part of it
    namesakes: tuple[str, ...] = ()  # columns such as pgr and PGR, which are never taken for each other
    decimal: str | None = None
    platform: str | None = None  # of a GEO series
    encoder: str | None = None  # that made these features from photos: its name, `@`, and a digest of its weights
    selected: str | None = None  # a selection that saw the labels of all rows
    trust: str | None = None  # in the features that it chose, where that is less than 1
    permutation: tuple[str, ...] = ()  # results of `crossval --permutations`, on their way to `evaluate`

    def __post_init__(self) -> None:
        if not isinstance(self.positive, tuple):  # a model of format 1 has one positive label, or None
            object.__setattr__(self, "positive", () if self.positive is None else (self.positive,))

    @classmethod
    def from_header(cls, name: str) -> "Roles":
        pairs = parse_qsl(name.partition(":")[2])
        found = {field.name: [value for key, value in pairs if key == field.name] for field in fields(cls)}
        return cls().overridden(**{role: each if _is_list(role) else each[-1] for role, each in found.items() if each})

    def header(self) -> list[str]:
        """The name of the column that carries these roles; no name if there is nothing to say."""
        unplain = sorted(set(self.identifiers) - set(identifiers_among(self.identifiers)))
        roles = {role: value for role, value in (vars(self) | {"identifiers": unplain}).items() if value}
        return [f"{MARK}:{urlencode(roles, doseq=True)}"] if roles else []

    def overridden(self, **options: Any) -> "Roles":
        """These roles under the user's options, which replace a single value or a list of labels, and add to others."""
        changes: dict[str, Any] = {}
        for role, value in options.items():
            if value is None:
                continue
            if _is_list(role):
                added = [*map(str, value if isinstance(value, list | tuple | set) else [value])]
                earlier = () if added and role in _LISTS_OF_LABELS else getattr(self, role)
                changes[role] = tuple(dict.fromkeys([*earlier, *added]))
            elif role == "counts" and not isinstance(value, str):
                changes[role] = YES if value else NO
            else:
                changes[role] = str(value).removesuffix(".0") if role == "within" else str(value)
        return replace(self, **changes)

    def among(self, names: Iterable[str]) -> "Roles":
        """These roles for a table that has only these columns left."""
        left = set(names)
        changes: dict[str, Any] = {role: None for role in ("target", "weight") if getattr(self, role) not in left}
        for role in _LISTS_OF_COLUMNS:
            changes[role] = tuple(name for name in getattr(self, role) if name in left)
        return replace(self, **changes)

    @property
    def merges_labels(self) -> bool:
        """Whether the labels are sorted into two classes, however many there are."""
        return len(self.positive) > 1 or bool(self.negative)

    @property
    def named_features(self) -> set[str]:
        """The columns that the user calls features, which no guess makes anything else."""
        return {*self.use, *self.covariate}

    @property
    def named_group(self) -> str | None:
        return None if self.group_by == NO_GROUPS else self.group_by

    @property
    def named_batch(self) -> str | None:
        return None if self.batch in (NO_BATCHES, ONE_BATCH) else self.batch

    @property
    def batch_is_guessed(self) -> bool:
        return self.batch is not None and self.batch == self.guessed_batch

    @property
    def carried(self) -> set[str]:
        """The columns that pass to the output and are never features."""
        single = (self.named_group, self.time, self.weight, self.named_batch, self.follow_up)
        return {*self.keep, *self.identifiers, *(name for name in single if name is not None)}


def is_same_encoder(one: str, other: str) -> bool:
    """The same weights under another name are the same encoder."""
    return one.rpartition("@")[2] == other.rpartition("@")[2]


def identifiers_among(names: Iterable[str]) -> list[str]:
    """The columns whose name alone marks them as identifiers."""
    return [name for name in names if name[-2:].lower() in ("", "id", " 0") and _IDENTIFIER.fullmatch(name)]


def _is_list(role: str) -> bool:
    return getattr(Roles, role) == ()
