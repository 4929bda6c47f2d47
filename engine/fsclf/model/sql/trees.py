"""Decision trees as CASE expressions.

SQLite's parser gives up on about twenty expressions inside one another, and a forest's trees are deeper than that.
Of a node's two branches, only the simpler is nested. The other continues the same CASE, so a tree needs 2 ** n leaves
to nest n deep.
"""

import json
import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from fsclf.fitted.boosted import Boosted
from fsclf.fitted.trees import Trees, thresholds_for_doubles
from fsclf.model.sql.query import Query, case, total

COLUMNS_OF_TREES = 200
DEEPEST_BLEND = 6  # levels of a tree that shares out blanks; what lies below them gets a name


class Subtree(NamedTuple):
    branches: list[tuple[str, str]]  # those of its CASE, from the last to the first
    otherwise: str
    nesting: int = 0

    @property
    def sql(self) -> str:
        return case(self.branches[::-1], self.otherwise)


def fork(goes_left: str, left: Subtree, goes_right: str, right: Subtree) -> Subtree:
    condition, nested, continued = (
        (goes_left, left, right) if left.nesting <= right.nesting else (goes_right, right, left)
    )
    branches = [*continued.branches, (condition, nested.sql)]
    return Subtree(branches, continued.otherwise, max(continued.nesting, nested.nesting + 1))


def class_shares(query: Query, trees: Trees, columns: Sequence[str], has_blanks: bool) -> list[str]:
    """The mean over the trees of each class's share in the leaf that a row reaches."""
    walk = _blended if has_blanks or np.isnan(trees.threshold[trees.feature >= 0]).any() else _forked

    def mean(shares: np.ndarray) -> str:
        leaves = [query.dialect.number(share) for share in shares.tolist()]
        summed = _sum_of_trees(query, walk(query, trees, columns, leaves), trees.shares.shape[1])
        return query.define("share", f"{summed} / {trees.count}")

    if trees.shares.shape[1] == 2 and walk is _forked:  # half the size
        second = mean(trees.shares[:, 1])
        return [f"(1 - {second})", second]
    return [mean(shares) for shares in trees.shares.T]


def _sum_of_trees(query: Query, trees: list[str], outputs: int) -> str:
    """A few trees to a column, as planners take much longer over one large expression."""
    size = math.ceil(len(trees) * outputs / COLUMNS_OF_TREES)
    groups = [total(trees[start : start + size]) for start in range(0, len(trees), size)]
    return total([query.define("trees", query.dialect.cast(group, "double")) for group in groups])


def _forked(query: Query, trees: Trees, columns: Sequence[str], leaves: list[str]) -> list[str]:
    """Each tree, where every row takes one of two ways. Children stand after their parent, so they are ready for it."""
    subtrees = [Subtree([], leaf) for leaf in leaves]
    for node in np.flatnonzero(trees.feature >= 0)[::-1].tolist():
        value, limit = columns[trees.feature[node]], query.dialect.operand(trees.threshold[node])
        left, right = subtrees[trees.first_child[node] : trees.first_child[node] + 2]
        subtrees[node] = fork(f"{value} <= {limit}", left, f"{value} > {limit}", right)
    return [subtree.sql for subtree in subtrees[: trees.count]]


def _blended(query: Query, trees: Trees, columns: Sequence[str], leaves: list[str]) -> list[str]:
    """Each tree, where a row that lacks a value goes down every branch in part, as in C4.5."""
    dialect, values, depths = query.dialect, list(leaves), [0] * len(leaves)
    for node in np.flatnonzero(trees.feature >= 0)[::-1].tolist():
        value, first = columns[trees.feature[node]], int(trees.first_child[node])
        children = range(first, first + trees.branches[node])
        if np.isnan(trees.threshold[node]):
            conditions = [f"{value} = {nth}" for nth in range(len(children) - 1)] + [f"{value} >= {len(children) - 1}"]
        else:
            conditions = [f"{value} {sign} {dialect.operand(trees.threshold[node])}" for sign in ("<=", ">")]
        terms = []
        for child, condition in zip(children, conditions):
            part = dialect.number(trees.weight[child] / trees.weight[node])
            terms.append(f"{case([(condition, '1'), (f'{value} IS NULL', part)], '0')} * {values[child]}")
        values[node], depths[node] = total(terms), 1 + max(depths[child] for child in children)
        if depths[node] == DEEPEST_BLEND:
            values[node], depths[node] = query.define("subtree", dialect.cast(values[node], "double")), 0
    return values[: trees.count]


def margins(query: Query, boosted: Boosted, columns: Sequence[str]) -> list[str]:
    """Each output's margin, averaged over the boosters."""
    number = query.dialect.number
    terms: dict[int, list[str]] = {}
    for booster in boosted.loaded:
        learner = json.loads(booster.save_raw("json"))["learner"]
        starts = np.array(json.loads(learner["learner_model_param"]["base_score"]), np.float32, ndmin=1).astype(float)
        if learner["objective"]["name"] == "binary:logistic":  # which keeps its start as a probability
            starts = np.log(starts / (1 - starts))
        for output, start in enumerate(starts):
            terms.setdefault(output, []).append(number(start))
        model = learner["gradient_booster"]["model"]
        for tree, output in zip(model["trees"], model["tree_info"]):
            terms[output].append(_boosted_tree(query, tree, columns))
    sums = (_sum_of_trees(query, each, len(terms)) for each in terms.values())
    return [query.define("margin", f"{summed} / {len(boosted.loaded)}") for summed in sums]


def _boosted_tree(query: Query, tree: dict[str, Any], columns: Sequence[str]) -> str:
    """XGBoost goes left where a value in single precision is below the threshold, or a category is not listed."""
    stored = np.array(tree["split_conditions"], np.float32)  # thresholds, and the values of leaves
    limits = thresholds_for_doubles(np.nextafter(stored, -np.inf).astype(float))
    runs = zip(tree["categories_nodes"], tree["categories_segments"], tree["categories_sizes"])
    listed = {node: tree["categories"][start : start + size] for node, start, size in runs}

    def subtree(node: int) -> Subtree:
        if tree["left_children"][node] < 0:
            return Subtree([], query.dialect.number(stored[node]))
        value = columns[tree["split_indices"][node]]
        if node in listed:
            goes_right = query.dialect.one_of(value, list(map(str, listed[node])))
            goes_left = f"NOT {goes_right}"
        else:
            limit = query.dialect.operand(limits[node])
            goes_left, goes_right = f"{value} <= {limit}", f"{value} > {limit}"
        if tree["default_left"][node]:
            goes_left += f" OR {value} IS NULL"
        else:
            goes_right += f" OR {value} IS NULL"
        return fork(goes_left, subtree(tree["left_children"][node]), goes_right, subtree(tree["right_children"][node]))

    return subtree(0).sql
