from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from fsclf_cli import options as shared
from fsclf_cli import streams, terminal
from fsclf_cli.command import command
from fsclf_cli.options import WRITTEN, count_option, file_option


class Folds:
    """Folds"""

    folds: Annotated[int, count_option("Folds or, with --time, how many last periods are tested. Default: 5.", least=2)]
    repeats: Annotated[int, count_option("Times to draw the folds afresh. Default: 1.", least=1)]
    gap: shared.Gap
    permutations: Annotated[int, count_option("Test each recipe against N shufflings of the labels.")]
    metric: Annotated[str, Option(metavar="NAME", help="The metric for --permutations. Default: balanced_accuracy.")]
    allow_selection_bias: shared.AllowSelectionBias


@command(Folds, shared.Deciding, shared.Fitting, shared.Roles, shared.Reading, shared.Cluster)
def run(
    recipes: Annotated[str, Argument(metavar="RECIPE[,RECIPE...]")],
    data: shared.Data = "-",
    output: shared.Output = None,
    stability: Annotated[Path | None, file_option(help="Write how often each feature is chosen."), WRITTEN] = None,
    plain: shared.Plain = False,
    **options: Any,
) -> None:
    """fsclf crossval fcbf+stacking,svm:kernel=linear genes.csv --repeats 3 | fsclf evaluate

    Write out-of-fold predictions of one or more recipes.
    Every step, selection included, is fitted inside each fold, so the scores are those that new data will bear out.
    """
    source = streams.table(data)
    from fsclf import crossval

    result = crossval(recipes, source, plain=plain, **options)
    streams.write_tables((result, output), *([(result.stability, stability)] if stability else []))
    for test in result.permutation_tests:
        terminal.tell("{recipe}: {metric} {statistic:.3f}, p = {p:.3g} over {permutations} permutations".format(**test))
