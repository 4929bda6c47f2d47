"""What a step is: a frozen dataclass of settings, whose `fit` learns from a dataset in a context."""

from dataclasses import dataclass, field
from typing import Any


def setting(
    default: Any, help: str, *, choices: tuple[str, ...] = (), low: float | None = None, high: float | None = None
) -> Any:
    """A field of a step, with its line of help and the values that it may take."""
    return field(default=default, metadata={"help": help, "choices": choices, "low": low, "high": high})


@dataclass(frozen=True)
class Step:
    """The base of all that a recipe can name. Steps for tables extend `Selector`, `Projection` or `Classifier`."""

    takes_weights = False
    sees_labels = True  # if so, the rows that it was fitted on cannot serve to test what follows
    memorises = False  # whether its training rows score much more sharply than new ones, however many they are


@dataclass(frozen=True)
class Context:
    """What the user chose for a whole run."""

    seed: int = 0
    scale: str = "rank"
    feature_groups: dict[str, str] | None = None
    monotone: dict[str, int] = field(default_factory=dict)  # +1 where the positive class may only grow likelier
    cost: str = "balanced"
    base_rate: float | None = None
