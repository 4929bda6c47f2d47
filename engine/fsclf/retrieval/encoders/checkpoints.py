"""Fetching a pretrained checkpoint and turning it, once, into files that open quickly and need no network."""

import hashlib
import json
import shutil
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from filelock import FileLock
from safetensors.numpy import load_file

from fsclf.errors import DataError
from fsclf.retrieval.encoders import graphs
from fsclf.retrieval.encoders.session import Runtime
from fsclf.runtime.progress import log, watcher

FILES = ["config.json", "preprocessor_config.json", "tokenizer.json", "tokenizer_config.json", "model.safetensors"]
INT8_AGREEMENT = 0.97  # the least cosine between a tower's int8 and float32 answers


def prepare(name: str, folder: Path) -> None:
    """Fill `folder` for the checkpoint `name`. It appears whole, and of two runs at once only one does the work."""
    folder.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(f"{folder}.lock"):
        if folder.exists():
            return
        checkpoint = Path(name) if Path(name).is_dir() else _fetch(name)
        log.info(f"preparing {name} in {folder}, once")
        draft = folder.with_suffix(".part")
        shutil.rmtree(draft, ignore_errors=True)
        draft.mkdir()
        try:
            manifest = _convert(checkpoint, draft)
        except Exception as error:  # tokenizers, safetensors and ONNX Runtime share no narrower one
            shutil.rmtree(draft)
            raise DataError(
                f"cannot prepare {name}, which must be SigLIP or a ResNet in safetensors: {error}"
            ) from error
        (draft / "manifest.json").write_text(json.dumps(manifest))
        draft.rename(folder)


def _fetch(name: str) -> Path:
    from huggingface_hub import snapshot_download
    from huggingface_hub.utils import disable_progress_bars

    if not watcher.get():
        disable_progress_bars()
    try:
        wanted = snapshot_download(name, allow_patterns=FILES, dry_run=True)
        if size := sum(file.file_size or 0 for file in wanted if file.will_download):
            log.warning(f"downloading {name} ({size / 1e6:,.0f} MB) from the Hugging Face hub, once")
        return Path(snapshot_download(name, allow_patterns=FILES))
    except Exception as error:  # the hub's client passes on those of every layer below it
        try:
            return Path(snapshot_download(name, allow_patterns=FILES, local_files_only=True))
        except (OSError, ValueError):
            raise DataError(
                f"{name} is not a folder, and cannot be fetched from the Hugging Face hub ({type(error).__name__}); "
                "check the name and the network, or download it elsewhere and name that folder as the encoder"
            ) from error


def _convert(checkpoint: Path, folder: Path) -> dict[str, Any]:
    def settings(file: str) -> dict[str, Any]:
        return json.loads((checkpoint / file).read_bytes())

    config, pictures = settings("config.json"), settings("preprocessor_config.json")
    stored = checkpoint / "model.safetensors"
    weights = {name: array.astype(np.float32, copy=False) for name, array in load_file(stored).items()}
    with stored.open("rb") as file:
        manifest = {"digest": hashlib.file_digest(file, "sha256").hexdigest()[:16], "checkpoint": str(checkpoint)}
    manifest |= {"mean": pictures["image_mean"], "spread": pictures["image_std"]}
    if config["model_type"] == "resnet":
        graphs.resnet(graphs.Graph(weights, int8=False), config, folder / "image.onnx")
        size = pictures["size"]
        return manifest | {"side": size if isinstance(size, int) else size["shortest_edge"], "patch": 32}
    if config["model_type"] != "siglip":
        raise ValueError(f"its type is {config['model_type']}")

    def build(tower: Callable[..., None], path: Path, probe: np.ndarray) -> None:
        """Leave the int8 tower at `path` if it agrees with float32 on this processor, and else float32."""
        answers = []
        for int8 in (False, True):
            tower(graphs.Graph(weights, int8), config, path)
            answers.append(Runtime(path)(probe)[0])
        if np.corrcoef(answers)[0, 1] < INT8_AGREEMENT:
            log.warning(f"int8 is inexact for this encoder's {path.stem} side here, so it will run slower, in float32")
            tower(graphs.Graph(weights, int8=False), config, path)

    tokenizer = _padded_tokenizer(checkpoint, settings("tokenizer_config.json"), weights)
    tokenizer.save(str(folder / "tokenizer.json"), pretty=False)
    side = pictures["size"]["height"]
    build(graphs.siglip_image, folder / "image.onnx", _test_card(side))
    build(graphs.siglip_text, folder / "text.onnx", np.array([tokenizer.encode("a red car on a wet road").ids]))
    return manifest | {"side": side, "patch": config["vision_config"].get("patch_size", 16)}


def _padded_tokenizer(checkpoint: Path, config: dict[str, Any], weights: dict[str, np.ndarray]) -> Any:
    """SigLIP was trained on text padded to its full length, and finds almost nothing without the padding."""
    from tokenizers import Tokenizer

    tokenizer = Tokenizer.from_buffer((checkpoint / "tokenizer.json").read_bytes())
    length = len(weights["text_model.embeddings.position_embedding.weight"])
    tokenizer.enable_truncation(length)
    tokenizer.enable_padding(length=length, pad_id=tokenizer.token_to_id(config["pad_token"]))
    return tokenizer


def _test_card(side: int) -> np.ndarray:
    """Coloured rings, as a batch of one image."""
    y, x = np.mgrid[-1 : 1 : side * 1j, -1 : 1 : side * 1j]
    return np.array([[np.sin(rings * np.hypot(x, y)) for rings in (5, 9, 14)]], np.float32)
