from pathlib import Path
from typing import Annotated, Any

from typer import Option

from fsclf import UsageError
from fsclf_cli import streams
from fsclf_cli.options import AllowBias, Data, Gap, Plain, Seed, carrying, command, reading, roles


@command(carrying, roles, reading)
def run(
    train: Annotated[Path, Option(metavar="FILE", help="Where the training rows go.")],
    test: Annotated[Path, Option(metavar="FILE", help="Where the test rows go.")],
    data: Data = "-",
    test_size: Annotated[float | None, Option(metavar="SHARE", help="The test rows' share. Default: 0.3.")] = None,
    test_from: Annotated[str | None, Option(metavar="PERIOD", help="With --time, the first test period.")] = None,
    gap: Gap = 0,
    balance: Annotated[bool, Option("--balance", help="First draw as many rows of each class.")] = False,
    match: Annotated[
        str, Option(metavar="COLS", show_default=False, help="Balance by pairs equal in these, nearest in the last.")
    ] = "",
    horizon: Annotated[int, Option(min=0, metavar="N", help="Give each label the figures of N periods before.")] = 0,
    seed: Seed = 0,
    plain: Plain = False,
    allow_selection_bias: AllowBias = False,
    **options: Any,
) -> None:
    """fsclf split firms.csv --time year --test-from 2018 --train train.csv --test test.csv

    Split a table into training and test rows.
    At random within each class, or by time. No group is on both sides of a random split.
    """
    if train.resolve() == test.resolve():
        raise UsageError("--train and --test name the same file")
    source = streams.table(data)
    from fsclf import split

    sides = split(
        source,
        test_size=test_size,
        test_from=test_from,
        gap=gap,
        balance=balance,
        match=match,
        horizon=horizon,
        seed=seed,
        plain=plain,
        allow_selection_bias=allow_selection_bias,
        **options,
    )
    streams.write_tables(*zip(sides, (train, test)))
