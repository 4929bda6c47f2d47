"""`inspect`: the facts of a model or an index, as plain values."""

from typing import Any

from fsclf.model.model import Model
from fsclf.retrieval.store import describing
from fsclf.runtime.storage import Storable, load


def inspect(subject: Any) -> dict[str, Any]:
    """What a model or an index, or the file of one, is and how it was made."""
    if not isinstance(subject, Storable) and not describing.is_index(subject):
        subject = load(subject)
    return subject.describe() if isinstance(subject, Model) else describing.describe(subject)
