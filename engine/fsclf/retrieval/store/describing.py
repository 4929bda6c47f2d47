"""What `inspect` tells of an index or a trained matcher."""

from pathlib import Path
from typing import Any

from fsclf.retrieval.encoders.encoding import CAPTION, IMAGE
from fsclf.retrieval.matchers.matcher import Matcher, as_matcher
from fsclf.retrieval.store.database import opened
from fsclf.retrieval.store.location import is_index
from fsclf.runtime.files import PathLike

__all__ = ["describe", "is_index"]


def describe(subject: Matcher | PathLike) -> dict[str, Any]:
    if isinstance(subject, Matcher) or not is_index(subject):
        return as_matcher(subject).describe()
    with opened(Path(subject)) as store, store.transaction():
        space = store.required_space()
        [(first, last)] = store.sql("SELECT min(taken), max(taken) FROM details WHERE taken != ''")
        cameras = store.sql("SELECT camera, count(*) FROM details WHERE camera != '' GROUP BY camera ORDER BY 2 DESC")
        facts = {
            "kind": "index",
            "format": store.format,
            "encoder": space.encoder,
            "weights": space.weights,
            "fast": space.fast,
            "images": store.count(IMAGE),
            "captions": store.count(CAPTION),
            "dimensions": store.dimensions,
            "first_taken": first,
            "last_taken": last,
            "cameras": dict(cameras),
            "exclude": store.exclusions(),
            "versions": dict(store.sql("SELECT library, version FROM versions")),
        }
    return facts | ({"model": space.matcher.describe()} if space.matcher else {})
