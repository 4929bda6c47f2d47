"""Running a checkpoint on a GPU, with PyTorch and transformers."""

import shutil
from collections.abc import Callable
from importlib.util import find_spec

import numpy as np

from fsclf.errors import UsageError, require_extra
from fsclf.runtime.progress import log


def choose_device(device: str) -> str:
    """`cpu`, or the PyTorch device to use. PyTorch is slow to import, so it is asked only if there may be a GPU."""
    if device == "cpu" or (device == "auto" and not shutil.which("nvidia-smi")):
        return "cpu"
    if device == "auto" and not (find_spec("torch") and find_spec("transformers")):
        log.info("encoding on the CPU; the extra `cae` would let fsclf use this machine's GPU")
        return "cpu"
    require_extra("cae", "torch", "transformers")
    import torch

    if device == "auto":
        return "cuda" if torch.cuda.is_available() else "cpu"
    try:
        torch.zeros(1, device=device)
    except (RuntimeError, AssertionError, ImportError) as error:
        raise UsageError(f"PyTorch cannot use the device {device!r} here; try --device auto, cpu or cuda") from error
    return device


def tower(checkpoint: str, kind: str, device: str, resized: bool) -> Callable[[np.ndarray], np.ndarray]:
    """The network for `image` or `text`. If images are `resized`, they have another size than it was trained on."""
    import torch
    from transformers import AutoModel, logging

    logging.set_verbosity_error()
    logging.disable_progress_bar()
    model = AutoModel.from_pretrained(checkpoint, dtype=torch.float32, use_safetensors=True).eval()
    is_resnet = model.config.model_type == "resnet"
    if not is_resnet:
        model = model.vision_model if kind == "image" else model.text_model
    model.to(device)
    options = {"interpolate_pos_encoding": True} if resized and kind == "image" else {}

    @torch.inference_mode()
    def run(inputs: np.ndarray) -> np.ndarray:
        output = model(torch.from_numpy(inputs).to(device), **options)
        return (output.last_hidden_state if is_resnet else output.pooler_output).cpu().numpy()

    return run
