from pathlib import Path
from typing import Annotated, Any

from typer import Option

from fsclf_cli import options as shared
from fsclf_cli import streams
from fsclf_cli.command import command
from fsclf_cli.options import WRITTEN, count_option, file_option


class Splitting:
    """How to split"""

    test_size: Annotated[float, Option(metavar="SHARE", help="The test rows' share. Default: 0.3.")]
    test_from: Annotated[str, Option(metavar="PERIOD", help="With --time, the first test period.")]
    gap: shared.Gap
    balance: Annotated[bool, Option("--balance", help="First draw equally many rows of each class.")]
    match: Annotated[
        list[str], Option(metavar="COLS", help="Balance by pairs that are equal in these, and nearest in the last.")
    ]
    horizon: Annotated[int, count_option("Predict each label from its firm's row of N periods before.")]
    seed: shared.Seed
    allow_selection_bias: shared.AllowSelectionBias


@command(Splitting, shared.Roles, shared.Reading)
def run(
    data: shared.Data = "-",
    *,
    train: Annotated[Path, file_option(help="Where the training rows go. Required."), WRITTEN],
    test: Annotated[Path, file_option(help="Where the test rows go. Required."), WRITTEN],
    plain: shared.Plain = False,
    **options: Any,
) -> None:
    """fsclf split firms.csv --time year --test-from 2018 --train train.csv --test test.csv

    Split a table into training and test rows.
    At random within each class, or by time. No group is on both sides of a random split.
    """
    source = streams.table(data)
    from fsclf import split

    streams.write_tables(*zip(split(source, plain=plain, **options), (train, test)))
