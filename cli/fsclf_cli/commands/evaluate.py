import sys
from pathlib import Path
from typing import Any

from click import argument, option

import fsclf
from fsclf import UsageError
from fsclf_cli import options as shared
from fsclf_cli import streams
from fsclf_cli.options import FILE, INPUT, WRITTEN, command


@command(
    argument("predictions", type=INPUT, nargs=-1),
    shared.format,
    shared.output,
    option("--metric", metavar="NAME", help="What contenders are ranked and tested by. Default: balanced_accuracy."),
    option("--by", metavar="COL", help="Treat each value of this column as a data set."),
    option("--require", metavar="METRIC=LIMIT", multiple=True, help="Exit with status 3 unless every result meets it."),
    option("--plot", **WRITTEN, help="Draw the curves, as PNG or SVG."),
    option("--html", **WRITTEN, help="Write a validation report as one page."),
    option("--truth", **FILE, help="Judge search results against these captions."),
    shared.positive,
    shared.group_by,
    shared.seed,
    *shared.READING,
)
def run(
    predictions: tuple[str, ...],
    format: str,
    output: Path | None,
    require: tuple[str, ...],
    plot: Path | None,
    html: Path | None,
    truth: Path | None,
    **options: Any,
) -> None:
    """fsclf predict model.joblib test.csv | fsclf evaluate --require roc_auc=0.8 --html report.html

    Judge predictions or search results, and compare contenders.
    Each file is a data set, and each recipe in it a contender.
    """
    sources = [streams.table(path) for path in predictions or ["-"]]
    if truth:
        from fsclf_cli import retrieval_scores

        if html or options.keys() & {"metric", "by", "positive", "group_by", "seed"}:
            raise UsageError("--truth does not go with --html, --metric, --by, --positive, --group-by or --seed")
        results = [result for source in sources for result in fsclf.evaluate_search(source, truth, **options)]
        return retrieval_scores.show(results, format, plot, output, require)
    from fsclf.validation import curves
    from fsclf_cli import scores

    evaluation = fsclf.evaluate(*sources, **options)
    if plot:
        from fsclf.reports.plots import save_curves

        save_curves(curves.scores_to_draw(evaluation.entries), plot)
    if html:
        from fsclf.reports.page import render

        streams.write_text(render(evaluation), html)
    if format == "csv":
        streams.write_tables((evaluation.table, output))
    elif format == "json":
        streams.write_json({"results": evaluation.results, "tests": evaluation.tests}, output)
    else:
        streams.write_text(scores.render(evaluation, draw=output is None and sys.stdout.isatty()), output)
    return evaluation.check(*require)
