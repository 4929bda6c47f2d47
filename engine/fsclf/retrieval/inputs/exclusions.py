"""The patterns of `index --exclude`."""

import fnmatch
import os
import re
from collections.abc import Iterable
from functools import cache

from fsclf.errors import UsageError
from fsclf.retrieval.inputs.paths import relative


class Exclusions:
    """Shell-style patterns for paths as they are seen from `home`, the folder of the index.

    A pattern matches any run of whole names in a path, in either letter case. So `private` excludes every folder of
    that name, `2019/private` fewer, and `*.png` every such file.
    """

    def __init__(self, patterns: Iterable[str], home: str) -> None:
        self.patterns, self.home = list(dict.fromkeys(patterns)), home
        spellings = [
            spelling
            for pattern in self.patterns
            for spelling in (pattern, pattern.replace("[", "[[]"))  # a folder may be called `[old]`
        ]
        expression = "|".join(fnmatch.translate(f"*/{spelling.strip('/')}/*") for spelling in spellings)
        self._expression = re.compile(expression, re.IGNORECASE)
        self._from_home = cache(lambda folder: relative(folder, home))
        self.matched: set[str] = set()  # the paths that have been excluded so far

    def matches(self, path: str) -> bool:
        if not self.patterns:
            return False
        folder, name = os.path.split(path)
        seen = os.path.normpath(os.path.join(self._from_home(folder), name))
        if self._expression.match(f"/{seen}/".replace(os.sep, "/")):
            self.matched.add(path)
        return path in self.matched


def from_home(pattern: str, home: str) -> str:
    """A pattern as it is kept. One that is a path from the working folder becomes the same path from `home`."""
    if not pattern.strip("/. "):
        raise UsageError(f"{pattern!r} would exclude everything; give a name, or a pattern such as '*.png'")
    pattern = pattern.rstrip("/")
    first_name = pattern.partition("/")[0]
    if "/" in pattern and (os.path.isabs(pattern) or os.path.isdir(first_name)):
        return relative(os.path.realpath(pattern), home)
    return pattern
