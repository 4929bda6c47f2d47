"""What an index holds: photos and captions."""

import os
from typing import NamedTuple, TypeAlias

from fsclf.retrieval.encoders.encoding import IMAGE
from fsclf.retrieval.inputs import photos
from fsclf.retrieval.inputs.paths import from_here

Key: TypeAlias = tuple[str, str, str, int]


class Item(NamedTuple):
    """A photo or a caption. Paths are full here, and relative to the index in its file."""

    kind: str
    name: str  # a path, a caption, or whatever an embedding file called it
    pair: str = ""  # the photo that a caption describes
    copy: int = 0  # tells apart equal captions of one photo
    digest: bytes = b""
    source: str = ""  # the folder or table through which it was found
    stamp: str = ""  # of its file when it was read; empty if its vector was imported
    label: str = ""

    @property
    def key(self) -> Key:
        return self.kind, self.name, self.pair, self.copy

    @property
    def is_file(self) -> bool:
        return self.kind == IMAGE and os.path.isabs(self.name)

    @property
    def photo(self) -> str:
        """The path of the item itself or of the photo that it describes; empty if there is none."""
        return self.name if self.is_file else self.pair

    @property
    def shown(self) -> str:
        return from_here(self.name) if self.is_file else self.name

    def is_current(self) -> bool:
        """Whether its file is still there and, as far as can be told, still the same."""
        try:
            untouched = self.stamp in ("", photos.stamp(os.stat(self.name)))
            return os.path.isfile(self.name) and (untouched or photos.digest(self.name) == self.digest)
        except OSError:
            return False
