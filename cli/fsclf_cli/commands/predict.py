from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Option

from fsclf import UsageError
from fsclf_cli import options as shared
from fsclf_cli import streams, terminal
from fsclf_cli.command import command
from fsclf_cli.options import READ, WRITTEN, count_option, file_option

if TYPE_CHECKING:
    from fsclf.commands.predict import Predictions

MOST_SHOWN = 200  # rows, at a terminal


@command(shared.Carrying, shared.Reading)
def run(
    model: shared.ModelFile,
    data: shared.Data = "-",
    output: shared.Output = None,
    explain: Annotated[int, count_option("Add up to N reasons for each row's decision.")] = 0,
    cost: Annotated[
        str | None, Option(metavar="RULE", help="Decide by this: balanced, equal, a ratio, or a matrix file."), READ
    ] = None,
    threshold: Annotated[
        float | None, Option(metavar="P", help="Predict the positive class from this probability up.")
    ] = None,
    rejects: Annotated[
        Path | None, file_option(help="List the rows that cannot be read here, and score the rest."), WRITTEN
    ] = None,
    allow_missing: shared.AllowMissing = False,
    allow_shift: Annotated[
        bool, Option("--allow-shift", help="Score a table that looks to be in other units.")
    ] = False,
    **options: Any,
) -> None:
    """fsclf predict model.joblib new.csv --explain 3 -o scores.csv

    Score a table with a model.
    A row per input row: the carried columns, actual if there is a label, predicted, and a probability per class.
    """
    if str(rejects) == "-":
        raise UsageError("--rejects takes the name of a file")
    loaded, source = streams.model_and_table(model, data)
    from fsclf.commands.predict import predict

    predictions = predict(
        loaded,
        source,
        explain=explain,
        cost=cost,
        threshold=threshold,
        rejects=rejects,
        allow_missing=allow_missing,
        allow_shift=allow_shift,
        **options,
    )
    if streams.is_terminal(output):
        streams.write_text(_as_table(predictions))
    else:
        streams.write_tables((predictions, output))


def _as_table(predictions: "Predictions") -> str:
    """The first rows in aligned columns. All the rows are scored, so that they are counted and checked."""
    from fsclf.tables.roles import MARK
    from fsclf.tables.writing import Sheet

    shown: list[tuple[Any, ...]] = []
    count = 0
    for batch in predictions.batches():
        room = MOST_SHOWN - len(shown)
        columns = {name: values[:room] for name, values in batch.items() if not name.startswith(MARK)}
        shown += Sheet(columns).as_rows()
        count += len(batch["predicted"])
    rest = f"\nand {count - len(shown):,} more rows; -o FILE or a pipe gets them all" if count > len(shown) else ""
    return terminal.table(list(columns), shown) + rest
