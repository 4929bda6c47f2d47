from pathlib import Path
from typing import Any

from click import option

from fsclf_cli import options as shared
from fsclf_cli import streams
from fsclf_cli.options import WRITTEN, command, count


@command(
    shared.data,
    option("--train", **WRITTEN, required=True, help="Where the training rows go."),
    option("--test", **WRITTEN, required=True, help="Where the test rows go."),
    option("--test-size", type=float, metavar="SHARE", help="The test rows' share. Default: 0.3."),
    option("--test-from", metavar="PERIOD", help="With --time, the first test period."),
    shared.gap,
    option("--balance", is_flag=True, help="First draw as many rows of each class."),
    option("--match", metavar="COLS", help="Balance by pairs that are equal in these, and nearest in the last."),
    option("--horizon", **count(), help="Give each label the figures of N periods before."),
    shared.seed,
    shared.plain,
    shared.allow_bias,
    *shared.ROLES,
    *shared.READING,
)
def run(data: str, train: Path, test: Path, **options: Any) -> None:
    """fsclf split firms.csv --time year --test-from 2018 --train train.csv --test test.csv

    Split a table into training and test rows.
    At random within each class, or by time. No group is on both sides of a random split.
    """
    source = streams.table(data)
    from fsclf import split

    streams.write_tables(*zip(split(source, **options), (train, test)))
