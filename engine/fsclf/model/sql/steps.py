"""What each fitted step computes, from a list of SQL expressions for its input columns to one for its output.

A blank is NULL, and all else stands as it does in X. A step that is not known here is refused, never guessed at.
"""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any

import numpy as np

from fsclf.errors import DataError
from fsclf.fitted.boosted import Boosted
from fsclf.fitted.composite import Chain, Evidence, Keep, Prior
from fsclf.fitted.linear import Linear, Softmax
from fsclf.fitted.pairs import Pairs
from fsclf.fitted.preparation import Encoding, Ranks, Scaling
from fsclf.fitted.recoding import CategoryScores, Flags
from fsclf.fitted.scorecard import Card, Characteristic
from fsclf.fitted.trees import Trees
from fsclf.model.sql import trees
from fsclf.model.sql.query import Query, case, listed_case, total
from fsclf.tables.dataset import SPECIAL_UNIT, special_value

FURTHEST = 600  # of an exponent from 0, as PostgreSQL takes an overflow or underflow for an error
EXPORTABLE = "scorecard, logistic, lasso, svm:kernel=linear, c45, rf, xgboost, bo-rf, bo-xgboost or tsp"


class Inexpressible(DataError):
    def __init__(self) -> None:
        super().__init__(f"this model cannot be written as SQL; train {EXPORTABLE}, after any selection")


def translated(query: Query, steps: Sequence[Any], columns: list[str]) -> list[str]:
    number, has_blanks = query.dialect.number, True
    for step in steps:
        match step:
            case Keep():
                columns = [columns[at] for at in step.columns]
            case Flags():
                columns = _flagged(query, step, columns)
            case CategoryScores():
                columns = _category_scores(query, step, columns)
            case Scaling():
                columns = [_scaled(query, *each) for each in zip(columns, step.centre, step.spread)]
            case Ranks():
                ranked = dict(zip(step.columns.tolist(), zip(step.quantiles, step.places)))
                columns = [_ranked(query, x, *ranked[at]) if at in ranked else x for at, x in enumerate(columns)]
            case Encoding():
                columns, has_blanks = _encoded(query, step, columns), False
            case Linear():
                columns = [_linear(query, columns, weights, bias) for weights, bias in zip(step.weights.T, step.bias)]
            case Card():
                points = [_points(query, each, x) for each, x in zip(step.characteristics, columns)]
                columns = [query.define("points", total(points))]
            case Pairs():
                columns = [_mean_vote(query, step, columns, output) for output in range(step.outputs.max() + 1)]
            case Boosted():
                columns = trees.margins(query, step, columns)
            case Trees():
                columns = trees.class_shares(query, step, columns, has_blanks)
            case Evidence() if isinstance(step.scorer, Chain):  # whose own steps came before
                columns = _evidence(query, columns, step.smoothing)
            case Softmax():
                columns = _softmax(query, step, columns)
            case Prior():
                columns = [query.dialect.cast(number(share), "double") for share in step.shares]
            case _:
                raise Inexpressible
    return columns


def normalised(query: Query, odds: list[str]) -> list[str]:
    odds = [query.define("odds", each) for each in odds]
    return [query.define("p", f"{each} / {total(odds)}") for each in odds]


def _is_special(query: Query, value: str) -> str:
    return f"{value} < {query.dialect.number(SPECIAL_UNIT / 2)}"


def _indicator(condition: str) -> str:
    return case([(condition, "1")], "0")


def _flagged(query: Query, flags: Flags, columns: list[str]) -> list[str]:
    raised = [
        _indicator(f"{columns[at]} IS NULL" if np.isnan(value) else f"{columns[at]} = {query.dialect.number(value)}")
        for at, value in zip(flags.features, flags.values)
    ]
    on_scale = [query.define(query.hint(x), case([(_is_special(query, x), "NULL")], x)) for x in columns]
    return on_scale + [query.define(f"{query.hint(flag)} flag", flag) for flag in raised]


def _category_scores(query: Query, step: CategoryScores, columns: list[str]) -> list[str]:
    dialect, result = query.dialect, list(columns)
    for at, scores in zip(step.features, step.scores):
        looked_up = []
        for *by_category, of_blank in scores.T:
            branches = [(f"{columns[at]} = {nth}", dialect.number(score)) for nth, score in enumerate(by_category)]
            score = dialect.cast(case(branches, dialect.number(of_blank)), "double")
            looked_up.append(query.define(query.hint(columns[at]), score))
        result[at] = looked_up[0]
        result += looked_up[1:]
    return result


def _scaled(query: Query, value: str, centre: float, spread: float) -> str:
    if (centre, spread) == (0, 1):
        return value
    return f"(({value} - {query.dialect.number(centre)}) / {query.dialect.number(spread)})"


