"""Small pictures of search results, for terminals that can show them."""

import io
import os
from base64 import b64encode
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from fsclf.errors import UsageError, nearest
from fsclf.retrieval.inputs import photos
from fsclf.retrieval.ranking.hits import Hit

if TYPE_CHECKING:
    from PIL.Image import Image

ROWS = 8
PIXELS = 256
KITTY_CHUNK = 4096


def thumbnail(path: str, side: int = PIXELS) -> "Image | None":
    """None if the photo has gone since it was indexed."""
    try:
        return photos.read(path, side, square=False) if os.path.isfile(path) else None
    except photos.Unreadable:
        return None


def in_base64(image: "Image", format: str) -> str:
    image.save(file := io.BytesIO(), format)
    return b64encode(file.getvalue()).decode()


def illustrated(table: str, hits: Sequence[Hit], how: str) -> Iterator[str]:
    """The lines of the results table, each followed by its picture."""
    styles = {"kitty": _kitty, "iterm": _iterm, "blocks": _blocks, "none": None}
    if how != "auto" and how not in styles:
        raise UsageError(f"--thumbnails cannot be {how!r}; {nearest(how, styles)}")
    draw = styles[_detected() if how == "auto" else how]
    header, *lines = table.split("\n")
    yield f"{header}\n"
    for line, hit in zip(lines, hits):
        yield f"{line}\n"
        if draw and (image := thumbnail(hit.photo)):
            yield f"{draw(image)}\n"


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


def _blocks(image: "Image") -> str:
    """Two pixels to a character, which works in any terminal with 24-bit colour."""
    import numpy as np

    pixels = np.asarray(
        image.resize((min(8 * ROWS, max(1, 2 * ROWS * image.width // image.height)), 2 * ROWS))
    ).tolist()
    cell = "\x1b[38;2;{};{};{};48;2;{};{};{}m▀"
    lines = (
        "".join(cell.format(*a, *b) for a, b in zip(upper, lower)) for upper, lower in zip(pixels[::2], pixels[1::2])
    )
    return "\n".join(f"{line}\x1b[0m" for line in lines)
