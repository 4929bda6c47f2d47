"""Near copies: rows that are equal in several features, as the visits of a patient are in age, height and postcode.

Where no identifier says that such rows belong together, a model can still recognise them, and recall their label.
"""

from itertools import combinations

import numpy as np

from fsclf.errors import listing
from fsclf.runtime.chunks import thinned
from fsclf.tables.dataset import Dataset
from fsclf.tables.examination.copies import first_equal_rows, rows_without_copies
from fsclf.tables.examination.genes import is_wide
from fsclf.tables.examination.replicates import first_replicates
from fsclf.tables.findings import Finding, quoted

SAMPLED_ROWS, SAMPLED_FEATURES = 10_000, 40
SEARCHED_FEATURES = 8  # those in which two rows are least often equal
LEAST_SHARED = 3  # features
LEAST_PAIRS = 20
LEAST_REPEATED = 0.05  # the share of the rows that are near copies of an earlier one
SMALL_SET = 20  # rows
BEYOND_CHANCE = 5  # times as many pairs of equal rows as independent features would give
SAME_LABEL = 0.5  # the share of the disagreements between labels that vanish among near copies


def find_near_copies(data: Dataset) -> tuple[np.ndarray | None, list[Finding]]:
    """A group for each row and its near copies, if the table has many. No column stops being a feature."""
    if data.periods is not None:
        return None, []
    if is_wide(data):
        return _find_replicates(data)
    features = thinned(np.arange(data.X.shape[1]), SAMPLED_FEATURES)
    distinct = rows_without_copies(data)
    rows = np.random.default_rng(0).permutation(thinned(distinct, SAMPLED_ROWS))
    codes = np.column_stack([np.unique(data.X[rows, at], return_inverse=True)[1] for at in features])
    chances = np.array([_chance_of_a_tie(column) for column in codes.T])

    for shared in _shared_features(codes, chances):
        sets = first_equal_rows(data.X[:, features[shared]])
        originals = np.where(np.bincount(sets)[sets] <= SMALL_SET, sets, np.arange(len(sets)))
        repeats = distinct[originals[distinct] != distinct]
        are_many = len(repeats) >= max(LEAST_PAIRS, LEAST_REPEATED * len(distinct))
        are_beyond_chance = _chance_of_a_tie(originals) > BEYOND_CHANCE * chances[shared].prod()
        if are_many and are_beyond_chance and _labels_agree(data, features[shared], repeats, originals):
            names = [data.columns.names[at] for at in features[shared]]
            message = (
                f"{len(repeats):,} rows equal an earlier one in {listing(quoted(names))}, as rows about one person "
                "do; such rows stay on one side of every split, unless --group-by says otherwise"
            )
            return originals, [Finding.warning("near_copies", names, message)]
    return None, []


def _find_replicates(data: Dataset) -> tuple[np.ndarray | None, list[Finding]]:
    """Two measurements of one sample are equal in no gene, but are close in all."""
    distinct = rows_without_copies(data)
    originals = first_replicates(data, distinct)
    repeats = int((originals[distinct] != distinct).sum())
    if repeats < LEAST_REPEATED * len(distinct):
        return None, []
    message = (
        f"rows that are far nearer to an earlier one than to the rest, as technical replicates are: {repeats:,}; "
        "such rows stay on one side of every split, unless --group-by says otherwise"
    )
    return originals, [Finding.warning("near_copies", [], message)]


def _shared_features(codes: np.ndarray, chances: np.ndarray) -> list[np.ndarray]:
    """Sets of features that are equal together, from the smallest set up, as that joins the most rows.

    Rows that are equal in two features are paired, and then show what else they mostly share.
    """
    searched = [at for at in np.argsort(chances) if 0 < chances[at] < 1][:SEARCHED_FEATURES]
    found = set()
    for first, second in combinations(searched, 2):
        keys = codes[:, first] * len(codes) + codes[:, second]
        order = np.argsort(keys)
        ties = thinned(np.flatnonzero(np.diff(keys[order]) == 0), 500)
        if len(ties) >= LEAST_PAIRS:
            agreement = (codes[order[ties]] == codes[order[ties + 1]]).mean(axis=0)
            found.add(tuple(np.flatnonzero(agreement > (2 + chances) / 3).tolist()))
    return [np.array(shared) for shared in sorted(sorted(found), key=len) if len(shared) >= LEAST_SHARED]


def _chance_of_a_tie(codes: np.ndarray) -> float:
    """The share of all pairs of rows that have the same code."""
    sizes = np.bincount(codes).astype(float)
    return float((sizes * (sizes - 1)).sum() / max(len(codes) * (len(codes) - 1), 1))


def _labels_agree(data: Dataset, features: np.ndarray, repeats: np.ndarray, originals: np.ndarray) -> bool:
    """Whether near copies share their label far more often than rows do that are only close in one of the features."""
    firsts = np.random.default_rng(0).permutation(thinned(np.unique(originals), SAMPLED_ROWS))
    in_order = [firsts[np.argsort(data.X[firsts, at], kind="stable")] for at in features]
    of_neighbours = max(_agreement(data, rows[:-1], rows[1:]) for rows in in_order)
    return _agreement(data, repeats, originals[repeats]) > of_neighbours + SAME_LABEL * (1 - of_neighbours)


def _agreement(data: Dataset, one: np.ndarray, other: np.ndarray) -> float:
    """How often a row outside the commonest class has the label of its partner. 0 if too few rows could show it."""
    labels, partners = data.y[np.append(one, other)], data.y[np.append(other, one)]
    agrees = (labels == partners)[labels != data.class_counts.argmax()]
    return float(agrees.mean()) if len(agrees) >= LEAST_PAIRS else 0.0
