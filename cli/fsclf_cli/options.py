"""The arguments and options that commands share, each declared once, and the conduct that all commands have."""

import inspect
import os
from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import Any

import click
from click import IntRange, argument, option

from fsclf import UsageError
from fsclf.runtime.parallel import workers
from fsclf_cli import process, terminal

FILE: Any = {"type": click.Path(path_type=Path, readable=False), "metavar": "FILE"}
WRITTEN: Any = FILE | {"type": click.Path(path_type=Path, readable=False)}  # a type of its own marks the outputs
INPUT = click.Path(allow_dash=True, readable=False)


def count(least: int = 0) -> Any:
    return {"type": IntRange(least, 2**31 - 1), "metavar": "N", "cls": _Unadorned}


class _Unadorned(click.Option):
    """Leaves the range of a count out of its help."""

    def get_help_extra(self, context: click.Context) -> Any:
        return {}


def _format_by_suffix(context: click.Context, _: click.Parameter, chosen: str | None) -> str:
    suffix = Path(str(context.params.get("output"))).suffix.lower()
    return chosen or (
        "json" if suffix == ".json" else "csv" if suffix in (".csv", ".tsv", ".gz", ".parquet") else "table"
    )


data = argument("data", type=INPUT, default="-")
model = argument("model", type=INPUT)
output = option("-o", "--output", **WRITTEN, is_eager=True, help="Write here, not to standard output.")
seed = option("--seed", **count(), help="The same seed gives the same result. Default: 0.")
plain = option("--plain", is_flag=True, help="Leave out the _fsclf column that carries the roles.")
format = option(
    "--format",
    type=click.Choice(["table", "csv", "json"]),
    callback=_format_by_suffix,
    help="csv and json are stable. Default: table, or as the suffix of -o says.",
)
gap = option("--gap", **count(), help="With --time, periods left out before those tested.")
positive = option("--positive", metavar="LABEL", help="The class of interest. Default: the rarer.")
group_by = option("--group-by", metavar="COL", help="Rows that stay together (a patient, a firm), or none.")
allow_missing = option("--allow-missing", is_flag=True, help="Impute the columns that the table lacks.")
allow_bias = option("--allow-selection-bias", is_flag=True, help="Accept features that were selected on all rows.")
scheduler = option("--scheduler", metavar="ADDRESS", help="Run folds and trials on this Dask cluster.")
index = option("--index", **FILE, help="The index. Default: $FSCLF_INDEX, or ./fsclf.index.")
images = option("--images", **FILE | {"metavar": "DIR"}, help="Where a captions table's images are.")
split = option("--split", metavar="NAME", help="Take one split of a captions table.")
device = option("--device", metavar="NAME", help="For images: auto (default), cpu, or a PyTorch device such as cuda.")

READING = (
    option("--encoding", metavar="NAME", help="The text encoding, if not UTF-8."),
    option("--delimiter", metavar="CHAR", help="The separator (or tab, space), if it is misjudged."),
    option("--decimal", metavar="MARK", help="The decimal mark, . or , where the file leaves it open."),
    option("--na", metavar="VALUE", multiple=True, help="A further code for a missing value."),
    option("--no-header", is_flag=True, help="Name the columns V1, V2 and so on."),
    option("--sheet", metavar="NAME", help="The sheet of a workbook."),
    option("--transpose", is_flag=True, help="Rows are features and columns are samples."),
    option("--labels", **FILE, help="A table of labels by id, or a CLS file."),
)
CARRYING = (
    option("--target", metavar="COL", help="The label. Default: the column named class, label or target."),
    option("--keep", metavar="COL", multiple=True, help="Carry this to the output; it is not a feature."),
    group_by,
    option("--time", metavar="COL", help="The period. Only earlier ones train."),
)
ROLES = (
    *CARRYING,
    positive,
    option("--categorical", metavar="COL", multiple=True, help="A feature whose numbers are codes."),
)
FITTING = (
    option("--scale", metavar="HOW", help="rank (default), or standard for z-scores."),
    option("--feature-groups", **FILE, help="A table of feature,group."),
    seed,
)
DECIDING = (
    option("--cost", metavar="RULE", help="balanced (default), equal, a miss-to-alarm ratio, or a matrix file."),
    option("--base-rate", type=float, metavar="RATE", help="The positive class's share of the population."),
    option("--increasing", metavar="COL", multiple=True, help="For XGBoost: risk never falls as this rises."),
    option("--decreasing", metavar="COL", multiple=True, help="For XGBoost: risk never rises as this rises."),
)
_CONDUCT = (
    option("-j", "--jobs", **count(1), help="Cores to use. Default: all."),
    option("-v", "--verbose", is_flag=True, help="Show summaries even without a terminal."),
    option("-q", "--quiet", is_flag=True, help="Show errors only."),
)


def command(*parameters: Any) -> Callable[[Callable[..., None]], click.Command]:
    """Make a command of a function whose docstring is an example, a summary and any more help.

    The function gets the parameters that it names, and as `**options` any others that the user gave, so that their
    defaults are the library's own.
    """

    def decorate(run: Callable[..., None]) -> click.Command:
        named = inspect.signature(run).parameters

        @wraps(run)
        def conducted(jobs: int | None, verbose: bool, quiet: bool, scheduler: str | None = None, **given: Any) -> None:
            terminal.listen(verbose, quiet)
            _refuse_overwriting(given)
            if jobs:
                process.cap_threads(jobs)
            with workers(jobs, scheduler):
                run(**{name: value for name, value in given.items() if name in named or _was_given(value)})

        for declare in reversed((*parameters, *_CONDUCT)):
            declare(conducted)
        example, more = (inspect.getdoc(run) or "").split("\n\n", 1)
        return click.command(help=f"\b\n{example}\n\n{more}", short_help=more.partition("\n")[0])(conducted)

    return decorate


def _refuse_overwriting(given: dict[str, Any]) -> None:
    """No output may take the place of an input, or of another output."""
    files: dict[bool, list[Path]] = {True: [], False: []}
    for parameter in click.get_current_context().command.params:
        if isinstance(parameter.type, click.Path) and (value := given[parameter.name or ""]):
            written = parameter.type is WRITTEN["type"]
            for name in map(str, value if isinstance(value, tuple) else [value]):
                stream = "/dev/stdout" if written else "/dev/stdin"
                files[written].append(Path(os.path.realpath(stream if name == "-" else name)))
    for path in files[True]:
        if [*files[True], *files[False]].count(path) > 1 and (path.is_file() or not path.exists()):
            raise UsageError(f"{path.name} would be overwritten, though this command also uses it; choose another name")


def _was_given(value: object) -> bool:
    return value is not None and value is not False and value != ()
