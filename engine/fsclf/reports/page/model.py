"""The sections that only the model can fill: what it is, what it computes, and what was found in its training table."""

from itertools import groupby
from typing import Any

from fsclf.errors import listing
from fsclf.model.model import Model
from fsclf.reports.evaluation import records
from fsclf.reports.page.formula import formula
from fsclf.reports.page.section import Check, Section
from fsclf.reports.summaries import Summary
from fsclf.validation.lending.cutoffs import least_points
from fsclf.validation.predictions.reading import Entry

MOST_NAMED = 60  # features
MOST_TERMS = 300


def identity(model: Model, champions: list[Entry]) -> Section:
    origin, roles, names = model.origin, model.roles, model.columns.names
    counts = ", ".join(f"{count:,} {name}" for name, count in origin["classes"].items())
    further = f" and {len(names) - MOST_NAMED:,} more" if len(names) > MOST_NAMED else ""
    is_binary = len(model.classes) == 2
    facts = {
        "Recipe": model.recipe,
        "Selected before": origin.get("selected_before"),
        "Target": f"{roles.target}; the positive class is {model.classes[-1]}" if is_binary else roles.target,
        "Training data": f"{origin.get('data') or 'a table'}: {origin['rows']:,} rows ({counts})",
        "Validation data": "; ".join(map(_described, champions)),
        f"Features ({len(names):,})": ", ".join(names[:MOST_NAMED]) + further,
        "Cut-off": _cutoff(model),
        "Base rate": origin.get("base_rate"),
        "Time": roles.time,
        "Groups": roles.named_group,
        "Weights": roles.weight,
        "Batches": roles.named_batch,
        "Carried, and not used": ", ".join([*roles.identifiers, *roles.keep]) or None,
        "Made with": ", ".join(f"{name} {version}" for name, version in origin["versions"].items()),
        "Seed": origin["seed"],
        "SHA-256 of the model": model.digest,
    }
    return Section("The model", facts={name: str(value) for name, value in facts.items() if value is not None})


def sections(model: Model) -> list[Section]:
    return [_terms(model), _findings(model)]


def _described(entry: Entry) -> str:
    run = entry.run
    described = f"{entry.dataset}: {run.rows:,} labelled rows"
    if run.period is not None:
        described += f", from {entry.period_names[run.period.min()]} to {entry.period_names[run.period.max()]}"
    return described + (", cross-validated" if run.is_cross_validated else "")


def _cutoff(model: Model) -> str:
    origin = model.origin
    if origin.get("min_recall"):
        rule = f"set to catch {origin['min_recall']:.0%} of the positives"
    else:
        rule = f"by the cost rule {origin['cost']}" if origin.get("cost") else "as it was given"
    if len(model.classes) > 2:
        return f"the class of least expected cost, {rule}"
    (right_negative, false_alarm), (miss, right_positive) = model.decision.costs
    threshold = (false_alarm - right_negative) / (false_alarm - right_negative + miss - right_positive)
    cutoff = f"{model.classes[-1]} is predicted from a probability of {threshold:.4g} up, {rule}"
    if model.anatomy.has_points and 0 < threshold < 1:
        cutoff += f"; that is below {least_points(model, threshold):.0f} points"
    return cutoff


def _terms(model: Model) -> Section:
    terms = records(model.terms())
    text, written_out = formula(model, terms)
    section = Section("What the model computes", text, formula=written_out)
    if "points" in terms[0]:
        for feature, bins in groupby(terms, lambda term: term["feature"]):
            section.tables.append(_table(feature, list(bins), without="feature"))
    else:
        section.tables.append(_table("", terms))
    return section


def _table(title: str, terms: list[dict[str, Any]], without: str = "") -> Summary:
    header = [name for name in terms[0] if name != without and any(term[name] is not None for term in terms)]
    rows = [[_cell(name, term[name]) for name in header] for term in terms[:MOST_TERMS]]
    notes = [f"These are the first {MOST_TERMS} of {len(terms):,} rows; `fsclf inspect --format csv` gives them all."]
    return Summary(title, header, rows, notes if len(terms) > MOST_TERMS else [])


def _cell(column: str, value: Any) -> Any:
    if value is None:
        return ""
    return f"{value:.4g}" if column in ("coefficient", "low", "high") else value


def _findings(model: Model) -> Section:
    title, findings = "Findings about the training table", model.origin.get("findings")
    if findings is None:
        return Section(title, ["This model was trained by a release that kept no findings."])
    if not findings:
        return Section(title, ["The checks that fsclf inspect makes of a table found nothing to report."])
    kinds = listing(list(dict.fromkeys(finding["kind"] for finding in findings)))
    check = Check("Findings about the training table", None, f"{len(findings)} to read ({kinds})")
    return Section(title, items=[finding["message"] for finding in findings], checks=[check])
