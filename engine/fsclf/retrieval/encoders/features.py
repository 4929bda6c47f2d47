"""Frozen features for training, kept in the user's cache so that each photo and caption is encoded only once."""

import io
import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import closing

import numpy as np

from fsclf.errors import DataError
from fsclf.retrieval.encoders.encoding import IMAGE, encode_photos, encode_texts, insist
from fsclf.retrieval.encoders.pretrained import PREPARATION, Pretrained, cache_folder


def frozen_features(encoder: Pretrained, kind: str, inputs: Sequence[str]) -> Iterator[np.ndarray]:
    """The features of each path or text, in half precision whether they are fresh or cached."""
    path = cache_folder() / f"features-{PREPARATION}-{encoder.digest}{'-fast' * encoder.fast}.sqlite"
    encode = encode_photos if kind == IMAGE else encode_texts
    try:
        with closing(sqlite3.connect(path, timeout=60, isolation_level=None)) as cache:
            cache.execute("CREATE TABLE IF NOT EXISTS features (digest BLOB PRIMARY KEY, array BLOB)")
            known = {digest for (digest,) in cache.execute("SELECT digest FROM features")}
            for result in insist(encode(encoder, inputs, known), inputs):
                if result.vector is not None:
                    np.save(file := io.BytesIO(), result.vector.astype(np.float16))
                    cache.execute("INSERT OR IGNORE INTO features VALUES (?, ?)", (result.digest, file.getvalue()))
                    known.add(result.digest)
                [(stored,)] = cache.execute("SELECT array FROM features WHERE digest = ?", (result.digest,))
                yield np.load(io.BytesIO(stored)).astype(np.float32)
    except sqlite3.Error as error:
        raise DataError(f"{path}: {error}; it is only a cache, and may be deleted") from error
