"""Small pictures of search results, for terminals that can show them."""

import io
import os
import shutil
from base64 import b64encode
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from fsclf.errors import UsageError, nearest
from fsclf.retrieval.inputs import pictures
from fsclf.retrieval.ranking.hits import Hit

if TYPE_CHECKING:
    from PIL.Image import Image

STYLES = ("auto", "kitty", "iterm", "blocks", "none")
ROWS = 8
PIXELS = 256
KITTY_CHUNK = 4096


def picture_of(path: str, side: int) -> pictures.Picture | None:
    """None if the photo has gone since it was indexed."""
    try:
        return pictures.decode(path, side) if os.path.isfile(path) else None
    except pictures.Unreadable:
        return None


def in_base64(image: "Image", format: str) -> str:
    image.save(file := io.BytesIO(), format)
    return b64encode(file.getvalue()).decode()


def illustrated(table: str, hits: Sequence[Hit], how: str) -> Iterator[str]:
    """The lines of the results table, with a picture after each or, in blocks, all pictures below it."""
    if how not in STYLES:
        raise UsageError(f"--thumbnails cannot be {how!r}; {nearest(how, STYLES)}")
    how = _detected() if how == "auto" else how
    header, *lines = table.split("\n")
    yield f"{header}\n"
    below = []
    for line, hit in zip(lines, hits):
        yield f"{line}\n"
        if how == "none" or not (picture := picture_of(hit.photo, PIXELS)):
            continue
        if how == "blocks":
            below.append((str(hit.rank), picture.fitted(PIXELS)))
        else:
            yield (_kitty if how == "kitty" else _iterm)(picture.fitted(PIXELS)) + "\n"
    if below:
        from fsclf_cli.block_pictures import gallery

        yield from (f"{line}\n" for line in gallery(below, shutil.get_terminal_size().columns))


def _detected() -> str:
    term, program = os.environ.get("TERM", ""), os.environ.get("TERM_PROGRAM") or os.environ.get("LC_TERMINAL")
    if term.startswith(("screen", "tmux")) or "TMUX" in os.environ:  # they swallow pictures
        return "none"
    if term in ("xterm-kitty", "xterm-ghostty"):
        return "kitty"
    return "iterm" if program in ("iTerm.app", "iTerm2", "WezTerm", "mintty") else "none"


def _kitty(image: "Image") -> str:
    data = in_base64(image, "PNG")
    *chunks, last = (data[at : at + KITTY_CHUNK] for at in range(0, len(data), KITTY_CHUNK))
    messages = [*(f"m=1;{chunk}" for chunk in chunks), f"m=0;{last}"]
    return f"\x1b_Ga=T,f=100,q=2,r={ROWS}," + "\x1b\\\x1b_G".join(messages) + "\x1b\\"


def _iterm(image: "Image") -> str:
    return f"\x1b]1337;File=inline=1;height={ROWS}:{in_base64(image, 'JPEG')}\a"
