from importlib.util import find_spec

from engine.retrieval.conftest import captioned, made, other_siglip, resnet, scratch, siglip

__all__ = ["captioned", "made", "other_siglip", "resnet", "scratch", "siglip"]

if find_spec("onnxruntime") is None:
    collect_ignore_glob = ["test_*.py"]
