"""What `inspect` tells of an index or a trained matcher."""

from pathlib import Path
from typing import Any

from fsclf.retrieval.encoders.encoding import CAPTION, IMAGE
from fsclf.retrieval.matchers.matcher import Matcher, as_matcher
from fsclf.retrieval.store.database import FORMAT, is_index, opened
from fsclf.runtime.files import PathLike

__all__ = ["describe", "is_index"]


def describe(subject: Matcher | PathLike) -> dict[str, Any]:
    if isinstance(subject, Matcher) or not is_index(subject):
        return as_matcher(subject).describe()
    with opened(Path(subject)) as store, store.transaction():
        space = store.required_space()
        counts = {"images": store.count(IMAGE), "captions": store.count(CAPTION), "dimensions": store.dimensions}
    about = {"kind": "index", "format": FORMAT, "encoder": space.encoder, "weights": space.weights, "fast": space.fast}
    return about | counts | ({"model": space.matcher.describe()} if space.matcher else {})
