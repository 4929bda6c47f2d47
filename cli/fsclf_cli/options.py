"""The arguments and options that commands share, each declared once.

A class here is a panel of the help, titled by its docstring. Its options are keywords of the library's function.
"""

from pathlib import Path
from typing import Annotated, Any, Literal

from typer import Argument, Option

FormatName = Literal["table", "csv", "json"]

READ, WRITTEN = "a file that the command reads", "a file that the command writes"  # marks for `Annotated`


def file_option(*names: str, help: str, metavar: str = "FILE") -> Any:
    """The library says what is wrong with a path, with the status of bad data, so typer does not look."""
    return Option(*names, metavar=metavar, readable=False, help=help)


def count_option(help: str, *names: str, least: int = 0) -> Any:
    return Option(*names, metavar="N", min=least, max=2**31 - 1, help=help)


Data = Annotated[str, Argument(metavar="[DATA]"), READ]
ModelFile = Annotated[str, Argument(metavar="MODEL"), READ]
Output = Annotated[Path | None, file_option("-o", "--output", help="Write here, not to standard output."), WRITTEN]
Format = Annotated[
    FormatName | None,
    Option(metavar="table|csv|json", help="Use csv or json in scripts. Default: table, or by the suffix of -o."),
]
Seed = Annotated[int, count_option("The same seed gives the same result. Default: 0.")]
Plain = Annotated[bool, Option("--plain", help="Leave out the _fsclf column that carries the roles.")]
Gap = Annotated[int, count_option("With --time, skip N periods between training and test rows.")]
GroupBy = Annotated[
    str, Option(metavar="COL", help="The patient or firm, whose rows stay together in splits; or none.")
]
Weight = Annotated[str, Option(metavar="COL", help="Row weights: a row of weight 2 counts as two rows.")]
Labels = Annotated[Path, file_option(help="A table of labels by id, or a CLS file."), READ]
AllowMissing = Annotated[bool, Option("--allow-missing", help="Score absent or empty columns as blanks.")]
AllowSelectionBias = Annotated[
    bool, Option("--allow-selection-bias", help="Accept a table from select, though its scores will be too good.")
]
Index = Annotated[Path | None, file_option(help="The index. Default: $FSCLF_INDEX, or ./fsclf.index."), READ]
Images = Annotated[Path, file_option(metavar="DIR", help="Where a captions table's images are."), READ]
Split = Annotated[str, Option(metavar="NAME", help="Take one split of a captions table.")]
Device = Annotated[str, Option(metavar="NAME", help="auto (default), cpu, or a PyTorch device such as cuda.")]


class Text:
    """How the table is saved"""

    encoding: Annotated[str, Option(metavar="NAME", help="The text encoding, if not UTF-8.")]
    delimiter: Annotated[str, Option(metavar="CHAR", help="The separator (or tab, space), if it is misjudged.")]
    sheet: Annotated[str, Option(metavar="NAME", help="The sheet of a workbook.")]


class Reading(Text):
    """How the table is saved"""

    decimal: Annotated[str, Option(metavar="MARK", help="The decimal mark, . or , where the file leaves it open.")]
    na: Annotated[list[str], Option(metavar="[COL=]VALUE", help="A further code for a missing value.")]
    no_header: Annotated[bool, Option("--no-header", help="Name the columns V1, V2 and so on.")]
    transpose: Annotated[bool, Option("--transpose", help="Rows are features and columns are samples.")]
    labels: Labels
    counts: Annotated[
        bool,
        Option("--counts/--no-counts", help="Normalise as sequencing counts; --no-counts forbids it. Default: guess."),
    ]
    batch: Annotated[
        str, Option(metavar="COL", help="Standardise within each cohort or site. COL may be all (one batch) or none.")
    ]


class Carrying:
    """Columns"""

    target: Annotated[str, Option(metavar="COL", help="The label. Default: the column named class, label or target.")]
    keep: Annotated[list[str], Option(metavar="COL", help="Copy this column to the output; it is not a feature.")]
    group_by: GroupBy
    time: Annotated[
        str, Option(metavar="COL", help="The date or period. Models train on the past and are tested on the future.")
    ]
    weight: Weight
    follow_up: Annotated[str, Option(metavar="COL", help="The time to the event (the label) or to the last contact.")]
    within: Annotated[float, Option(metavar="N", help="With --follow-up, predict an event within this time.")]


class Roles(Carrying):
    """Columns and labels"""

    positive: Annotated[
        list[str], Option(metavar="LABEL", help="The class of interest; repeat to merge. Default: 1, bad or the rarer.")
    ]
    negative: Annotated[list[str], Option(metavar="LABEL", help="The other class. Any further labels are left out.")]
    drop: Annotated[
        list[str], Option(metavar="COL", help="Leave this column out. COL may be a pattern, like 'last_*'.")
    ]
    use: Annotated[list[str], Option(metavar="COL", help="A feature, whatever it looks like.")]
    only: Annotated[Path, file_option(help="Use only the features that this list or table has."), READ]
    covariate: Annotated[list[str], Option(metavar="COL", help="A feature that every selection keeps.")]
    special: Annotated[
        list[str], Option(metavar="[COL=]VALUE", help="A code among numbers, such as -9, that is a value of its own.")
    ]
    categorical: Annotated[list[str], Option(metavar="COL", help="A feature whose numbers are codes.")]


class Fitting:
    """Fitting"""

    scale: Annotated[
        str, Option(metavar="HOW", help="How numbers are scaled: rank (default), or standard for z-scores.")
    ]
    feature_groups: Annotated[Path, file_option(help="Families of related features: a table of feature,group."), READ]
    seed: Seed


class Deciding:
    """Probabilities and decisions"""

    cost: Annotated[
        str, Option(metavar="RULE", help="balanced (default), equal, a miss's cost in false alarms, or a matrix file.")
    ]
    base_rate: Annotated[float, Option(metavar="RATE", help="The positive class's share of the population.")]
    increasing: Annotated[
        list[str], Option(metavar="COL", help="The positive class never gets less likely as this rises.")
    ]
    decreasing: Annotated[
        list[str], Option(metavar="COL", help="The positive class never gets more likely as this rises.")
    ]


class Cluster:
    """Running"""

    scheduler: Annotated[str, Option(metavar="ADDRESS", help="Run folds and trials on this Dask cluster.")]


class Running:
    """Running"""

    jobs: Annotated[int, count_option("Cores to use. Default: all.", "-j", "--jobs", least=1)]
    verbose: Annotated[bool, Option("-v", "--verbose", help="Show summaries even without a terminal.")]
    quiet: Annotated[bool, Option("-q", "--quiet", help="Show errors only.")]


def chosen_format(format: FormatName | None, output: Path | None) -> FormatName:
    """The format that the user named, or else the one that the suffix of the output implies."""
    if format:
        return format
    suffix = output.suffix.lower() if output else ""
    if suffix == ".json":
        return "json"
    return "csv" if suffix in (".csv", ".tsv", ".gz", ".parquet") else "table"
