"""Recognising copies of a photo that were resized, compressed again or slightly cropped.

No cosine of an encoder's vectors can do this: a thumbnail may be further from its original than one forest is from
another. So it is done in two steps, from the miniatures that an index keeps:

1. Perceptual hashes, the signs of the lowest frequencies, find likely pairs without comparing all with all.
2. The two miniatures of a pair are laid over each other, at the crop that fits best, and must then agree in detail.
"""

from collections.abc import Hashable, Mapping, Sequence
from functools import cache
from itertools import product
from typing import TypeVar

import numpy as np

from fsclf.errors import require_extra
from fsclf.retrieval.inputs.pictures import MINIATURE, Details

Content = TypeVar("Content", bound=Hashable)  # whatever tells files apart, such as a digest

# A crop along one axis is the share cut from its start and from its end.
CROPS = list(product((0.0, 0.025, 0.05), repeat=2))
WHOLE, MIDDLE, NARROW, START, END = (0.0, 0.0), (0.025, 0.025), (0.05, 0.05), (0.0, 0.05), (0.05, 0.0)
HASHED_CROPS = [*product((WHOLE, START, END), repeat=2), (MIDDLE, MIDDLE), (NARROW, NARROW)]  # the whole comes first
GREY = np.array([0.299, 0.587, 0.114], np.float32)

HASH_FREQUENCIES = 8  # each way, which gives 64 bits
HASH_PARTS, PART_BITS, BITS_TRIED = 3, 21, 1  # a pair is found if one part of its hashes differs by a bit at most
FAINT = 0.1  # in levels of 255; noise would decide the sign of a frequency that the picture lacks
MOST_BITS_APART = 12
NEIGHBOURS = 16  # kept for each photo; a larger group still joins up through its members

COMPARISONS = (5, 14)  # frequencies each way; a quick look turns most pairs away
MOST_MISMATCH = 0.3
NOISE = 1.0  # in levels of 255; it keeps compression from mattering in a picture that is nearly blank
PHOTOS_AT_ONCE, PAIRS_AT_ONCE = 256, 64


def group_contents(contents: Sequence[Content], known: Mapping[Content, Details]) -> list[int]:
    """A number for each photo, which copies share. Without `known` details, only equal contents count as copies."""
    miniatures = np.frombuffer(b"".join(details.miniature for details in known.values()), np.uint8)
    groups = dict(zip(known, group_copies(miniatures.reshape(-1, MINIATURE, MINIATURE, 3)).tolist()))
    return [groups.setdefault(content, len(groups)) for content in contents]


def group_copies(miniatures: np.ndarray) -> np.ndarray:
    """A number for each miniature, which copies share. Miniatures are bytes: photos x rows x columns x RGB."""
    groups = list(range(len(miniatures)))

    def group_of(photo: int) -> int:
        while groups[photo] != photo:
            groups[photo] = groups[groups[photo]]
            photo = groups[photo]
        return photo

    likely = likely_pairs(miniatures)
    for start in range(0, len(likely), PAIRS_AT_ONCE):
        batch = likely[start : start + PAIRS_AT_ONCE]
        pairs = np.array([pair for pair in batch if group_of(pair[0]) != group_of(pair[1])], int).reshape(-1, 2)
        for frequencies in COMPARISONS:
            pairs = pairs[mismatch(miniatures[pairs[:, 0]], miniatures[pairs[:, 1]], frequencies) <= MOST_MISMATCH]
        for original, copy in pairs.tolist():
            groups[group_of(copy)] = group_of(original)
    return np.array([group_of(photo) for photo in range(len(miniatures))], int)


def likely_pairs(miniatures: np.ndarray) -> list[tuple[int, int]]:
    """The pairs of an original and a copy in which the copy's hash is near that of some crop of the original."""
    require_extra("search", "faiss")
    import faiss

    table = faiss.IndexBinaryMultiHash(HASH_FREQUENCIES**2, HASH_PARTS, PART_BITS)
    table.nflip = BITS_TRIED
    hashes = {
        start: _hashes(miniatures[start : start + PHOTOS_AT_ONCE])
        for start in range(0, len(miniatures), PHOTOS_AT_ONCE)
    }
    for batch in hashes.values():
        table.add(batch.reshape(-1, batch.shape[-1]))
    pairs: set[tuple[int, int]] = set()
    for start, batch in hashes.items():
        distances, places = table.search(np.ascontiguousarray(batch[:, 0]), NEIGHBOURS * len(HASHED_CROPS))
        copies, ranks = np.nonzero((places >= 0) & (distances <= MOST_BITS_APART))
        originals = places[copies, ranks] // len(HASHED_CROPS)
        pairs.update(zip(originals.tolist(), (start + copies).tolist()))
    return sorted((original, copy) for original, copy in pairs if original != copy)


def mismatch(originals: np.ndarray, copies: np.ndarray, size: int) -> np.ndarray:
    """For each pair, what differs between the copy and the best crop of the original, as a share of the copy's detail.

    The lowest `size` frequencies each way are compared, weighted by their height. Without the weights, any two pictures
    of a bright sky over dark ground would agree.
    """
    count = len(CROPS)
    whole, crops = _cosines(WHOLE, size), np.concatenate([_cosines(crop, size) for crop in CROPS])
    weights = np.maximum(np.hypot(*np.mgrid[:size, :size]), 1).astype(np.float32)
    originals, copies = (np.moveaxis(photos, -1, 1).astype(np.float32) for photos in (originals, copies))
    target = whole @ copies @ whole.T * weights
    cropped = (crops @ originals @ crops.T).reshape(len(originals), 3, count, size, count, size)
    errors = cropped * weights[:, None] - target[:, :, None, :, None]
    least_error = np.einsum("pcyixj,pcyixj->pyx", errors, errors).min(axis=(1, 2))
    target[..., 0, 0] = 0  # the mean colour must agree, but is not detail
    return np.sqrt(least_error / (np.square(target).sum(axis=(1, 2, 3)) + 3 * (size * NOISE) ** 2))


def _hashes(miniatures: np.ndarray) -> np.ndarray:
    """Eight bytes for each photo and each of the hashed crops."""
    grey, hashes = miniatures @ GREY, []
    for rows, columns in HASHED_CROPS:
        spectrum = _cosines(rows, HASH_FREQUENCIES) @ grey @ _cosines(columns, HASH_FREQUENCIES).T
        spectrum = spectrum.reshape(len(grey), -1)[:, ::-1]  # the mean says nothing, so it goes where no part reads it
        hashes.append(np.packbits(spectrum > FAINT, axis=1, bitorder="little"))
    return np.stack(hashes, axis=1)


@cache
def _cosines(crop: tuple[float, float], frequencies: int) -> np.ndarray:
    """The matrix that takes a line of a miniature to the lowest frequencies of a crop of it."""
    pixels = (np.arange(MINIATURE) + 0.5) / MINIATURE
    within_crop = crop[0] + pixels * (1 - sum(crop))

    def waves(positions: np.ndarray) -> np.ndarray:
        return np.cos(np.pi * np.arange(MINIATURE)[:, None] * positions)

    resampling = waves(within_crop).T @ np.linalg.inv(waves(pixels).T)
    return (waves(pixels)[:frequencies] @ resampling / MINIATURE).astype(np.float32)
