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
    positive: Annotated[list[str], Option(metavar="LABEL", help="The class of interest. Several are merged into one.")]
    negative: Annotated[list[str], Option(metavar="LABEL", help="The other class. Further labels are left out.")]
    group_by: shared.GroupBy
    time: Annotated[str, Option(metavar="COL", help="The period, for figures by period.")]
    weight: shared.Weight
    batch: Annotated[str, Option(metavar="COL", help="A cohort, site or plate. Rows are ranked within each.")]


class Validating:
    """Validating a score"""

    cutoffs: Annotated[bool, Option("--cutoffs", help="Give the threshold, bad rate and cost at each approval rate.")]
    fairness: Annotated[str, Option(metavar="COL", help="Compare approvals and errors across this column's values.")]
    cost: Annotated[
        str, Option(metavar="RULE", help="What a cut-off costs, as for train. Default: the model's, or balanced.")
    ]
    model: Annotated[Path, file_option(metavar="MODEL", help="The model that scored, for --html and --cutoffs."), READ]


class Seeding:
    """Running"""

    seed: shared.Seed


FOR_TABLES_ONLY = {name for panel in (Comparing, Validating, Seeding) for name in panel.__annotations__}


@command(Comparing, Validating, shared.Text, unlisted=[shared.Reading, Seeding])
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
    Each file is a data set, and each recipe in it a contender. Files that scored the same rows are contenders too.
    """
    sources = [streams.table(path) for path in predictions or ["-"]]
    format, require = shared.chosen_format(format, output), require or []
    if truth:
        from fsclf_cli import retrieval_scores

        if misplaced := sorted(options.keys() & FOR_TABLES_ONLY) + (["html"] if html else []):
            raise UsageError(f"--truth does not go with --{misplaced[0].replace('_', '-')}")
        results = [result for source in sources for result in fsclf.evaluate_search(source, truth, **options)]
        return retrieval_scores.show(results, format, plot, output, require)
    if format == "csv" and options.get("cutoffs") and options.get("fairness"):
        raise UsageError("a CSV file holds one table; ask for --cutoffs and --fairness in turn, or use --format json")

    evaluation = fsclf.evaluate(*sources, **options)
    if plot:
        evaluation.save_plot(plot)
    if html:
        streams.write_text(evaluation.to_html(), html)
    if format == "csv":
        streams.write_tables((evaluation.cutoffs or evaluation.fairness or evaluation.table, output))
    elif format == "json":
        streams.write_json(evaluation.to_dict(), output)
    else:
        from fsclf_cli import scores

        streams.write_text(scores.render(evaluation, draw=streams.is_terminal(output)), output)
    return evaluation.check(*require)
