"""Pictures drawn with block characters, for any terminal with 24-bit colour.

A character shows two colours, so each covers a patch of 4 x 8 pixels with the block shape that fits the patch best.
"""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

import numpy as np

if TYPE_CHECKING:
    from PIL.Image import Image

ROWS, COLUMNS = 14, 38  # characters at most; two pictures fit in 80 columns
PATCH_HEIGHT, PATCH_WIDTH = 8, 4
GAP = "  "

_y, _x = np.mgrid[:PATCH_HEIGHT, :PATCH_WIDTH]
_top, _left = _y < PATCH_HEIGHT // 2, _x < PATCH_WIDTH // 2
SHAPES = {
    **{block: _y >= PATCH_HEIGHT - eighths for eighths, block in enumerate("▁▂▃▄▅▆▇", 1)},
    **{block: _x < quarters for quarters, block in enumerate("▎▌▊", 1)},
    "▘": _top & _left,
    "▝": _top & ~_left,
    "▖": ~_top & _left,
    "▗": ~_top & ~_left,
    "▚": _top == _left,
}


def gallery(pictures: Sequence[tuple[str, "Image"]], width: int) -> Iterator[str]:
    """The lines of labelled pictures, as many side by side as fit in this width."""
    abreast = max(1, (width + len(GAP)) // (COLUMNS + len(GAP)))
    for start in range(0, len(pictures), abreast):
        tiles = [[label.ljust(COLUMNS), *draw(image)] for label, image in pictures[start : start + abreast]]
        yield ""
        for row in range(max(map(len, tiles))):
            yield GAP.join(tile[row] if row < len(tile) else " " * COLUMNS for tile in tiles).rstrip()


def draw(image: "Image") -> list[str]:
    """The lines of one picture, each padded to `COLUMNS` characters."""
    scale = min(COLUMNS * PATCH_WIDTH / image.width, ROWS * PATCH_HEIGHT / image.height)
    columns, rows = max(1, round(image.width * scale / PATCH_WIDTH)), max(1, round(image.height * scale / PATCH_HEIGHT))
    pixels = np.asarray(image.resize((columns * PATCH_WIDTH, rows * PATCH_HEIGHT)), float)
    patches = pixels.reshape(rows, PATCH_HEIGHT, columns, PATCH_WIDTH, 3).swapaxes(1, 2).reshape(rows, columns, -1, 3)

    inked = np.array([shape.ravel() for shape in SHAPES.values()], float)
    areas = np.stack([inked, 1 - inked], axis=1)  # shapes x ink and paper x pixels
    colours = np.einsum("sap,rcpk->rcsak", areas / areas.sum(axis=2, keepdims=True), patches)
    explained = np.einsum("rcsak,sa->rcs", colours**2, areas.sum(axis=2))  # the more, the less squared error is left

    blocks, lines = list(SHAPES), []
    for row, shapes in enumerate(explained.argmax(axis=2)):
        cells = (
            "\x1b[38;2;{};{};{};48;2;{};{};{}m".format(*colours[row, column, shape].ravel().astype(int)) + blocks[shape]
            for column, shape in enumerate(shapes)
        )
        lines.append("".join(cells) + "\x1b[0m" + " " * (COLUMNS - columns))
    return lines
