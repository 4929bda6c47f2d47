"""Which columns name a row, a firm or a patient instead of describing it, and which of them makes the groups."""

import re
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from fsclf.errors import listing
from fsclf.runtime.chunks import thinned
from fsclf.tables.columns.categories import RARE_ROWS
from fsclf.tables.dataset import FEW_CATEGORIES, Dataset
from fsclf.tables.examination.resemblance import Resemblance
from fsclf.tables.findings import Finding
from fsclf.tables.roles import Roles, identifiers_among

LEAST_GROUPS = 10
SMALL_GROUPS = 10  # rows on average, in a column that is named as an identifier
LEAST_NUMBERED = 20  # groups, in a column that only its numbers or labels show to be an identifier
MOST_DISTINCT = 0.9  # the share of its rows that a numbering of groups has numbers for
EVEN = 0.35  # the share of its range that the middle half of its rows covers
FIRST_ROWS = 20_000
LONG_KEY = 1_000_000

BY_NAME = "its name is that of a subject"
BY_REPEATS = "it is an identifier that repeats"
BY_FEATURES = "the rows that share it resemble each other"
BY_LABELS = "the rows that share it have the same label"

_SUBJECT = re.compile(
    r"(?i)(company|firm|patient|subject|customer|client|borrower|donor|participant|person|user|animal|mouse)"
    r"[\W_]?(name|code|no|nr|number|id)?"
)


@dataclass(frozen=True)
class Identifier:
    name: str
    values: np.ndarray  # numbers that are equal in the rows that share it; NaN for a blank
    evidence: str | None = None  # why its rows belong together, if anything shows that they do

    @cached_property
    def groups(self) -> np.ndarray:
        """Numbered from 0. A row with a blank is a group of its own."""
        return np.unique(self.values, return_inverse=True, equal_nan=False)[1]


def as_identifier(name: str, values: np.ndarray, resemblance: Resemblance) -> Identifier | None:
    """Judge a column of text, or one that is named as an identifier. None if it is a category."""
    sizes = np.bincount(values[~np.isnan(values)].astype(np.intp))
    sizes = sizes[sizes > 0]
    count, is_named = len(sizes), bool(identifiers_among([name]))
    if count < 2 or sizes.max() == 1:
        return Identifier(name, values) if is_named or count > 4 else None
    if _SUBJECT.fullmatch(name) and (is_named or count >= LEAST_GROUPS):
        return Identifier(name, values, BY_NAME)
    if is_named and sizes.mean() <= SMALL_GROUPS:
        return Identifier(name, values, BY_REPEATS)

    if _are_many(count, sizes.sum()) or (is_named and count > 4):
        if resemblance.in_features(name, values) > 0:
            return Identifier(name, values, BY_FEATURES)
        if (is_named or count >= LEAST_NUMBERED) and resemblance.in_labels(values):
            return Identifier(name, values, BY_LABELS)
    all_rare = count > FEW_CATEGORIES and sizes.max() < RARE_ROWS
    return Identifier(name, values) if all_rare else None


def numbered_groups(data: Dataset, candidates: np.ndarray, resemblance: Resemblance) -> list[Identifier]:
    """The column of whole numbers, if there is one among the candidates, that numbers firms or patients."""
    sample, first_rows = thinned(data.X, 500)[:, candidates], data.X[:500, candidates]
    spans = np.fmax.reduce(sample) - np.fmin.reduce(sample) + 1
    stand_together = (first_rows[1:] == first_rows[:-1]).sum(axis=0) >= len(first_rows) / 3
    likeness = {}
    are_likely = (spans >= LEAST_NUMBERED) & (stand_together | (2 * spans**2 >= len(data.y)))
    for at, is_likely in zip(candidates, are_likely):
        name, values = data.columns.names[at], data.X[:, at]
        if _SUBJECT.fullmatch(name) and LEAST_GROUPS <= len(np.unique(values)) < len(values):
            return [Identifier(name, values, BY_NAME)]
        in_runs = is_likely and _stands_in_runs(values[:FIRST_ROWS])
        if in_runs or (is_likely and _could_be_keys(values)):
            if resemblance.in_labels(values, ordered=not in_runs):
                return [Identifier(name, values, BY_LABELS)]
            likeness[at] = resemblance.in_features(name, values, ordered=True)
    if max(likeness.values(), default=0) <= 0:
        return []
    best = max(likeness, key=likeness.__getitem__)
    return [Identifier(data.columns.names[best], data.X[:, best], BY_FEATURES)]


