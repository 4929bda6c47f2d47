"""What each column is for, and the `_fsclf` column that carries this along a pipe."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, fields, replace
from typing import Any
from urllib.parse import parse_qsl, urlencode

MARK = "_fsclf"
LABEL_NAMES = ("class", "label", "target")
NO_GROUPS = "none"

_IDENTIFIER = re.compile(r"(|unnamed: 0|id|.*[_ ]id)", re.IGNORECASE)


@dataclass(frozen=True)
class Roles:
    target: str | None = None
    positive: str | None = None
    group_by: str | None = None
    time: str | None = None
    weight: str | None = None
    batch: str | None = None  # a cohort, site or plate, within which features are standardised
    follow_up: str | None = None  # the time to the event, or to the last contact
    within: str | None = None  # the horizon, in the units of `follow_up`
    event: str | None = None  # in predictions: 1 if the event came at the end of follow-up, however late, and else 0
    keep: tuple[str, ...] = ()
    identifiers: tuple[str, ...] = ()
    categorical: tuple[str, ...] = ()
    na: tuple[str, ...] = ()
    decimal: str | None = None
    platform: str | None = None  # of a GEO series
    selected: str | None = None  # a selection that saw the labels of all rows
    trust: str | None = None  # in the features that it chose, where that is less than 1
    permutation: tuple[str, ...] = ()  # results of `crossval --permutations`, on their way to `evaluate`

    @classmethod
    def from_header(cls, name: str) -> "Roles":
        pairs = parse_qsl(name.partition(":")[2])
        said = {f.name: [value for key, value in pairs if key == f.name] for f in fields(cls)}
        return cls().overridden(**{k: v if _is_list(k) else v[-1] for k, v in said.items() if v})

    def header(self) -> list[str]:
        """The name of the column that carries these roles; no name if there is nothing to say."""
        said = dict(vars(self))
        said["identifiers"] = sorted(set(self.identifiers) - set(identifiers_among(self.identifiers)))
        said = {role: value for role, value in said.items() if value}
        return [f"{MARK}:{urlencode(said, doseq=True)}"] if said else []

    def overridden(self, **options: Any) -> "Roles":
        """These roles under the user's options, which replace a single value and add to a list."""
        changes: dict[str, Any] = {}
        for role, value in options.items():
            if value is None:
                continue
            if _is_list(role):
                added = value if isinstance(value, list | tuple) else [value]
                changes[role] = tuple(dict.fromkeys([*getattr(self, role), *map(str, added)]))
            else:
                changes[role] = str(value)
        return replace(self, **changes)

    def among(self, names: Iterable[str]) -> "Roles":
        """These roles for a table that has only these columns left."""
        left = set(names)
        keep, identifiers, categorical = (
            tuple(name for name in listed if name in left) for listed in (self.keep, self.identifiers, self.categorical)
        )
        target = self.target if self.target in left else None
        weight = self.weight if self.weight in left else None
        return replace(self, target=target, weight=weight, keep=keep, identifiers=identifiers, categorical=categorical)

    @property
    def named_group(self) -> str | None:
        return None if self.group_by == NO_GROUPS else self.group_by

    @property
    def carried(self) -> set[str]:
        """The columns that pass to the output and are never features."""
        single = (self.named_group, self.time, self.weight, self.batch, self.follow_up)
        return {*self.keep, *self.identifiers, *(name for name in single if name is not None)}


def identifiers_among(names: Iterable[str]) -> list[str]:
    """The columns whose name alone marks them as identifiers."""
    return [name for name in names if name[-2:].lower() in ("", "id", " 0") and _IDENTIFIER.fullmatch(name)]


def _is_list(role: str) -> bool:
    return getattr(Roles, role) == ()
