"""The pretrained networks as ONNX graphs, written straight from their weights.

This needs neither PyTorch nor an exporter, and it lets each token have its own int8 scale. With the usual one scale
for a whole tensor, a few outlying tokens ruin the rest.
"""

from pathlib import Path
from typing import Any

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper

from fsclf.retrieval.encoders.weights import Weights

RUNTIME = "com.microsoft"  # ONNX Runtime's own fused operators
WEIGHT_LEVELS = 64  # without VNNI, two products are added in 16 bits, and 2 x 255 x 64 just fits
PIXELS = helper.make_tensor_value_info("input", TensorProto.FLOAT, [1, 3, "height", "width"])
TOKENS = helper.make_tensor_value_info("input", TensorProto.FLOAT, [1, "length", "width"])
LARGE_BYTES = 1024  # larger constants go in a second file, which ONNX Runtime maps into memory
ALIGNMENT = 64


class Graph:
    """A network on its way to `path`. Values are named by strings, and the input is `"input"`."""

    def __init__(self, weights: Weights, path: Path, int8: bool) -> None:
        self.weights, self.path, self.int8 = weights, path, int8
        self.nodes: list[onnx.NodeProto] = []
        self.constants: list[TensorProto] = []
        self.quantised: dict[str, tuple[str, str]] = {}
        self.large_constants = path.with_suffix(".weights")
        self.large_constants.unlink(missing_ok=True)

    def op(self, kind: str, *inputs: Any, **attributes: Any) -> str:
        """Add an operator, and return the name of its output. An input is the name of a value, or a constant."""
        names = [value if isinstance(value, str) else self._constant(np.asarray(value)) for value in inputs]
        output = f"value{len(self.nodes)}"
        self.nodes.append(helper.make_node(kind, names, [output], **attributes))
        return output

    def _constant(self, value: np.ndarray) -> str:
        name = f"constant{len(self.constants)}"
        self.constants.append(
            self._written_out(value, name) if value.nbytes > LARGE_BYTES else numpy_helper.from_array(value, name)
        )
        return name

    def _written_out(self, value: np.ndarray, name: str) -> TensorProto:
        """Write a constant to disk at once, so that the whole network is never in memory."""
        with self.large_constants.open("ab") as file:
            file.write(bytes(-file.tell() % ALIGNMENT))
            place = {"location": self.large_constants.name, "offset": file.tell(), "length": value.nbytes}
            file.write(value.tobytes())
        return TensorProto(
            name=name,
            dims=value.shape,
            data_type=helper.np_dtype_to_tensor_dtype(value.dtype),
            data_location=TensorProto.EXTERNAL,
            external_data=[onnx.StringStringEntryProto(key=key, value=str(entry)) for key, entry in place.items()],
        )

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

    def save(self, source: onnx.ValueInfoProto, output: str) -> None:
        result = helper.make_tensor_value_info(output, TensorProto.FLOAT, None)
        opsets = [helper.make_opsetid("", 20), helper.make_opsetid(RUNTIME, 1)]
        graph = helper.make_graph(self.nodes, self.path.stem, [source], [result], self.constants)
        self.path.write_bytes(helper.make_model(graph, opset_imports=opsets, ir_version=9).SerializeToString())


def siglip_image(graph: Graph, config: dict[str, Any]) -> None:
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
    graph.save(PIXELS, graph.op("Flatten", x))


def siglip_text(graph: Graph, config: dict[str, Any]) -> None:
    """The token vectors of one padded text to its vector, which is read off the last position."""
    tower = _Transformer(graph, "text_model", config["text_config"])
    x = tower.norm(tower.blocks(graph.op("Add", "input", tower.positions)), "final_layer_norm")
    graph.int8 = False
    graph.save(TOKENS, tower.linear(graph.op("Gather", x, -1, axis=1), "head"))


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


def resnet(graph: Graph, config: dict[str, Any]) -> None:
    """One image to the last feature map of a bottleneck ResNet."""
    weights = {name.removeprefix("resnet."): graph.weights[name] for name in graph.weights.names}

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
    graph.save(PIXELS, x)
