from pathlib import Path
from typing import Any

from click import argument, option

from fsclf_cli import options as shared
from fsclf_cli import streams, terminal
from fsclf_cli.options import WRITTEN, command, count


@command(
    argument("recipes", metavar="RECIPE[,RECIPE...]"),
    shared.data,
    shared.output,
    option("--folds", **count(2), help="Folds or, with --time, how many last periods are tested. Default: 5."),
    option("--repeats", **count(1), help="Times to draw the folds afresh. Default: 1."),
    shared.gap,
    option("--stability", **WRITTEN, help="Write how often each feature is chosen."),
    option("--permutations", **count(), help="Test each recipe against N shufflings of the labels."),
    option("--metric", metavar="NAME", help="What that test compares. Default: balanced_accuracy."),
    shared.plain,
    shared.allow_bias,
    *shared.DECIDING,
    *shared.FITTING,
    *shared.ROLES,
    *shared.READING,
    shared.scheduler,
)
def run(recipes: str, data: str, output: Path | None, stability: Path | None, **options: Any) -> None:
    """fsclf crossval fcbf+stacking,svm:kernel=linear genes.csv --repeats 3 | fsclf evaluate

    Write out-of-fold predictions of one or more recipes.
    Every step, selection included, is fitted inside each fold, so the scores are those that new data will bear out.
    """
    source = streams.table(data)
    from fsclf import crossval

    result = crossval(recipes, source, **options)
    streams.write_tables((result, output), *([(result.stability, stability)] if stability else []))
    for test in result.permutation_tests:
        terminal.tell("{recipe}: {metric} {statistic:.3f}, p = {p:.3g} over {permutations} permutations".format(**test))
