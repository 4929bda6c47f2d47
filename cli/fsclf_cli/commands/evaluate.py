import json
import sys
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from fsclf import UsageError
from fsclf_cli import streams
from fsclf_cli.options import Format, GroupBy, Output, Positive, Seed, command, reading


def judging(
    metric: Annotated[str, Option(metavar="NAME", help="What contenders are ranked by.")] = "balanced_accuracy",
    by: Annotated[str | None, Option(metavar="COL", help="Treat each value of this column as a data set.")] = None,
    positive: Positive = None,
    group_by: GroupBy = None,
    seed: Seed = 0,
) -> None: ...


@command(judging, reading)
def run(
    predictions: Annotated[
        list[str] | None, Argument(metavar="[PREDICTIONS]...", help="A file per data set. Default: standard input.")
    ] = None,
    format: Format = "table",
    output: Output = None,
    require: Annotated[
        list[str] | None, Option(metavar="METRIC=LIMIT", help="Exit with status 3 unless every result meets this.")
    ] = None,
    plot: Annotated[Path | None, Option(metavar="FILE", help="Draw the curves, as PNG or SVG.")] = None,
    html: Annotated[Path | None, Option(metavar="FILE", help="Write a validation report as one page.")] = None,
    truth: Annotated[Path | None, Option(metavar="FILE", help="Judge search results against these captions.")] = None,
    **options: Any,
) -> None:
    """fsclf predict model.joblib test.csv | fsclf evaluate --require roc_auc=0.8 --html report.html

    Judge predictions or search results, and compare contenders.
    Each file is a data set, and each recipe in it a contender.
    """
    sources = [streams.table(path) for path in predictions or ["-"]]
    if truth:
        from fsclf_cli import retrieval_scores

        if html or options:
            raise UsageError("with --truth, evaluate takes --format, --plot, --require and -o only")
        return retrieval_scores.show(predictions or ["-"], truth, format, plot, output, require or [])
    from fsclf import evaluate
    from fsclf.validation import curves, requirements
    from fsclf_cli import scores

    evaluation = evaluate(*sources, **options)
    if plot:
        from fsclf.validation.plots import save_curves

        save_curves(curves.scores_to_draw(evaluation.entries), plot)
    if html:
        from fsclf.validation.report import render

        streams.write_text(render(evaluation), html)
    if format == "csv":
        streams.write_tables((evaluation.table, output))
    elif format == "json":
        streams.write_text(json.dumps({"results": evaluation.results, "tests": evaluation.tests}, indent=2), output)
    else:
        streams.write_text(scores.render(evaluation, draw=output is None and sys.stdout.isatty()), output)
    return requirements.check(evaluation.results, require or [])
