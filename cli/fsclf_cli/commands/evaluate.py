import sys
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

import fsclf
from fsclf import UsageError
from fsclf_cli import options as shared
from fsclf_cli import streams
from fsclf_cli.command import command
from fsclf_cli.options import READ, WRITTEN, file_option


class Comparing:
    """Judging predictions"""

    metric: Annotated[
        str, Option(metavar="NAME", help="What contenders are ranked and tested by. Default: balanced_accuracy.")
    ]
    by: Annotated[str, Option(metavar="COL", help="Treat each value of this column as a data set.")]
    positive: shared.Positive
    group_by: shared.GroupBy
    seed: shared.Seed


@command(Comparing, shared.Text, unlisted=[shared.Reading])
def run(
    predictions: Annotated[list[str] | None, Argument(metavar="[PREDICTIONS]..."), READ] = None,
    format: shared.Format = None,
    output: shared.Output = None,
    require: Annotated[
        list[str] | None, Option(metavar="METRIC=LIMIT", help="Exit with status 3 unless every result meets it.")
    ] = None,
    plot: Annotated[Path | None, file_option(help="Draw the curves, as PNG or SVG."), WRITTEN] = None,
    html: Annotated[Path | None, file_option(help="Write a validation report as one page."), WRITTEN] = None,
    truth: Annotated[Path | None, file_option(help="Judge search results against these captions."), READ] = None,
    **options: Any,
) -> None:
    """fsclf predict model.joblib test.csv | fsclf evaluate --require roc_auc=0.8 --html report.html

    Judge predictions or search results, and compare contenders.
    Each file is a data set, and each recipe in it a contender.
    """
    sources = [streams.table(path) for path in predictions or ["-"]]
    format, require = shared.chosen_format(format, output), require or []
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
