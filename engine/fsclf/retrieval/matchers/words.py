"""Word vectors for the captions' vocabulary: word2vec, trained on them or read from a file."""

from collections import Counter
from collections.abc import Sequence

import numpy as np
from gensim.models import KeyedVectors, Word2Vec

from fsclf.errors import DataError
from fsclf.retrieval.matchers.layers import Vocabulary, words_of

DIMENSIONS = 300
MOST_WORDS = 30_000
WORDS_READ = 3_000_000  # a small set of captions is read again until word2vec has seen about this many


def word_vectors(texts: Sequence[str], file: str | None, seed: int) -> tuple[Vocabulary, np.ndarray]:
    """The vocabulary, and standardised vectors with a row of zeros in front for "no known word"."""
    sentences = [words_of(text) for text in texts]
    counts = Counter(word for sentence in sentences for word in sentence)
    if len(counts) < 2:
        raise DataError("the captions hold fewer than two different words, so there is nothing to learn")
    words = tuple(word for word, _ in counts.most_common(MOST_WORDS))
    if file:
        try:
            known = KeyedVectors.load_word2vec_format(file, binary=".bin" in file, unicode_errors="replace")
        except (ValueError, EOFError) as error:
            raise DataError(f"{file} is not in word2vec's text format, or (named .bin) its binary one") from error
    else:
        epochs = int(np.clip(WORDS_READ // counts.total(), 2, 100))
        known = Word2Vec(sentences, vector_size=DIMENSIONS, min_count=1, sg=1, epochs=epochs, workers=1, seed=seed).wv
    if not (present := [word for word in words if word in known]):
        raise DataError(f"{file} has none of the captions' words")
    mean = known[present].mean(axis=0)
    vectors = np.array([np.zeros_like(mean), *(known[word] - mean if word in known else 0 * mean for word in words)])
    return Vocabulary(words), vectors / (vectors.std() or 1)
