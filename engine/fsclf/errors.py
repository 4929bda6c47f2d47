"""The failures that a user can cause, and the phrases that their messages share."""

from collections.abc import Iterable, Sequence
from importlib.util import find_spec


class FsclfError(ValueError):
    """An expected failure. Its message names the cause and what to do."""

    status = 1


class DataError(FsclfError):
    """The input cannot serve."""


class UsageError(FsclfError):
    """The request is wrong, whatever the input."""

    status = 2


class CheckFailed(FsclfError):
    """The run worked, and its result is outside a limit that the user set."""

    status = 3


def require_extra(extra: str, *modules: str) -> None:
    """Say how to install an optional part of fsclf if any of its modules is absent. Imports nothing."""
    if absent := [module for module in modules if find_spec(module) is None]:
        raise UsageError(f"this needs {listing(absent)}: in the fsclf folder, run pip install '.[{extra}]'")


def listing(items: Sequence[object], most: int = 5) -> str:
    """The first few items, and how many more there are."""
    shown = ", ".join(str(item)[:60] for item in items[:most])
    return f"{shown} and {len(items) - most:,} more" if len(items) > most else shown


def nearest(word: str, known: Iterable[str]) -> str:
    """A suggestion to end a message with: the nearest spelling, or else the choices."""
    from difflib import get_close_matches

    spellings = {name.casefold(): name for name in known}
    endings = [key for key in spellings if key.endswith(f"_{word.casefold()}")]
    if close := endings or get_close_matches(word.casefold(), spellings, n=1):
        return f"did you mean {spellings[close[0]]!r}?"
    return f"choose from {listing(list(spellings.values()), 12)}" if spellings else "there are none"
