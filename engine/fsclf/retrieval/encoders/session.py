"""Running one ONNX graph."""

from pathlib import Path

import numpy as np


class Runtime:
    """An ONNX graph on one thread. Several inputs at once, each on its own thread, use the cores best.

    For a `brief` use, it skips the preparation that takes longer than a few runs save.
    """

    def __init__(self, path: Path, brief: bool = False) -> None:
        import onnxruntime

        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads, options.log_severity_level = 1, 3
        if brief:
            options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
            options.add_session_config_entry("session.disable_prepacking", "1")
        self.session = onnxruntime.InferenceSession(path, options, providers=["CPUExecutionProvider"])

    def __call__(self, inputs: np.ndarray) -> np.ndarray:
        """One input at a time, so that no answer depends on its neighbours."""
        return np.concatenate([self.session.run(None, {"input": one[None]})[0] for one in inputs])
