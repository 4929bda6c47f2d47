"""What `inspect` shows of a table at a terminal: its columns, its classes by period, and the findings."""

import shutil
import textwrap
from collections import Counter
from collections.abc import Iterator
from typing import TYPE_CHECKING

from fsclf.errors import listing
from fsclf_cli import terminal
from fsclf_cli.terminal import BOLD, RED, YELLOW, inert, styled

if TYPE_CHECKING:
    from fsclf.reports.table_facts import ColumnFacts, PeriodFacts, TableFacts
    from fsclf.tables.writing import Sheet

MOST_COLUMNS, STRONGEST = 100, 20  # of a wider table, only so many features are shown
MOST_PERIODS = 24
LONGEST_NAME = 36
BAR_WIDTH = 10
TEXT_WIDTH = 100
MARK_WIDTH = len("warning  ")
MARK_STYLES = {"stop": RED, "warning": YELLOW, "note": BOLD}


def table_text(facts: "TableFacts") -> str:
    sections = [_heading(facts), _columns(facts), _periods(facts), _findings(facts)]
    return "\n\n".join(filter(None, ("\n".join(lines) for lines in sections)))


def columns_sheet(facts: "TableFacts") -> "Sheet":
    """A row for each column, for a spreadsheet."""
    from fsclf.tables.writing import Sheet

    rows = [{**column, "special_codes": " ".join(column["special_codes"])} for column in facts["columns"]]
    return Sheet.of_records(rows)


def _heading(facts: "TableFacts") -> Iterator[str]:
    features = sum(column["role"] in ("feature", "covariate") for column in facts["columns"])
    sizes = f"{facts['rows']:,} rows, {len(facts['columns']):,} columns, {features:,} feature{'s' * (features != 1)}"
    yield f"{styled(inert(facts['name']), BOLD)}: {sizes}"
    if classes := facts["classes"]:
        labelled = sum(classes.values())
        shares = [f"{rows:,} {name!r} ({rows / labelled:.1%})" for name, rows in classes.items()]
        positive = f"; the positive class is {facts['positive']!r}" if facts["positive"] else ""
        yield inert(f"label {facts['target']!r}: {listing(shares, 8)}{positive}")
    elif facts["target"] is None:
        yield "There is no label yet. Name it with --target to see what each column tells about it."


def _columns(facts: "TableFacts") -> Iterator[str]:
    """Every column in the table's order or, of a wide table, those with a role of their own and the strongest."""
    columns = facts["columns"]
    if len(columns) > MOST_COLUMNS:
        features = [column for column in columns if column["role"] == "feature"]
        strongest = sorted(features, key=lambda column: -(column["roc_auc"] or 0))[:STRONGEST]
        others = [column for column in columns if column["role"] not in ("feature", "dropped")]
        columns = [*others[:MOST_COLUMNS], *strongest]
    header = ["column", "role", "type", "missing", "distinct", *(["AUC", "IV", ""] if facts["classes"] else [])]
    yield terminal.table(header, [_row(column, facts["rows"])[: len(header)] for column in columns], right=header[3:7])
    if hidden := len(facts["columns"]) - len(columns):
        weaker = ", weaker or dropped" if facts["classes"] else ""
        yield f"... and {hidden:,} more{weaker}; --format json lists them all."
    if facts["classes"]:
        yield "AUC and IV (information value) are those of the column alone."
    if any(column["trend"] for column in columns):
        yield inert(f"As a column rises, {facts['positive']!r} grows more (↑) or less (↓) likely.")


def _row(column: "ColumnFacts", rows: int) -> list[str]:
    name, auc, information_value = column["name"] or "(unnamed)", column["roc_auc"], column["information_value"]
    codes = f" and {listing(column['special_codes'], 3)}" if column["special_codes"] else ""
    arrow = {"up": "↑", "down": "↓", None: " "}[column["trend"]]
    return [
        name if len(name) <= LONGEST_NAME else f"{name[: LONGEST_NAME - 1]}…",
        column["role"],
        f"{column['type'] or ''}{codes}",
        f"{max(column['missing'] / rows, 0.001):.1%}" if column["missing"] else "",
        "" if column["distinct"] is None else f"{column['distinct']:,}",
        "" if auc is None else f"{auc:.3f}",
        "" if information_value is None else f"{information_value:.3f}",
        "" if auc is None else f"{arrow} {_bar(2 * auc - 1)}",
    ]


def _periods(facts: "TableFacts") -> Iterator[str]:
    periods = _joined(facts["periods"])
    if not periods:
        return
    shown = [facts["positive"]] if facts["positive"] else list(facts["classes"])[:8]
    sizes = [sum(period["classes"].values()) for period in periods]
    rates = [[period["classes"][name] / size for name in shown] for period, size in zip(periods, sizes)]
    highest = max(own[0] for own in rates) or 1
    rows = [
        [period["period"], f"{size:,}", *(f"{rate:.1%}" for rate in own), _bar(own[0] / highest) * (len(own) == 1)]
        for period, size, own in zip(periods, sizes, rates)
    ]
    titles = [f"rate of {name!r}" for name in shown]
    yield terminal.table(["period", "rows", *titles, ""], rows, right=["rows", *titles])


def _joined(periods: "list[PeriodFacts]") -> "list[PeriodFacts]":
    """Many periods as a few runs of them. The last stays on its own, as it is the one most often off."""
    if len(periods) <= MOST_PERIODS:
        return periods
    earlier, step = periods[:-1], -(-(len(periods) - 1) // (MOST_PERIODS - 1))
    runs: list[PeriodFacts] = []
    for start in range(0, len(earlier), step):
        run, sizes = earlier[start : start + step], Counter[str]()
        for period in run:
            sizes.update(period["classes"])
        runs.append({"period": " to ".join(dict.fromkeys([run[0]["period"], run[-1]["period"]])), "classes": sizes})
    return [*runs, periods[-1]]


def _findings(facts: "TableFacts") -> Iterator[str]:
    if not facts["findings"]:
        yield "No findings."
        return
    yield styled("findings", BOLD)
    width = min(shutil.get_terminal_size().columns, TEXT_WIDTH) - MARK_WIDTH
    for finding in facts["findings"]:
        mark = styled(finding["level"].ljust(MARK_WIDTH), MARK_STYLES[finding["level"]])
        lines = textwrap.wrap(inert(finding["message"]), max(width, 20), break_on_hyphens=False)
        yield mark + ("\n" + " " * MARK_WIDTH).join(lines)
    if any(finding["stops"] for finding in facts["findings"]):
        yield "\ntrain, select, split and crossval will stop until that is settled."


def _bar(share: float) -> str:
    whole, eighths = divmod(round(share * BAR_WIDTH * 8), 8)
    return "█" * whole + " ▏▎▍▌▋▊▉"[eighths].strip()
