import json
from pathlib import Path

import numpy as np
from tokenizers import Tokenizer, models, normalizers, trainers

from fsclf.retrieval.encoders import tokenizing


def test_an_excerpt_of_the_vocabulary_gives_the_tokens_of_the_whole():
    random = np.random.default_rng(0)
    texts = ["".join(random.choice(list("aaabbc é"), random.integers(1, 60))) for _ in range(300)]
    whole = Tokenizer(models.BPE(unk_token="<unk>"))
    whole.normalizer = normalizers.Replace(" ", "▁")
    whole.train_from_iterator(texts[:200], trainers.BpeTrainer(vocab_size=300, special_tokens=["<unk>", "<pad>"]))
    whole.save("tokenizer.json")
    Path("tokenizer_config.json").write_text(json.dumps({"pad_token": "<pad>"}))
    (prepared := Path("prepared")).mkdir()
    tokenizing.prepare(Path(), prepared, 16)
    assert (prepared / tokenizing.VOCABULARY).exists()

    ours = tokenizing.Tokenizer(prepared)
    for text in [*texts[200:], "", "a 猫 <pad>b", "ab " * 5_000]:
        assert ours.tokens(text) == [*whole.encode(text).ids, *[1] * 16][:16]
    assert ours.understands("AB") and not ours.understands("猫")
