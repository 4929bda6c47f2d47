"""The keywords that several functions share. Each is the command's option of that name, with `_` for `-`."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, TypeAlias, TypedDict

from fsclf.errors import UsageError
from fsclf.runtime.files import PathLike

if TYPE_CHECKING:
    import pandas as pd

OneOrMore: TypeAlias = str | Sequence[str]


def as_tuple(values: OneOrMore) -> tuple[str, ...]:
    return (values,) if isinstance(values, str) else tuple(values)


def refuse_negative(**counts: int) -> None:
    """The command line's parser does this for its options. A negative gap, for one, would train on the test rows."""
    for name, count in counts.items():
        if count < 0:
            raise UsageError(f"{name} must be 0 or more, not {count}")


class TextOptions(TypedDict, total=False):
    """How a file is saved."""

    encoding: str
    """The text encoding, if it is not UTF-8."""
    delimiter: str | None
    """The separator (or `tab`, `space`), if it is misjudged."""
    sheet: str | None
    """The sheet of a workbook."""


class ReadingOptions(TextOptions, total=False):
    """How a table is laid out, and how its cells are written."""

    decimal: str | None
    """The decimal mark, `.` or `,`, where the file leaves it open."""
    na: OneOrMore
    """Further codes for a missing value, each as `VALUE` or `COL=VALUE`."""
    no_header: bool
    """Name the columns V1, V2 and so on."""
    transpose: bool
    """Rows are features and columns are samples."""
    labels: "PathLike | pd.DataFrame | pd.Series | None"
    """A table of labels by id, or a CLS file."""
    counts: bool | None
    """Whether the features are sequencing counts, which are normalised. By default their values show it."""
    batch: str | None
    """The column of cohorts, sites or plates within which features are standardised, or `all` or `none`."""


class CarryingOptions(ReadingOptions, total=False):
    """The columns that are not features."""

    target: str | None
    """The label. By default it is the column named class, label or target."""
    keep: OneOrMore
    """Columns to carry to the output."""
    group_by: str | None
    """The column whose rows stay together, such as a patient or a firm, or `none`."""
    time: str | None
    """The period. Only earlier periods train."""
    weight: str | None
    """The column of row weights. A row of weight 2 counts as two rows."""
    follow_up: str | None
    """The column of times to the event or to the last contact. The label is then whether the event was seen."""
    within: float | None
    """With `follow_up`, the horizon: the positive class is an event within this time."""


class RoleOptions(CarryingOptions, total=False):
    """What each column of a labelled table is for."""

    positive: OneOrMore | int | None
    """The class of interest, or the labels that make it up. By default it is one such as 1 or bad, else the rarer."""
    negative: OneOrMore | int | None
    """The labels of the other class. Rows with any further label are left out of training and of metrics."""
    drop: OneOrMore
    """Columns that are neither features nor carried. Like every option that names columns, it takes patterns."""
    use: OneOrMore
    """Features, whatever they look like."""
    only: PathLike | None
    """A list of names, or another table, to whose columns the features are limited."""
    covariate: OneOrMore
    """Features that every selection keeps."""
    special: OneOrMore
    """Codes among numbers that are values of their own, each as `VALUE` or `COL=VALUE`."""
    categorical: OneOrMore
    """Features whose numbers are codes."""


class FittingOptions(RoleOptions, total=False):
    """What every step of a recipe is told."""

    seed: int
    """The same seed gives the same result. The default is 0."""
    scale: str | None
    """`rank` (the default), or `standard` for z-scores."""
    feature_groups: PathLike | None
    """A table of `feature,group`."""


class DecidingOptions(FittingOptions, total=False):
    """What a classifier's probabilities and decisions must respect."""

    cost: str | float
    """`balanced` (the default), `equal`, the cost of a miss against a false alarm, or the file of a matrix."""
    base_rate: float | None
    """The positive class's share of the population."""
    increasing: OneOrMore
    """Features with which the risk never falls."""
    decreasing: OneOrMore
    """Features with which the risk never rises."""