def _ranked(query: Query, value: str, knots: np.ndarray, places: np.ndarray) -> str:
    """Straight lines between the knots, and level beyond them. Equal knots have equal places."""
    number, operand, hint = query.dialect.number, query.dialect.operand, query.hint(value)
    value = query.define(hint, value)
    knots, first = np.unique(knots, return_index=True)
    points = list(zip(knots.tolist(), places[first].tolist()))
    branches = [(f"{value} <= {operand(knots[0])}", number(places[0]))]
    for (low, start), (high, end) in pairwise(points):
        line = f"{operand(start)} + ({value} - {operand(low)}) * {operand((end - start) / (high - low))}"
        branches.append((f"{value} < {operand(high)}", line))
    branches.append((f"{value} IS NOT NULL", number(places[-1])))
    return query.define(hint, query.dialect.cast(listed_case(branches), "double"))


def _encoded(query: Query, encoding: Encoding, columns: list[str]) -> list[str]:
    numbers, indicators = [], []
    for value, fill, levels in zip(columns, encoding.fill, encoding.levels):
        if not levels:
            numbers.append(query.define(query.hint(value), f"COALESCE({value}, {query.dialect.number(fill)})"))
        indicators += [_indicator(f"{value} = {level}") for level in range(levels)]
    return numbers + indicators


def _linear(query: Query, columns: list[str], weights: np.ndarray, bias: float) -> str:
    terms = [f"{query.dialect.number(weight)} * {value}" for value, weight in zip(columns, weights) if weight]
    return query.define("score", query.dialect.cast(total([query.dialect.number(bias), *terms]), "double"))


def _points(query: Query, characteristic: Characteristic, value: str) -> str:
    binning, dialect = characteristic.binning, query.dialect
    *of_slots, of_blank = map(str, characteristic.points[binning.bins])
    branches = [(f"{value} IS NULL", of_blank)]
    if binning.edges is None:
        for points in dict.fromkeys(of_slots):
            branches.append(
                (dialect.one_of(value, [str(at) for at, own in enumerate(of_slots) if own == points]), points)
            )
        return query.define(f"{query.hint(value)} points", listed_case(branches))
    for nth, points in enumerate(of_slots[binning.intervals :]):
        branches.append((f"{value} = {dialect.number(special_value(nth))}", points))
    branches += [(f"{value} < {dialect.operand(edge)}", points) for edge, points in zip(binning.edges, of_slots)]
    return query.define(f"{query.hint(value)} points", listed_case(branches, of_slots[binning.intervals - 1]))


def _mean_vote(query: Query, pairs: Pairs, columns: list[str], output: int) -> str:
    votes = []
    for higher, lower in zip(pairs.higher[pairs.outputs == output], pairs.lower[pairs.outputs == output]):
        a, b = columns[higher], columns[lower]
        abstains = f"{_is_special(query, a)} OR {_is_special(query, b)}"
        outcomes = [(abstains, "NULL"), (f"{a} > {b}", "1"), (f"{a} < {b}", "-1"), (f"{a} = {b}", "0")]
        votes.append(query.define("vote", case(outcomes)))
    summed = query.dialect.cast(total([f"COALESCE({vote}, 0)" for vote in votes]), "double")
    voters = total([_indicator(f"{vote} IS NOT NULL") for vote in votes])
    return query.define("score", f"{summed} / {query.dialect.greatest(voters, '1')}")


def _evidence(query: Query, probabilities: list[str], smoothing: float) -> list[str]:
    dialect = query.dialect
    smoothed = [dialect.greatest(f"{each} + {dialect.number(smoothing)}", "1e-30") for each in probabilities]
    logs = [query.define("log", dialect.call("LN", each)) for each in smoothed]
    halves = [query.define("half", f"({each} - {total(logs)} / {len(logs)}) / 2") for each in logs]
    roots = [dialect.call("SQRT", f"{half} * {half} + 1") for half in halves]
    return [f"2 * {dialect.call('LN', f'{half} + {root}')}" for half, root in zip(halves, roots)]  # the inverse sinh


def _softmax(query: Query, link: Softmax, scores: list[str]) -> list[str]:
    dialect, slope = query.dialect, query.dialect.number(link.slope)

    def exponential(value: str) -> str:
        return dialect.call("EXP", dialect.greatest(value, str(-FURTHEST)))

    if len(scores) == 1:  # that of the second class over the first
        log_odds = query.define("log odds", f"{slope} * {scores[0]} + {dialect.number(link.bias[1] - link.bias[0])}")
        odds = query.define("odds", exponential(case([(f"{log_odds} > {FURTHEST}", str(FURTHEST))], log_odds)))
        return [query.define("p", f"{numerator} / (1 + {odds})") for numerator in ("1", odds)]
    logs = [
        query.define("log odds", f"{slope} * {score} + {dialect.number(bias)}")
        for score, bias in zip(scores, link.bias)
    ]
    return normalised(query, [exponential(f"{each} - {dialect.greatest(*logs)}") for each in logs])