def choose_group(identifiers: list[Identifier]) -> tuple[Identifier | None, list[Finding]]:
    """The identifier whose rows belong together. Of several, the one whose groups hold all the others' whole."""
    repeating = [each for each in identifiers if 0 < each.groups.max() < len(each.values) - 1]
    evident = [each for each in repeating if each.evidence]
    if not evident:
        return (repeating[0] if len(repeating) == 1 else None), []
    widest = min(evident, key=lambda each: each.groups.max())
    if all(_lie_within(each.groups, widest.groups) for each in evident):
        return widest, []
    names = [each.name for each in evident]
    message = f"columns {listing(names)}: several identifiers repeat; pass --group-by COL, or --group-by none"
    return None, [Finding.stop("several_groups", names, message)]


def describe(identifier: Identifier, is_group: bool, roles: Roles) -> list[Finding]:
    """Every guess is a warning, unless the column is plainly an identifier: an id, or the firm of a panel."""
    name = identifier.name
    is_plain = name in roles.identifiers or (identifier.evidence == BY_NAME and roles.time is not None)
    report = Finding.note if is_plain else Finding.warning
    if is_group:
        message = (
            f"{name!r} is the group, as {identifier.evidence or BY_REPEATS}: its "
            f"{identifier.groups.max() + 1:,} groups stay whole in random splits; see --group-by and --use"
        )
        return [report("group", [name], message)]
    if name in roles.carried:
        return []
    evidence = identifier.evidence or "its values seldom repeat"
    return [report("identifier", [name], f"{name!r} is an identifier and not a feature, as {evidence}; see --use")]


def _are_many(groups: int, rows: int) -> bool:
    """Whether there are many small groups, and not a few large ones as with a category."""
    return groups > FEW_CATEGORIES or (groups >= LEAST_GROUPS and 2 * groups**2 >= rows)


def _stands_in_runs(values: np.ndarray) -> bool:
    """Whether each of many numbers has one run of rows to itself."""
    runs = values[np.append(True, values[1:] != values[:-1])]
    is_each_once = len(np.unique(runs)) == len(runs)
    return is_each_once and LEAST_NUMBERED <= len(runs) <= len(values) / 1.5 and _are_many(len(runs), len(values))


def _could_be_keys(values: np.ndarray) -> bool:
    """Whether many numbers recur, and are spread evenly or are all long and of one length, as few amounts are.

    A blank or a 0 may stand for an unknown key.
    """
    known = values[~np.isnan(values) & (values != 0)]
    if len(known) < len(values) / 2 or len(known) < LEAST_NUMBERED:
        return False
    sample = np.sort(thinned(known, 1_000))
    lowest, lower, upper, highest = sample[np.array([0, 1, 3, 4]) * (len(sample) - 1) // 4]  # the ends and quartiles
    if not (upper - lower >= EVEN * (highest - lowest) or LONG_KEY <= lowest <= highest < 10 * lowest):
        return False
    count = len(np.unique(known))
    return LEAST_NUMBERED <= count <= MOST_DISTINCT * len(known) and _are_many(count, len(known))


def _lie_within(inner: np.ndarray, outer: np.ndarray) -> bool:
    return len(np.unique(inner * (outer.max() + 1) + outer)) == inner.max() + 1
