"""Running a prepared network on the CPU, with ONNX Runtime. A tower is the half of SigLIP for one kind of input."""

from pathlib import Path

import numpy as np

TOKEN_VECTORS = "token_vectors.npy"


class Tower:
    """An ONNX graph on one thread. Several inputs at once, each on its own thread, use the cores best.

    For a `brief` use, it skips the preparation that takes longer than a few runs save.
    """

    def __init__(self, path: Path, brief: bool = False) -> None:
        import onnxruntime

        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        options.log_severity_level = 3  # errors only
        if brief:
            options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
            options.add_session_config_entry("session.disable_prepacking", "1")
        self.session = onnxruntime.InferenceSession(path, options, providers=["CPUExecutionProvider"])

    def __call__(self, inputs: np.ndarray) -> np.ndarray:
        """One input at a time, so that no answer depends on its neighbours."""
        return np.concatenate([self.session.run(None, {"input": one[None]})[0] for one in inputs])


class TextTower(Tower):
    """The tokens' vectors can be most of a checkpoint, so they stay on disk and only those of the text are read."""

    def __init__(self, path: Path, brief: bool = False) -> None:
        super().__init__(path, brief)
        self.token_vectors = np.load(path.with_name(TOKEN_VECTORS), mmap_mode="r")

    def __call__(self, inputs: np.ndarray) -> np.ndarray:
        return super().__call__(self.token_vectors[inputs])
