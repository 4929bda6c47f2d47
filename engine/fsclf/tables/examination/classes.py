"""Labels that make no sound classes: a measurement, or a slip of the keyboard."""

from difflib import get_close_matches

import numpy as np

from fsclf.errors import listing
from fsclf.tables.cells.labels import Labels, label_key
from fsclf.tables.cells.numbers import is_plain, missing_spellings
from fsclf.tables.columns.text import Text
from fsclf.tables.findings import Finding, quoted
from fsclf.tables.roles import Roles
from fsclf.tables.table import Table

FEW_CLASSES = 10
LEAST_ROWS = 30  # in a shorter table, a class of one row is no surprise
SLIPS = 0.02  # a class with under this share of the rows of another may be a misspelling of it


def continuous_label(text: Text, roles: Roles) -> list[Finding]:
    """Many different numbers, of which some have fractions or stand in one row only."""
    missing = missing_spellings(roles.na, among_numbers=True)
    rows = {cell.strip(): count for cell, count in zip(text.cells, text.counts) if label_key(cell) not in missing}
    numbers = {float(cell): count for cell, count in rows.items() if is_plain(cell)}
    if roles.merges_labels or len(numbers) <= max(FEW_CLASSES, len(rows) / 2):
        return []
    if all(number.is_integer() for number in numbers) and sum(count == 1 for count in numbers.values()) < 2:
        return []
    message = (
        f"column {roles.target!r}: the label looks continuous, with {len(numbers):,} different numbers from "
        f"{min(numbers):g} to {max(numbers):g}; fsclf predicts classes, so cut it into some or choose another --target"
    )
    return [Finding.stop("continuous_label", [str(roles.target)], message)]


def lone_classes(labels: Labels, roles: Roles, lines: np.ndarray, table: Table) -> list[Finding]:
    """A class of one row cannot be both learned and tested, and is most often a mistyped label."""
    counts = np.bincount(labels.y[labels.y >= 0], minlength=len(labels.classes))
    named = set(map(label_key, roles.positive + roles.negative))
    lone = [at for at in np.flatnonzero(counts == 1) if label_key(labels.classes[at]) not in named]
    if not lone or counts.sum() < LEAST_ROWS or roles.merges_labels:
        return []
    row = int(np.isin(labels.y, lone).argmax())
    others = f", and so have {len(lone) - 1:,} more of the {len(counts):,} classes" if len(lone) > 1 else ""
    message = (
        f"{table.name_rows(lines[row])}, column {roles.target!r}: the class {labels.classes[labels.y[row]][:60]!r} "
        f"has only one row{others}; mend the label, leave it out with --na, or name the classes with --positive and "
        "--negative"
    )
    return [Finding.stop("lone_class", [str(roles.target)], message)]


def mistyped_classes(labels: Labels, roles: Roles, lines: np.ndarray, table: Table) -> list[Finding]:
    """A very small class beside two large ones. Under the default cost it would be predicted for many rows."""
    counts = np.bincount(labels.y[labels.y >= 0], minlength=len(labels.classes))
    largest = np.argsort(-counts, kind="stable")
    if len(counts) < 3 or roles.merges_labels or counts[largest[2]] >= SLIPS * counts[largest[1]]:
        return []
    large = {label_key(labels.classes[at]): labels.classes[at] for at in largest[:2]}
    advice = "mend the label, leave it out with --na, or name the classes with --positive and --negative"
    named, findings = set(map(label_key, roles.positive)), []
    for at in largest[2:]:
        name, key = labels.classes[at], label_key(labels.classes[at])
        if counts[at] == 1 or key in named:
            continue
        subject = f"{table.name_rows(lines[labels.y == at][0])}, column {roles.target!r}: the class {name[:60]!r}"
        alike = [other for other in large if other.startswith(key)] or get_close_matches(key, large)
        if alike and not any(character.isdigit() for character in key):
            message = (
                f"{subject} has only {counts[at]:,} rows, and looks like a slip for {large[alike[0]]!r}; {advice}; "
                "if it is a class of its own, pass it to --positive"
            )
            findings.append(Finding.stop("rare_class", [str(roles.target)], message))
        else:
            message = f"{subject} has only {counts[at]:,} rows; if it is no class of its own, {advice}"
            findings.append(Finding.warning("rare_class", [str(roles.target)], message))
    return findings


def rows_left_out(labels: Labels, text: Text, roles: Roles, lines: np.ndarray, table: Table) -> list[Finding]:
    """The rows whose label is blank, or is neither positive nor negative."""
    findings, target = [], [str(roles.target)]
    if len(blank := lines[(labels.y < 0) & ~labels.is_other]):
        message = f"nothing is learned from rows without a label: {table.name_rows(*blank)}"
        findings.append(Finding.warning("blank_labels", target, message))
    if labels.is_other.any():
        others = sorted({text.cells[at].strip() for at in np.unique(text.codes[labels.is_other])})
        message = (
            f"{labels.is_other.sum():,} rows are left out of training and of metrics, "
            f"as their labels are neither --positive nor --negative: {listing(quoted(others))}"
        )
        findings.append(Finding.warning("other_labels", target, message))
    return findings
