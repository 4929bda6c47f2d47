"""A frozen pretrained network, run by ONNX Runtime on the CPU and by PyTorch on a GPU."""

import hashlib
import json
import os
import shutil
import threading
from collections.abc import Callable, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np

from fsclf.errors import DataError, UsageError, require_extra
from fsclf.retrieval.encoders.session import Runtime
from fsclf.retrieval.inputs import photos

PREPARATION = 1  # raise it when `checkpoints` writes something else, so that caches are filled again
FAST_SIDE = 0.79  # 176 of 224 pixels; much below that, SigLIP collapses
GPU_BATCH = 64
ONE_QUERY = "one query"  # as a device: the CPU, set up for a quick start. Waking a GPU takes longer than a query.

Tower: TypeAlias = Callable[[np.ndarray], np.ndarray]


def cache_folder() -> Path:
    return Path(
        os.environ.get("FSCLF_CACHE") or Path(os.environ.get("XDG_CACHE_HOME") or "~/.cache", "fsclf")
    ).expanduser()


def full_name(encoder: str) -> str:
    """A name for the encoder that means the same from any working folder."""
    return os.path.realpath(encoder) if os.path.isdir(encoder) else encoder


def choose_device(device: str) -> str:
    """`cpu`, or the PyTorch device to use. PyTorch is slow to import, so it is asked only if there may be a GPU."""
    if device in ("cpu", ONE_QUERY) or (device == "auto" and not shutil.which("nvidia-smi")):
        return "cpu"
    require_extra("search", "torch")
    import torch

    if device == "auto":
        return "cuda" if torch.cuda.is_available() else "cpu"
    try:
        torch.zeros(1, device=device)
    except (RuntimeError, AssertionError, ImportError) as error:
        raise UsageError(f"PyTorch cannot use the device {device!r} here; try --device auto, cpu or cuda") from error
    return device


class Pretrained:
    """SigLIP or a ResNet, by hub name or folder. Nothing is fetched or loaded until it is needed.

    `digest`, if given, is that of the weights which it must have.
    """

    def __init__(self, name: str, digest: str = "", *, fast: bool = False, device: str = "auto") -> None:
        self.name, self.expected, self.fast, self.wanted_device = name, digest, fast, device
        self._towers: dict[str, Tower] = {}
        self._loading = threading.Lock()

    @cached_property
    def folder(self) -> Path:
        require_extra("search", "onnxruntime", "tokenizers")
        state = [
            (file.name, file.stat().st_size, file.stat().st_mtime_ns) for file in Path(self.name).glob("*.safetensors")
        ]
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
        return choose_device(self.wanted_device)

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
    def tokenizer(self) -> Any:
        self.require_text()
        from tokenizers import Tokenizer

        return Tokenizer.from_file(str(self.folder / "tokenizer.json"))

    def pixels(self, path: str) -> np.ndarray:
        """A photo as the network takes it: channels, rows, columns."""
        side, patch = self.manifest["side"], self.manifest["patch"]
        levels = np.asarray(photos.read(path, round(side * FAST_SIDE / patch) * patch if self.fast else side))
        mean, spread = (np.float32(self.manifest[key]) for key in ("mean", "spread"))
        return ((levels / np.float32(255) - mean) / spread).transpose(2, 0, 1)

    def images(self, pixels: Sequence[np.ndarray]) -> np.ndarray:
        """A vector for each image from SigLIP; a feature map from a ResNet."""
        return self._tower("image")(np.stack(pixels))

    def texts(self, texts: Sequence[str]) -> np.ndarray:
        tokens = np.array([self._tokens(text).ids for text in texts], np.int64)
        return self._tower("text")(tokens)

    def understands(self, text: str) -> bool:
        """Whether any part of the text is in the vocabulary."""
        found = self._tokens(text)
        pieces = (
            self.tokenizer.id_to_token(id) for id, added in zip(found.ids, found.special_tokens_mask) if not added
        )
        return any(piece not in ("<unk>", "▁") for piece in pieces)

    def _tokens(self, text: str) -> Any:
        return self.tokenizer.encode(text.lower().encode(errors="replace").decode())

    def _tower(self, kind: str) -> Tower:
        with self._loading:
            if kind not in self._towers:
                checkpoint = self.manifest["checkpoint"]  # reading it also checks the weights
                if self.device == "cpu":
                    self._towers[kind] = Runtime(self.folder / f"{kind}.onnx", self.wanted_device == ONE_QUERY)
                else:
                    self._towers[kind] = self._in_torch(checkpoint, kind)
            return self._towers[kind]

    def _in_torch(self, checkpoint: str, kind: str) -> Tower:
        require_extra("search", "transformers")
        import torch
        from transformers import AutoModel, logging

        logging.set_verbosity_error()
        logging.disable_progress_bar()
        model = AutoModel.from_pretrained(checkpoint, dtype=torch.float32, use_safetensors=True).eval()
        is_resnet = model.config.model_type == "resnet"
        network = (model if is_resnet else model.vision_model if kind == "image" else model.text_model).to(self.device)

        @torch.inference_mode()
        def run(inputs: np.ndarray) -> np.ndarray:
            resized = {"interpolate_pos_encoding": True} if self.fast and kind == "image" else {}
            output = network(torch.from_numpy(inputs).to(self.device), **resized)
            return (output.last_hidden_state if is_resnet else output.pooler_output).cpu().numpy()

        return run
