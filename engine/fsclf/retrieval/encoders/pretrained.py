"""A frozen pretrained network, run by ONNX Runtime on the CPU and by PyTorch on a GPU."""

import hashlib
import json
import os
import threading
from collections.abc import Callable, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np

from fsclf.errors import DataError, UsageError, require_extra
from fsclf.retrieval.encoders import gpu
from fsclf.retrieval.encoders.session import TextTower, Tower
from fsclf.retrieval.encoders.tokenizing import Tokenizer
from fsclf.retrieval.inputs.pictures import Picture

PREPARATION = 2  # raise it when `checkpoints` writes something else, so that caches are filled again
FAST_SIDE = 0.79  # 176 of 224 pixels; much below that, SigLIP collapses
GPU_BATCH = 64
ONE_QUERY = "one query"  # as a device: the CPU, set up for a quick start. Waking a GPU takes longer than a query.

Network: TypeAlias = Callable[[np.ndarray], np.ndarray]


def cache_folder() -> Path:
    usual = Path(os.environ.get("XDG_CACHE_HOME") or "~/.cache", "fsclf")
    return Path(os.environ.get("FSCLF_CACHE") or usual).expanduser()


def full_name(encoder: str) -> str:
    """A name for the encoder that means the same from any working folder."""
    return os.path.realpath(encoder) if os.path.isdir(encoder) else encoder


class Pretrained:
    """SigLIP or a ResNet, by hub name or folder. Nothing is fetched or loaded until it is needed.

    `digest`, if given, is that of the weights which it must have.
    """

    def __init__(self, name: str, digest: str = "", *, fast: bool = False, device: str = "auto") -> None:
        self.name, self.expected, self.fast, self.wanted_device = name, digest, fast, device
        self._towers: dict[str, Network] = {}
        self._loading = threading.Lock()

    @cached_property
    def folder(self) -> Path:
        """Where its prepared files are. They are made on first use."""
        require_extra("search", "onnxruntime", "tokenizers")
        local_weights = Path(self.name).glob("*.safetensors")
        state = [(file.name, file.stat().st_size, file.stat().st_mtime_ns) for file in local_weights]
        key = hashlib.sha256(ascii((PREPARATION, self.name, state)).encode()).hexdigest()[:16]
        folder = cache_folder() / "encoders" / key
        if not folder.exists():
            require_extra("search", "onnx", "huggingface_hub", "safetensors", "filelock")
            from fsclf.retrieval.encoders.checkpoints import prepare

            prepare(self.name, folder)
        return folder

    @cached_property
    def manifest(self) -> dict[str, Any]:
        manifest = json.loads((self.folder / "manifest.json").read_bytes())
        if self.expected not in ("", manifest["digest"]):
            raise DataError(f"the weights of {self.name} have changed since they were used here; index or train afresh")
        return manifest

    @property
    def digest(self) -> str:
        return self.manifest["digest"]

    @cached_property
    def device(self) -> str:
        return "cpu" if self.wanted_device == ONE_QUERY else gpu.choose_device(self.wanted_device)

    @property
    def batch(self) -> int:
        """How many inputs are best given at once."""
        return 1 if self.device == "cpu" else GPU_BATCH

    @property
    def reads_text(self) -> bool:
        return (self.folder / "tokenizer.json").exists()

    def require_text(self) -> None:
        if not self.reads_text:
            raise UsageError(f"{self.name} reads only images; this needs a SigLIP encoder")

    @cached_property
    def tokenizer(self) -> Tokenizer:
        self.require_text()
        return Tokenizer(self.folder)

    @property
    def side(self) -> int:
        """The width and height at which it reads a photo."""
        side, patch = self.manifest["side"], self.manifest["patch"]
        return round(side * FAST_SIDE / patch) * patch if self.fast else side

    @property
    def logit_scale(self) -> float:
        """What it multiplied cosines by in training, to make them log odds."""
        return self.manifest["logit_scale"]

    def pixels(self, picture: Picture) -> np.ndarray:
        """A photo as the network takes it: channels, rows, columns."""
        levels = np.asarray(picture.squeezed(self.side, self.manifest["filter"]))
        mean, spread = (np.float32(self.manifest[key]) for key in ("mean", "spread"))
        return ((levels / np.float32(255) - mean) / spread).transpose(2, 0, 1)

    def images(self, pixels: Sequence[np.ndarray]) -> np.ndarray:
        """A vector for each image from SigLIP; a feature map from a ResNet."""
        return self._tower("image")(np.stack(pixels))

    def texts(self, texts: Sequence[str]) -> np.ndarray:
        return self._tower("text")(np.array([self.tokenizer.tokens(text) for text in texts], np.int64))

    def understands(self, text: str) -> bool:
        return self.tokenizer.understands(text)

    def _tower(self, kind: str) -> Network:
        with self._loading:
            if kind not in self._towers:
                self._towers[kind] = self._load_tower(kind)
            return self._towers[kind]

    def _load_tower(self, kind: str) -> Network:
        checkpoint = self.manifest["checkpoint"]  # reading the manifest also checks the weights
        if self.device != "cpu":
            return gpu.tower(checkpoint, kind, self.device, resized=self.fast)
        tower = TextTower if kind == "text" else Tower
        return tower(self.folder / f"{kind}.onnx", brief=self.wanted_device == ONE_QUERY)
