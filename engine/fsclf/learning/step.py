"""What a step is: a frozen dataclass of settings, whose `fit` learns from a dataset in a context."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from fsclf.fitted.composite import Chain
    from fsclf.tables.dataset import Dataset


def setting(
    default: Any, help: str, *, choices: tuple[str, ...] = (), low: float | None = None, high: float | None = None
) -> Any:
    """A field of a step, with its line of help and the values that it may take."""
    return field(default=default, metadata={"help": help, "choices": choices, "low": low, "high": high})


@dataclass(frozen=True)
class Context:
    """What the user chose for a whole run."""

    seed: int = 0
    scale: str = "rank"
    feature_groups: dict[str, str] | None = None
    monotone: dict[str, int] = field(default_factory=dict)  # +1 where the positive class may only grow likelier
    cost: str = "balanced"
    base_rate: float | None = None


@dataclass(frozen=True)
class Classifier:
    """The base of steps that classify."""

    cost: str | None = setting(None, "this recipe's own --cost")

    holds_the_gil = False  # if so, its folds run in processes rather than threads
    takes_monotone = False
    takes_weights = False
    skips_blanks = False  # if so, it takes a blank as no evidence, and scoring need not fill one in
    compares_within_rows = False  # if so, units do not matter to it, and scoring does not check them

    def fit(self, data: Dataset, context: Context) -> Chain:
        """Learn from rows that hold every class at least once."""
        raise NotImplementedError
