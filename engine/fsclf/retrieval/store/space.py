"""Which encoder made a set of vectors. Vectors from different spaces cannot be compared, and are never mixed."""

import hashlib
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING

from fsclf.errors import DataError, UsageError
from fsclf.retrieval.encoders.encoding import Encoder
from fsclf.retrieval.encoders.pretrained import Pretrained, full_name
from fsclf.steps.matchers import SIGLIP
from fsclf.tables.roles import is_same_encoder

if TYPE_CHECKING:
    from fsclf.retrieval.matchers.matcher import Matcher

FAST_MARK, MODEL_MARK = ":fast", "model:"


@dataclass(frozen=True)
class Space:
    encoder: str  # a hub name or a folder
    weights: str = ""  # their digest; unknown for vectors that another tool made
    fast: bool = False
    model: bytes = field(default=b"", repr=False)  # the file of a matcher trained on top of the encoder

    @classmethod
    def chosen(cls, encoder: str | None, fast: bool, matcher: "Matcher | None") -> "Space":
        """What the user asked for. This fetches and prepares the encoder if that has never been done."""
        if matcher is None:
            space = cls(SIGLIP, fast=fast)
        elif fast and not matcher.fast:
            raise UsageError("this model was not trained for --fast; train it with siglip:fast=true, or drop --fast")
        else:
            space = cls(matcher.encoder, matcher.weights, matcher.fast, matcher.to_bytes())
        name = full_name(encoder) if encoder else space.encoder
        pretrained = Pretrained(name, space.weights)
        if matcher is None:
            pretrained.require_text()
        return replace(space, encoder=name, weights=pretrained.digest)

    @classmethod
    def labelled(cls, label: str, weights: str) -> "Space":
        """The space of an embedding file."""
        if label.startswith(MODEL_MARK):
            raise DataError("these vectors come from a trained model; name its file with --model")
        return cls(label.removesuffix(FAST_MARK), weights, label.endswith(FAST_MARK))

    @cached_property
    def label(self) -> str:
        if self.model:
            return MODEL_MARK + hashlib.sha256(self.model).hexdigest()[:12]
        return self.encoder + FAST_MARK * self.fast

    @property
    def signature(self) -> str:
        """How tables and classifiers record this space."""
        if self.model or not self.weights:
            return self.label
        return f"{self.encoder}@{self.weights}{FAST_MARK * self.fast}"

    @classmethod
    def signed(cls, signature: str) -> "Space":
        """The space that a classifier has recorded."""
        if signature.startswith(MODEL_MARK):
            raise DataError("the model learnt from a trained matcher's vectors; name that index in $FSCLF_INDEX")
        encoder, separator, weights = signature.removesuffix(FAST_MARK).rpartition("@")
        if not separator:  # vectors of another tool
            encoder, weights = weights, ""
        return cls(encoder, weights, signature.endswith(FAST_MARK))

    def is_signed(self, signature: str) -> bool:
        return is_same_encoder(signature, self.signature)

    def holds(self, label: str, weights: str) -> bool:
        """Whether vectors so described belong here. The same weights under another name are the same encoder."""
        if self.model or label.startswith(MODEL_MARK) or not (weights and self.weights):
            return label == self.label
        return weights == self.weights and label.endswith(FAST_MARK) == self.fast

    @cached_property
    def matcher(self) -> "Matcher | None":
        if not self.model:
            return None
        from fsclf.retrieval.matchers.matcher import as_matcher
        from fsclf.runtime import storage

        return as_matcher(storage.from_bytes(self.model, "the model in the index"))

    def open(self, device: str) -> Encoder:
        pretrained = Pretrained(self.encoder, self.weights, fast=self.fast, device=device)
        return self.matcher.on(pretrained) if self.matcher else pretrained
