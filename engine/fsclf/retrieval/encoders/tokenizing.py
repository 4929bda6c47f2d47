"""Turning a text into the token numbers that SigLIP reads.

SigLIP 2's vocabulary has 256,000 pieces and takes over a second to load. A text can only be cut into pieces that
occur in it, so that vocabulary is kept in a database, and each text gets a small tokenizer of just those pieces.
"""

import json
import re
import sqlite3
from collections import defaultdict
from contextlib import closing
from functools import cached_property
from pathlib import Path
from typing import Any

SETTINGS, VOCABULARY = "tokenizer.json", "vocabulary.sqlite"
SPACE = "▁"  # how these vocabularies write one
MARKING_SPACES = {"type": "Replace", "pattern": {"String": " "}, "content": SPACE}
BYTE_PIECE = re.compile(r"<0x[0-9A-F]{2}>|[\0-\x7f]")  # these spell the characters that the vocabulary lacks


def prepare(checkpoint: Path, folder: Path, length: int) -> None:
    """Put the checkpoint's tokenizer in the folder, set to give exactly `length` tokens.

    SigLIP was trained on text padded to its full length, and finds almost nothing without the padding.
    """
    settings = json.loads((checkpoint / "tokenizer.json").read_bytes())
    pad = json.loads((checkpoint / "tokenizer_config.json").read_bytes())["pad_token"]
    model = settings["model"]
    if _pieces_are_substrings(settings):
        _save_vocabulary(model, folder / VOCABULARY)
        always = {pad, model["unk_token"], *(token["content"] for token in settings["added_tokens"])}
        kept = {piece: id for piece, id in model["vocab"].items() if piece in always or BYTE_PIECE.fullmatch(piece)}
        model.update(vocab=kept, merges=[])
    settings["truncation"] = {"direction": "Right", "max_length": length, "strategy": "LongestFirst", "stride": 0}
    settings["padding"] = {
        "direction": "Right",
        "strategy": {"Fixed": length},
        "pad_token": pad,
        "pad_id": _load(json.dumps(settings)).token_to_id(pad),
        "pad_type_id": 0,
        "pad_to_multiple_of": None,
    }
    (folder / SETTINGS).write_text(json.dumps(settings))


def _pieces_are_substrings(settings: dict[str, Any]) -> bool:
    """Whether this is plain byte-pair encoding of the text as it is, but for its spaces."""
    model = settings["model"]
    marks_words = model.get("continuing_subword_prefix") or model.get("end_of_word_suffix")
    only_splits = settings["pre_tokenizer"] is None or settings["pre_tokenizer"]["type"] == "Split"
    return model["type"] == "BPE" and settings["normalizer"] == MARKING_SPACES and only_splits and not marks_words


def _save_vocabulary(model: dict[str, Any], path: Path) -> None:
    """Save each piece with the merges that make it. A merge is its rank, and where it cuts the piece."""
    merges = defaultdict(list)
    for rank, merge in enumerate(model["merges"]):
        left, right = merge.split(" ") if isinstance(merge, str) else merge
        merges[left + right].append((rank, len(left)))
    rows = ((piece, id, json.dumps(merges.get(piece, []))) for piece, id in sorted(model["vocab"].items()))
    with closing(sqlite3.connect(path)) as database, database:
        database.execute("CREATE TABLE pieces (piece TEXT PRIMARY KEY, id INTEGER, merges TEXT) WITHOUT ROWID")
        database.executemany("INSERT INTO pieces VALUES (?, ?, ?)", rows)
        database.execute(f"PRAGMA user_version = {max(map(len, model['vocab']))}")  # the longest piece


class Tokenizer:
    """The tokenizer that `prepare` put in a folder."""

    def __init__(self, folder: Path) -> None:
        self.settings = (folder / SETTINGS).read_text()
        self.vocabulary = folder / VOCABULARY

    def tokens(self, text: str) -> list[int]:
        text = _plain(text)
        return self._tokenizer_for(text).encode(text).ids

    def understands(self, text: str) -> bool:
        """Whether any part of the text is in the vocabulary."""
        text = _plain(text)
        tokenizer = self._tokenizer_for(text)
        meaningless = {*tokenizer.encode("").ids, tokenizer.token_to_id("<unk>"), tokenizer.token_to_id(SPACE)}
        return not meaningless.issuperset(tokenizer.encode(text).ids)

    @cached_property
    def _whole(self) -> Any:
        return _load(self.settings)

    def _tokenizer_for(self, text: str) -> Any:
        if not self.vocabulary.exists():
            return self._whole
        settings, marked, merges = json.loads(self.settings), text.replace(" ", SPACE), []
        for piece, id, ways in self._pieces_in(marked, settings["truncation"]["max_length"]):
            settings["model"]["vocab"][piece] = id
            merges += [(rank, piece[:cut], piece[cut:]) for rank, cut in json.loads(ways)]
        added = settings["added_tokens"]
        settings["added_tokens"] = [token for token in added if token["special"] or token["content"] in marked + text]
        settings["model"]["merges"] = [[left, right] for _, left, right in sorted(merges)]
        return _load(json.dumps(settings))

    def _pieces_in(self, text: str, most_tokens: int) -> list[tuple[str, int, str]]:
        with closing(sqlite3.connect(self.vocabulary)) as database:
            [(longest,)] = database.execute("PRAGMA user_version")
            starts = range(min(len(text), 2 * most_tokens * longest))  # the rest is far past the last token
            substrings = {text[start : start + length] for start in starts for length in range(1, longest + 1)}
            look_up = "SELECT * FROM pieces WHERE piece = ?"
            return [row for substring in substrings for row in database.execute(look_up, (substring,))]


def _plain(text: str) -> str:
    """In lower case, as SigLIP was trained, and without bytes that are not characters."""
    return text.lower().encode(errors="replace").decode()


def _load(settings: str) -> Any:
    import tokenizers

    tokenizer = tokenizers.Tokenizer.from_str(settings)
    return tokenizer.compile() if hasattr(tokenizer, "compile") else tokenizer  # tokenizers 1.0 added that step
