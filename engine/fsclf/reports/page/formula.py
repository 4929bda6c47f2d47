"""A model's formula, written out for a reader."""

from itertools import groupby
from typing import Any

from fsclf.model.model import Model

MOST_TERMS = 100


def formula(model: Model, terms: list[dict[str, Any]]) -> tuple[list[str], str]:
    """Sentences that explain the model's terms, and the formula itself if it has one."""
    if "points" in terms[0] or "coefficient" in terms[0]:
        text, written_out = _scorecard(model) if "points" in terms[0] else _linear(model, terms)
        if (dates := model.columns.dates) and (period := model.columns.dates_before):
            text.append(f"These dates count as days before {period}: {', '.join(dates)}.")
        return text, written_out
    if "higher" in terms[0]:
        return _pairs(terms)
    return ["This model has no short formula. The table says how much each feature matters to it."], ""


def _scorecard(model: Model) -> tuple[list[str], str]:
    scale = model.chain.notes["points_scale"]
    text = (
        f"A row gets the points of one bin of each feature, and more points mean less risk. The rate is the share of "
        f"{model.classes[-1]} among a bin's training rows, and woe is its weight of evidence."
    )
    odds = f"{scale['odds']:g} × 2^((points − {scale['points']:g}) / {scale['double']:g})"
    return [text], f"points = the sum over the features\np({model.classes[-1]}) = 1 / (1 + {odds})"


def _linear(model: Model, terms: list[dict[str, Any]]) -> tuple[list[str], str]:
    is_ranked = any(term["scaling"] == "rank" for term in terms)
    text = [
        "A coefficient is per unit of the feature. A term in square brackets is 1 where it is true, and else 0. The "
        "swing is the change in the score from the low to the high end of the middle 95% of the training values."
    ]
    if is_ranked:
        text.append(
            "The model takes each number by its rank among the training rows, so its effect is a curve. The formula "
            "has that curve's mean slope, and is approximate. Training with --scale standard gives straight lines."
        )
    lines = []
    for label, of_class in groupby(terms, lambda term: term.get("class")):
        intercept, *others = of_class
        lines.append(f"score{f'({label})' if label else ''} {'≈' if is_ranked else '='} {intercept['coefficient']:.5g}")
        lines += _abridged([_product(term) for term in others])
    if len(model.classes) == 2:
        lines.append(f"p({model.classes[-1]}) = 1 / (1 + exp(−score))")
    else:
        lines.append("p(class) = exp(score(class)) / the sum of that over the classes")
    return text, "\n".join(lines)


def _product(term: dict[str, Any]) -> str:
    factor = term["feature"] if term["value"] is None else f"[{term['feature']} is {term['value']}]"
    return f"  {'−' if term['coefficient'] < 0 else '+'} {abs(term['coefficient']):.5g} × {factor}"


def _pairs(terms: list[dict[str, Any]]) -> tuple[list[str], str]:
    text = (
        "Each pair votes 1 for its class where the first feature is above the second in the same sample, and −1 where "
        "it is below. A logistic curve turns the mean vote into a probability."
    )
    lines = []
    for label, pairs in groupby(terms, lambda term: term["class"]):
        lines.append(f"vote({label}) = the mean of")
        lines += _abridged([f"  sign({pair['higher']} − {pair['lower']})" for pair in pairs])
    return [text], "\n".join(lines)


def _abridged(lines: list[str]) -> list[str]:
    return lines if len(lines) <= MOST_TERMS else [*lines[:MOST_TERMS], f"  and {len(lines) - MOST_TERMS:,} more terms"]
