"""What a step is: a frozen dataclass of settings, whose `fit` learns from a dataset in a context."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Protocol

if TYPE_CHECKING:
    import numpy as np

    from fsclf.costs import Cost
    from fsclf.dataset import Dataset


def setting(
    default: Any, help: str, *, choices: tuple[str, ...] = (), low: float | None = None, high: float | None = None
) -> Any:
    """A field of a step, with its line of help and the values that it may take."""
    return field(default=default, metadata={"help": help, "choices": choices, "low": low, "high": high})


@dataclass(frozen=True)
class Context:
    """What the user chose for a whole run."""

    seed: int = 0
    scale: str = "robust"
    feature_groups: dict[str, str] | None = None
    cost: Cost = "balanced"
    base_rate: float | None = None


class Transform(Protocol):
    def transform(self, X: np.ndarray) -> np.ndarray: ...


class Scorer(Protocol):
    def predict_proba(self, X: np.ndarray) -> np.ndarray: ...


@dataclass(frozen=True)
class Classifier:
    """The base of steps that classify."""

    cost: str | None = setting(None, "this recipe's own --cost")

    def fit(self, data: Dataset, context: Context) -> Scorer:
        """Learn from rows that hold every class at least once."""
        raise NotImplementedError
