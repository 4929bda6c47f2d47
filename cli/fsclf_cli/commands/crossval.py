from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from fsclf_cli import process, streams, terminal
from fsclf_cli.options import AllowBias, Data, Gap, Output, Plain, cluster, carrying, command, deciding, fitting, reading, roles


def folding(
    folds: Annotated[int, Option(min=2, metavar="N", help="Folds, or under --time the last periods tested.")] = 5,
    repeats: Annotated[int, Option(min=1, metavar="N", help="Times to draw the folds afresh.")] = 1,
    gap: Gap = 0,
    permutations: Annotated[int, Option(min=0, metavar="N", help="Test against N shufflings of the labels.")] = 0,
    metric: Annotated[str, Option(metavar="NAME", help="What the permutation test compares.")] = "balanced_accuracy",
    plain: Plain = False,
    allow_selection_bias: AllowBias = False,
) -> None: ...


@command(folding, deciding, fitting, carrying, roles, reading, cluster)
def run(
    recipes: Annotated[str, Argument(metavar="RECIPE[,RECIPE...]", help="The contenders, joined by commas.")],
    data: Data = "-",
    output: Output = None,
    stability: Annotated[Path | None, Option(metavar="FILE", help="Write how often each feature is chosen.")] = None,
    **options: Any,
) -> None:
    """fsclf crossval fcbf+stacking,svm:kernel=linear genes.csv --repeats 3 | fsclf evaluate

    Write out-of-fold predictions of one or more recipes.
    Every step, selection included, is fitted inside each fold, so the scores are those that new data will bear out.
    """
    source = streams.table(data)
    if "xgboost" in recipes:
        process.start_xgboost()
    from fsclf import crossval

    result = crossval(recipes, source, **options)
    streams.write_tables((result, output), *([(result.stability, stability)] if stability else []))
    for test in result.permutation_tests:
        terminal.tell("{recipe}: {metric} {statistic:.3f}, p = {p:.3g} over {permutations} permutations".format(**test))
