"""Fetching a pretrained checkpoint and turning it, once, into files that open quickly and need no network."""

import json
import shutil
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from filelock import FileLock

from fsclf.errors import DataError
from fsclf.retrieval.encoders import graphs, tokenizing
from fsclf.retrieval.encoders.session import TOKEN_VECTORS, TextTower, Tower
from fsclf.retrieval.encoders.weights import Weights
from fsclf.retrieval.inputs.pictures import BICUBIC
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
    """Write the graphs, and return the manifest: what else `Pretrained` needs to know."""
    config = json.loads((checkpoint / "config.json").read_bytes())
    preprocessing = json.loads((checkpoint / "preprocessor_config.json").read_bytes())
    weights, size = Weights(checkpoint / "model.safetensors"), preprocessing["size"]
    manifest = {
        "checkpoint": str(checkpoint),
        "digest": weights.digest(),
        "mean": preprocessing["image_mean"],
        "spread": preprocessing["image_std"],
        "filter": preprocessing.get("resample", BICUBIC),
    }
    if config["model_type"] == "resnet":
        graphs.resnet(graphs.Graph(weights, folder / "image.onnx", int8=False), config)
        return manifest | {"side": size if isinstance(size, int) else size["shortest_edge"], "patch": 32}
    if config["model_type"] != "siglip":
        raise ValueError(f"its type is {config['model_type']}")

    def build(draw: Callable[..., None], path: Path, tower: type[Tower], probe: np.ndarray) -> None:
        """Leave the int8 graph at `path` if it agrees with float32 on this processor, and else float32."""
        answers = []
        for int8 in (False, True):
            draw(graphs.Graph(weights, path, int8), config)
            answers.append(tower(path, brief=True)(probe)[0])
        if np.corrcoef(answers)[0, 1] < INT8_AGREEMENT:
            log.warning(f"int8 is inexact for this encoder's {path.stem} side here, so it will run slower, in float32")
            draw(graphs.Graph(weights, path, int8=False), config)

    tokenizing.prepare(checkpoint, folder, len(weights["text_model.embeddings.position_embedding.weight"]))
    weights.copy_matrix("text_model.embeddings.token_embedding.weight", folder / TOKEN_VECTORS)
    sentence = np.array([tokenizing.Tokenizer(folder).tokens("a red car on a wet road")])
    build(graphs.siglip_image, folder / "image.onnx", Tower, _test_card(size["height"]))
    build(graphs.siglip_text, folder / "text.onnx", TextTower, sentence)
    return manifest | {
        "side": size["height"],
        "patch": config["vision_config"].get("patch_size", 16),
        "logit_scale": np.exp(weights["logit_scale"]).item(),
    }


def _test_card(side: int) -> np.ndarray:
    """Coloured rings, as a batch of one image."""
    y, x = np.mgrid[-1 : 1 : side * 1j, -1 : 1 : side * 1j]
    return np.array([[np.sin(rings * np.hypot(x, y)) for rings in (5, 9, 14)]], np.float32)
