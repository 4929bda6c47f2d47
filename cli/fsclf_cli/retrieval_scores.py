"""`evaluate --truth`: one table and one plot for any number of search runs."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from fsclf.retrieval.ranking.evaluation import SearchScores
from fsclf.validation.requirements import check
from fsclf_cli import streams, terminal


def show(
    results: list[dict[str, Any]], format: str, plot: Path | None, output: Path | None, require: Sequence[str]
) -> None:
    if plot:
        from fsclf.reports.search_curves import save_curves

        save_curves(results, plot)
    table = SearchScores(results).table
    if format == "json":
        streams.write_json({"results": results, "tests": []}, output)
    elif format == "csv":
        streams.write_tables((table, output))
    else:
        streams.write_text(terminal.table(list(table.columns), table.as_rows()), output)
    check(results, require)
