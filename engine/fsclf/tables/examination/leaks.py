"""Columns that give the label away, as a copy of it does, or anything that was recorded after the outcome.

When the rows are sorted by such a column, the label hardly ever changes from one row to the next.
"""

from math import lgamma, log

import numpy as np

from fsclf.errors import listing
from fsclf.runtime.chunks import thinned
from fsclf.tables.dataset import Dataset, is_number
from fsclf.tables.examination.genes import at_the_edges, is_wide
from fsclf.tables.examination.identifiers import EVEN
from fsclf.tables.findings import Finding, quoted

SAMPLED_ROWS = 1_000
LEAST_SURPRISE = 15  # minus the logarithm of the chance that luck would sort the labels so well
LEAKING, SUSPICIOUS = 0.04, 0.12  # of the changes of label that a random order gives; about 1% and 3% of rows differ
FEW_VALUES = 6
GAP = 0.1  # of a column's range
LEAST_ROWS, LEAST_CLASS = 200, 20  # in a smaller table, a sound measurement may well part the classes


def class_sample(data: Dataset, rows: int) -> np.ndarray:
    """Up to so many rows, shared evenly among the classes, in a random order."""
    each = max(rows // len(data.classes), 10)
    drawn = [thinned(np.flatnonzero(data.y == label), each) for label in range(len(data.classes))]
    return np.random.default_rng(0).permutation(np.concatenate(drawn))


def find_leaks(data: Dataset, target: str, trusted: set[str]) -> list[Finding]:
    """One gene among thousands may part the classes, so in a wide table only a copy of the label at its edge counts."""
    features = np.flatnonzero(at_the_edges(data)) if is_wide(data) else np.arange(data.X.shape[1])
    rows = class_sample(data, SAMPLED_ROWS)
    y, counts = data.y[rows], np.bincount(data.y[rows])
    surprise = lgamma(len(y) + 1) - sum(lgamma(count + 1) for count in counts)
    if surprise < LEAST_SURPRISE + log(len(features)):
        return []
    values = np.nan_to_num(data.X[np.ix_(rows, features)].T, nan=np.inf)
    labels = y[values.argsort()]
    by_chance = len(y) * (1 - np.square(counts / len(y)).sum())
    changes = (labels[:, 1:] != labels[:, :-1]).sum(axis=1)

    leaking, suspicious = [], []
    for at in np.flatnonzero(changes <= by_chance / 2):
        name = data.columns.names[features[at]]
        if name in trusted:
            continue
        ordered = np.sort(values[at])
        is_tie, is_change = ordered[1:] == ordered[:-1], labels[at, 1:] != labels[at, :-1]
        if _is_coded(data, features[at], values[at], y, is_tie):
            share = (is_change & is_tie).sum() / (by_chance * is_tie.mean())
            leaks = share <= LEAKING
        else:
            share = (is_change.sum() - len(counts) + 1) / by_chance
            is_small = len(y) < LEAST_ROWS or counts.min() < LEAST_CLASS
            if is_wide(data) or (is_small and share > 0):
                continue
            column = data.X[:, features[at]]
            is_made_up = _have_gaps(ordered, is_change) or _follows_the_rows(column) or _could_be_ids(column)
            leaks = share <= 0 and not is_small and is_made_up
        if leaks and not (name in data.columns.dates and _is_sound_date(data.X[:, features[at]])):
            leaking.append(name)
        elif share <= SUSPICIOUS:
            suspicious.append(name)
    return _describe(leaking, suspicious, target)


def _is_coded(data: Dataset, feature: int, values: np.ndarray, y: np.ndarray, is_tie: np.ndarray) -> bool:
    """Whether a column holds codes and not measurements: it has few values, or one value for all of a class."""
    distinct = 1 + (~is_tie).sum()
    if data.columns.levels[feature]:
        return bool(is_tie.mean() >= 0.8)
    if is_wide(data):
        genes = thinned(data.X[:50].T, 50)
        return distinct <= len(data.classes) < np.median([len(np.unique(gene)) for gene in genes])
    is_constant = [len(set(values[y == label].tolist())) == 1 and (y == label).sum() >= 10 for label in np.unique(y)]
    return bool(distinct <= FEW_VALUES or (len(data.classes) == 2 and any(is_constant) and _apart(values, y)))


def _is_sound_date(days: np.ndarray) -> bool:
    """An outcome may well go by a date. One that a class lacks, or that only follows the rows, is another matter."""
    return not (_follows_the_rows(days) or np.isnan(days).any())


def _follows_the_rows(values: np.ndarray) -> bool:
    steps = np.diff(values)
    return bool((steps != 0).sum() > FEW_VALUES and ((steps >= 0).all() or (steps <= 0).all()))


def _could_be_ids(values: np.ndarray) -> bool:
    """Whether whole numbers never tie and are spread evenly, as few amounts are, but ids that were issued in turn."""
    known = np.sort(values[is_number(values)])
    if not len(known) or (known % 1).any() or not np.diff(known).all():
        return False
    lower, upper = np.quantile(known, [0.25, 0.75])
    return bool(upper - lower >= EVEN * np.ptp(known))


def _have_gaps(ordered: np.ndarray, is_change: np.ndarray) -> bool:
    """Whether the classes lie well apart, as in a column made from the label. A mere threshold leaves no gap."""
    ends = np.flatnonzero(is_change)
    known = ordered[np.isfinite(ordered)]
    return bool((ordered[ends + 1] > ordered[ends] + GAP * np.ptp(known) / len(ends)).all())


def _apart(values: np.ndarray, y: np.ndarray) -> bool:
    """Whether the commonest value all but belongs to one of two classes."""
    distinct, counts = np.unique(values, return_counts=True)
    agreement = ((values == distinct[counts.argmax()]) == y).mean()
    return bool(min(agreement, 1 - agreement) <= LEAKING / 4)


def _describe(leaking: list[str], suspicious: list[str], target: str) -> list[Finding]:
    findings = []
    if leaking:
        subject, them = ("columns", "each") if len(leaking) > 1 else ("column", "it")
        message = (
            f"{subject} {listing(quoted(leaking))}: {them} gives the label {target!r} away, as it tells the class "
            f"of all or nearly all rows; pass {them} to --drop or, if it is known before the outcome, to --use; "
            "sampling weights go to --weight"
        )
        findings.append(Finding.stop("leak", leaking, message))
    if suspicious:
        message = (
            f"{listing(quoted(suspicious))} alone can tell the class of nearly every row; "
            "pass what is recorded after the outcome to --drop, and the rest to --use"
        )
        findings.append(Finding.warning("near_leak", suspicious, message))
    return findings
