"""The pretrained networks as ONNX graphs, written straight from their weights.

This needs neither PyTorch nor an exporter, and it lets each token have its own int8 scale. With the usual one scale
for a whole tensor, a few outlying tokens ruin the rest.
"""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper

RUNTIME = "com.microsoft"  # ONNX Runtime's own fused operators
WEIGHT_LEVELS = 64  # without VNNI, two products are added in 16 bits, and 2 x 255 x 64 just fits
PIXELS = helper.make_tensor_value_info("input", TensorProto.FLOAT, [1, 3, "height", "width"])
TOKENS = helper.make_tensor_value_info("input", TensorProto.INT64, [1, "length"])


class Graph:
    """A network under construction. Values are named by strings, and the input is `"input"`."""

    def __init__(self, weights: Mapping[str, np.ndarray], int8: bool) -> None:
        self.weights, self.int8 = weights, int8
        self.nodes: list[onnx.NodeProto] = []
        self.constants: list[TensorProto] = []
        self.quantised: dict[str, tuple[str, str]] = {}

    def op(self, kind: str, *inputs: Any, **attributes: Any) -> str:
        names = [value if isinstance(value, str) else self._constant(value) for value in inputs]
        self.nodes.append(helper.make_node(kind, names, [f"value{len(self.nodes)}"], **attributes))
        return self.nodes[-1].output[0]

    def _constant(self, value: Any) -> str:
        self.constants.append(numpy_helper.from_array(np.asarray(value), f"constant{len(self.constants)}"))
        return self.constants[-1].name

    def layer(self, name: str) -> tuple[np.ndarray, np.ndarray]:
        return self.weights[f"{name}.weight"], self.weights[f"{name}.bias"]

    def linear(self, x: str, weight: np.ndarray, bias: np.ndarray) -> str:
        if not self.int8:
            return self.op("Add", self.op("MatMul", x, weight.T), bias)
        steps = np.abs(weight).max(axis=1) / WEIGHT_LEVELS + 1e-12
        levels = np.round(weight.T / steps).astype(np.int8)
        tokens, peaks = self._quantise(x)
        product = self.op(
            "MatMulIntegerToFloat", tokens, levels, np.float32(1 / 127), steps, np.uint8(128), domain=RUNTIME
        )
        return self.op("Add", self.op("Mul", product, peaks), bias)

    def _quantise(self, x: str) -> tuple[str, str]:
        """Each token as bytes around 128, and its largest magnitude."""
        if x not in self.quantised:
            peaks = self.op("Add", self.op("ReduceMax", self.op("Abs", x), [0, 2], keepdims=0), np.float32(1e-6))
            middles = self.op("Expand", np.uint8(128), self.op("Shape", peaks))
            tokens = self.op("QuantizeLinear", x, self.op("Div", peaks, np.float32(127)), middles, axis=1)
            self.quantised[x] = tokens, self.op("Unsqueeze", peaks, [1])
        return self.quantised[x]

    def save(self, output: str, source: onnx.ValueInfoProto, path: Path) -> None:
        """Write the graph, with its weights in a second file that ONNX Runtime maps into memory."""
        result = helper.make_tensor_value_info(output, TensorProto.FLOAT, None)
        opsets = [helper.make_opsetid("", 20), helper.make_opsetid(RUNTIME, 1)]
        graph = helper.make_graph(self.nodes, path.stem, [source], [result], self.constants)
        data = path.with_suffix(".weights")
        data.unlink(missing_ok=True)
        model = helper.make_model(graph, opset_imports=opsets, ir_version=9)
        onnx.save(model, path, save_as_external_data=True, location=data.name)


def siglip_image(graph: Graph, config: dict[str, Any], path: Path) -> None:
    """One image of any size to its vector: patches, a transformer, and pooling by attention."""
    tower = _Transformer(graph, "vision_model", config["vision_config"])
    kernel, bias = graph.layer("vision_model.embeddings.patch_embedding")
    patches = graph.op("Conv", "input", kernel, bias, strides=kernel.shape[2:])
    side = round(len(tower.positions) ** 0.5)
    grid = tower.positions.T.reshape(1, -1, side, side)
    positions = graph.op("Resize", grid, "", "", graph.op("Shape", patches), mode="cubic")
    x = graph.op("Transpose", graph.op("Reshape", graph.op("Add", patches, positions), [0, 0, -1]), perm=[0, 2, 1])
    x = tower.norm(tower.blocks(x), "post_layernorm")

    projections = (
        np.split(graph.weights[f"vision_model.head.attention.in_proj_{part}"], 3) for part in ("weight", "bias")
    )
    query, key, value = zip(*projections)
    probe = graph.weights["vision_model.head.probe"] @ query[0].T + query[1]
    pooled = tower.attend(probe, graph.linear(x, *key), graph.linear(x, *value))
    graph.int8 = False  # one token is left, so exactness is free
    x = tower.feed_forward(tower.linear(pooled, "head.attention.out_proj"), "head.layernorm", "head.mlp")
    graph.save(graph.op("Flatten", x), PIXELS, path)


