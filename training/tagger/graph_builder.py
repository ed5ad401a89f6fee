"""Builds an ONNX graph from int8 operators, quantizing a student's weights as they are added."""

import itertools
from collections.abc import Sequence
from typing import Any

import numpy as np
import onnx
from numpy.typing import NDArray
from onnx import TensorProto, helper, numpy_helper

from .student import ACTIVATION_LIMIT, NORM_EPSILON

MATRIX_LEVELS = 63
"""Without VNNI, x86 adds two byte products in 16 bits, which larger weights would overflow."""
SUBWORD_LEVELS = 31
"""Fewer for the subword embeddings, which are four fifths of the weights and then compress better."""
EMBEDDING_LEVELS = 127
CONTRIB_DOMAIN = "com.microsoft"
SIGNED_SCALE = np.float32(ACTIVATION_LIMIT / 127)
UNSIGNED_SCALE = np.float32(ACTIVATION_LIMIT / 255)
SCALE_SUFFIX = ".step"


def quantize_rows(matrix: NDArray[np.float32], levels: int) -> tuple[NDArray[np.int8], NDArray[np.float32]]:
    """Return integers from -`levels` to `levels`, and the scale of each row."""
    scale = np.maximum(np.abs(matrix).max(axis=1), 1e-8) / levels
    return np.round(matrix / scale[:, None]).astype(np.int8), scale.astype(np.float32)


class GraphBuilder:
    """Builds one graph or `If` branch. Initializers are named as in the student's `state_dict`."""

    _name_counter = itertools.count()

    def __init__(self, weights: dict[str, NDArray[np.float32]], head_count: int) -> None:
        self.head_count = head_count
        self.weights = weights
        self.nodes: list[onnx.NodeProto] = []
        self.constants: list[TensorProto] = []

    def add_constant(self, value: Any, name: str = "") -> str:
        name = name or f"c{next(self._name_counter)}"
        self.constants.append(numpy_helper.from_array(np.asarray(value), name))
        return name

    def add_node(self, operator: str, *inputs: Any, domain: str = "", **attributes: Any) -> str:
        names = [value if isinstance(value, str) else self.add_constant(value) for value in inputs]
        output = f"v{next(self._name_counter)}"
        self.nodes.append(helper.make_node(operator, names, [output], domain=domain, **attributes))
        return output

    def build_graph(self, outputs: Sequence[str], inputs: Sequence[onnx.ValueInfoProto] = ()) -> onnx.GraphProto:
        results = [helper.make_empty_tensor_value_info(output) for output in outputs]
        return helper.make_graph(self.nodes, outputs[0], inputs, results, self.constants)

    def add_float_cast(self, values: str) -> str:
        return self.add_node("Cast", values, to=TensorProto.FLOAT)

    def _add_table(self, table: str, levels: int) -> tuple[str, str]:
        name = f"{table}.weight"
        integers, scale = quantize_rows(self.weights[name], levels)
        return self.add_constant(integers, name), self.add_constant(scale[:, None], name + SCALE_SUFFIX)

    def add_subword_embedding(self, table: str, rows: str) -> str:
        integers, scale = (self.add_node("Gather", part, rows) for part in self._add_table(table, SUBWORD_LEVELS))
        return self.add_node("Mul", self.add_float_cast(integers), scale)

    def add_feature_embedding(self, table: str, rows: str) -> str:
        """The table is small, so it is dequantized whole, which ONNX Runtime does once by constant folding."""
        integers, scale = self._add_table(table, EMBEDDING_LEVELS)
        return self.add_node("Gather", self.add_node("Mul", self.add_float_cast(integers), scale), rows)

    def add_quantization(self, values: str) -> str:
        return self.add_node("QuantizeLinear", values, SIGNED_SCALE, np.uint8(128))

    def add_layer_norm(self, name: str, values: str) -> str:
        gain, bias = (self.add_constant(self.weights[key], key) for key in (f"{name}.weight", f"{name}.bias"))
        return self.add_node("LayerNormalization", values, gain, bias, epsilon=NORM_EPSILON)

    def _add_matrix(self, name: str) -> tuple[str, str, NDArray[np.float32]]:
        integers, scale = quantize_rows(self.weights[f"{name}.weight"], MATRIX_LEVELS)
        return (
            self.add_constant(integers.T, f"{name}.weight"),
            self.add_constant(scale, f"{name}.weight{SCALE_SUFFIX}"),
            scale,
        )

    def add_linear(self, name: str, values: str, input_scale: np.float32 = SIGNED_SCALE, zero_point: int = 128) -> str:
        matrix, scale, _ = self._add_matrix(name)
        bias = self.add_constant(self.weights[f"{name}.bias"], f"{name}.bias")
        return self.add_node(
            "MatMulIntegerToFloat",
            values,
            matrix,
            input_scale,
            scale,
            np.uint8(zero_point),
            "",
            bias,
            domain=CONTRIB_DOMAIN,
        )

    def add_linear_relu(self, name: str, values: str) -> str:
        """Map uint8 to uint8. The saturating cast of the output is the capped ReLU."""
        matrix, scale, scales = self._add_matrix(name)
        bias = np.round(self.weights[f"{name}.bias"] / (scales * SIGNED_SCALE)).astype(np.int32)
        return self.add_node(
            "QGemm",
            *(self.add_node("Flatten", values, axis=2), SIGNED_SCALE, np.uint8(128)),
            *(matrix, scale, np.zeros(len(scales), np.int8), self.add_constant(bias, f"{name}.bias")),
            *(UNSIGNED_SCALE, np.uint8(0)),
            domain=CONTRIB_DOMAIN,
        )

    def add_attention(self, name: str, values: str) -> str:
        """QAttention includes the three projections, and is faster than they are with MultiHeadAttention."""
        names = [f"{name}.{role}" for role in ("query", "key", "value")]
        matrices, scales, _ = zip(*map(self._add_matrix, names), strict=True)
        biases = [self.add_constant(self.weights[f"{role}.bias"], f"{role}.bias") for role in names]
        matrix, scale, bias = (self.add_node("Concat", *parts, axis=-1) for parts in (matrices, scales, biases))
        inputs = (values, matrix, bias, SIGNED_SCALE, scale, "", np.uint8(128))
        return self.add_node("QAttention", *inputs, domain=CONTRIB_DOMAIN, num_heads=self.head_count)
