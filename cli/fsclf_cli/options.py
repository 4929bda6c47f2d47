"""The arguments and options that commands share, each declared once.

A group is a function that has only a signature. `command(reading, roles)` adds the groups' options to a command,
which receives those that were given as `**options`, under the names that the library takes.
"""

import inspect
from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import Annotated, Any, Literal

from typer import Argument, Option

from fsclf.parallel import workers
from fsclf_cli import process, terminal

Data = Annotated[str, Argument(metavar="[DATA]", help="A table; - is standard input.")]
ModelFile = Annotated[str, Argument(metavar="MODEL", help="A model file; - is standard input.")]
Output = Annotated[Path | None, Option("-o", "--output", metavar="FILE", help="Write here, not to standard output.")]
Seed = Annotated[int, Option(min=0, max=2**31 - 1, metavar="N", help="The same seed gives the same result.")]
Plain = Annotated[bool, Option("--plain", help="Leave out the _fsclf column that carries the roles.")]
Format = Annotated[Literal["table", "csv", "json"], Option(help="csv and json are stable.")]
Gap = Annotated[int, Option(min=0, metavar="N", help="With --time, periods left out before those tested.")]
Positive = Annotated[str | None, Option(metavar="LABEL", help="The class of interest. Default: the rarer.")]
GroupBy = Annotated[str | None, Option(metavar="COL", help="Rows that stay together (a patient, a firm), or none.")]
AllowMissing = Annotated[bool, Option("--allow-missing", help="Impute the columns that the table lacks.")]
AllowBias = Annotated[
    bool, Option("--allow-selection-bias", help="Accept a table whose features were selected on all of its rows.")
]


def reading(
    encoding: Annotated[str | None, Option(metavar="NAME", help="Text encoding, if not UTF-8.")] = None,
    delimiter: Annotated[str | None, Option(metavar="CHAR", help="Separator (or tab, space), if misjudged.")] = None,
    decimal: Annotated[str | None, Option(metavar="MARK", help="Decimal mark, . or , where ambiguous.")] = None,
    na: Annotated[list[str] | None, Option(metavar="VALUE", help="A further code for a missing value.")] = None,
    no_header: Annotated[bool, Option("--no-header", help="Name the columns V1, V2 and so on.")] = False,
    sheet: Annotated[str | None, Option(metavar="NAME", help="The sheet of a workbook.")] = None,
    transpose: Annotated[bool, Option("--transpose", help="Rows are features and columns are samples.")] = False,
    labels: Annotated[Path | None, Option(metavar="FILE", help="A table of labels by id, or a CLS file.")] = None,
) -> None: ...


def carrying(
    target: Annotated[str | None, Option(metavar="COL", help="The label. Default: class, label or target.")] = None,
    keep: Annotated[list[str] | None, Option(metavar="COL", help="Carry to the output; not a feature.")] = None,
    group_by: GroupBy = None,
    time: Annotated[str | None, Option(metavar="COL", help="The period. Only earlier ones train.")] = None,
) -> None: ...


def roles(
    positive: Positive = None,
    categorical: Annotated[list[str] | None, Option(metavar="COL", help="A feature whose numbers are codes.")] = None,
) -> None: ...


def fitting(
    scale: Annotated[str | None, Option(metavar="HOW", help="rank (default), or standard for z-scores.")] = None,
    feature_groups: Annotated[Path | None, Option(metavar="FILE", help="A table of feature,group.")] = None,
    seed: Seed = 0,
) -> None: ...


def deciding(
    cost: Annotated[
        str | None, Option(metavar="RULE", help="balanced (default), equal, a miss-to-alarm ratio, or a matrix file.")
    ] = None,
    base_rate: Annotated[
        float | None, Option(metavar="RATE", help="The positive class's share of the population.")
    ] = None,
    increasing: Annotated[list[str] | None, Option(metavar="COL", help="XGBoost: risk never falls with it.")] = None,
    decreasing: Annotated[list[str] | None, Option(metavar="COL", help="XGBoost: risk never rises with it.")] = None,
) -> None: ...


def cluster(
    scheduler: Annotated[str | None, Option(metavar="ADDRESS", help="Run on this Dask cluster.")] = None,
) -> None: ...


def _conduct(
    jobs: Annotated[int | None, Option("-j", "--jobs", min=1, metavar="N", help="Cores to use. Default: all.")] = None,
    verbose: Annotated[bool, Option("-v", "--verbose", help="Show summaries even without a terminal.")] = False,
    quiet: Annotated[bool, Option("-q", "--quiet", help="Show errors only.")] = False,
) -> None: ...


def command(*groups: Callable[..., None]) -> Callable[[Callable[..., None]], Callable[..., None]]:
    """Give a command the options of `groups`, and the conduct that all commands have."""
    shared = {name: p for group in (*groups, _conduct) for name, p in inspect.signature(group).parameters.items()}

    def decorate(run: Callable[..., None]) -> Callable[..., None]:
        @wraps(run)
        def conducted(jobs: int | None, verbose: bool, quiet: bool, **arguments: Any) -> None:
            terminal.listen(verbose, quiet)
            if jobs:
                process.cap_threads(jobs)
            with workers(jobs, arguments.pop("scheduler", None)):
                run(**{k: v for k, v in arguments.items() if k not in shared or v != shared[k].default})

        own = [p for p in inspect.signature(run).parameters.values() if p.kind != p.VAR_KEYWORD]
        parameters = [*own, *shared.values()]
        conducted.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
        conducted.__annotations__ = {p.name: p.annotation for p in parameters}
        return conducted

    return decorate