def siglip_text(graph: Graph, config: dict[str, Any], path: Path) -> None:
    """One padded text to its vector, which is read off the last position."""
    tower = _Transformer(graph, "text_model", config["text_config"])
    words = graph.op("Gather", graph.weights["text_model.embeddings.token_embedding.weight"], "input")
    x = tower.norm(tower.blocks(graph.op("Add", words, tower.positions)), "final_layer_norm")
    graph.int8 = False
    graph.save(tower.linear(graph.op("Gather", x, -1, axis=1), "head"), TOKENS, path)


class _Transformer:
    def __init__(self, graph: Graph, name: str, config: dict[str, Any]) -> None:
        self.graph, self.name, self.config = graph, name, config
        self.positions = graph.weights[f"{name}.embeddings.position_embedding.weight"]

    def blocks(self, x: str) -> str:
        for block in (f"encoder.layers.{at}" for at in range(self.config.get("num_hidden_layers", 12))):
            normed = self.norm(x, f"{block}.layer_norm1")
            attended = self.attend(*(self.linear(normed, f"{block}.self_attn.{part}_proj") for part in "qkv"))
            x = self.graph.op("Add", x, self.linear(attended, f"{block}.self_attn.out_proj"))
            x = self.feed_forward(x, f"{block}.layer_norm2", f"{block}.mlp")
        return x

    def attend(self, *query_key_value: Any) -> str:
        heads = self.config.get("num_attention_heads", 12)
        return self.graph.op("MultiHeadAttention", *query_key_value, num_heads=heads, domain=RUNTIME)

    def feed_forward(self, x: str, norm: str, mlp: str) -> str:
        hidden = self.graph.op("FastGelu", self.linear(self.norm(x, norm), f"{mlp}.fc1"), domain=RUNTIME)
        return self.graph.op("Add", x, self.linear(hidden, f"{mlp}.fc2"))

    def linear(self, x: str, layer: str) -> str:
        return self.graph.linear(x, *self.graph.layer(f"{self.name}.{layer}"))

    def norm(self, x: str, layer: str) -> str:
        epsilon = self.config.get("layer_norm_eps", 1e-6)
        return self.graph.op("LayerNormalization", x, *self.graph.layer(f"{self.name}.{layer}"), epsilon=epsilon)


def resnet(graph: Graph, config: dict[str, Any], path: Path) -> None:
    """One image to the last feature map of a bottleneck ResNet."""
    weights = {name.removeprefix("resnet."): array for name, array in graph.weights.items()}

    def convolve(x: str, layer: str, stride: int = 1) -> str:
        kernel = weights[f"{layer}.convolution.weight"]
        x = graph.op("Conv", x, kernel, strides=[stride] * 2, pads=[kernel.shape[-1] // 2] * 4)
        statistics = (
            weights[f"{layer}.normalization.{part}"] for part in ("weight", "bias", "running_mean", "running_var")
        )
        return graph.op("BatchNormalization", x, *statistics)

    x = graph.op("Relu", convolve("input", "embedder.embedder", 2))
    x = graph.op("MaxPool", x, kernel_shape=[3, 3], strides=[2, 2], pads=[1] * 4)
    for stage, depth in enumerate(config["depths"]):
        for at in range(depth):
            block, stride = f"encoder.stages.{stage}.layers.{at}", 2 if stage and not at else 1
            narrow = graph.op("Relu", convolve(x, f"{block}.layer.0"))
            narrow = graph.op("Relu", convolve(narrow, f"{block}.layer.1", stride))
            shortcut = (
                convolve(x, f"{block}.shortcut", stride) if f"{block}.shortcut.convolution.weight" in weights else x
            )
            x = graph.op("Relu", graph.op("Add", convolve(narrow, f"{block}.layer.2"), shortcut))
    graph.save(x, PIXELS, path)
