"""Writes a student as two int8 ONNX graphs with early exits, and reads them back for further training."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import onnx
import torch
from numpy.typing import NDArray
from onnx import TensorProto, helper, numpy_helper

from placelens.engine.tagging.gazetteer_features import GAZETTEER_CLASS_COUNT
from placelens.engine.tagging.iob_decoding import OUTSIDE
from placelens.engine.tagging.manifest import NETWORK_FILE, REFINEMENT_FILE, SCREEN_FILE
from placelens.engine.tagging.onnx_session import FEATURES_INPUT, HIDDEN_INPUT, TOLERANCE_INPUT, WORD_START_INPUT
from placelens.engine.tagging.subword_encoder import BOUNDARY_SHAPE, CONTINUATION_OFFSET

from .graph_builder import CONTRIB_DOMAIN, SCALE_SUFFIX, SIGNED_SCALE, UNSIGNED_SCALE, GraphBuilder
from .screen import DILATIONS, Screen
from .student import CONTEXT_WORD_COUNT, POSITION_COUNT, Student, StudentConfig

_TOLERANCE_INCREMENT = 0.03
"""Added to the tolerance at each further layer, since a word that is still uncertain there seldom changes its tag."""
_THRESHOLD_CONSTANT = "candidate_threshold"
_SCREEN_TOLERANCE_RATIO = 0.4
"""A sentence passes the screen if a word's probability of being in a mention exceeds this fraction of the tolerance."""
_DIMENSIONS = ["sentences", "subwords"]
_FEATURES_INFO = helper.make_tensor_value_info(FEATURES_INPUT, TensorProto.INT32, [*_DIMENSIONS, 3])


def _add_feature_columns(graph: GraphBuilder) -> list[str]:
    return [graph.add_node("Gather", FEATURES_INPUT, np.int64(column), axis=2) for column in range(3)]


def _add_embeddings(graph: GraphBuilder) -> tuple[str, str]:
    """Return the first layer's input, and the shape of each subword."""
    ids, shapes, names = _add_feature_columns(graph)
    length = graph.add_node("Gather", graph.add_node("Shape", ids), np.int64(1))
    positions = graph.add_node(
        "Min", graph.add_node("Range", np.int64(0), length, np.int64(1)), np.int64(POSITION_COUNT - 1)
    )
    hidden = graph.add_subword_embedding("pieces", ids)
    for table, rows in (("shapes", shapes), ("names", names), ("positions", positions)):
        hidden = graph.add_node("Add", hidden, graph.add_feature_embedding(table, rows))
    return graph.add_layer_norm("input_norm", hidden), shapes


def _add_layer(graph: GraphBuilder, index: int, hidden: str) -> tuple[str, str]:
    """Return the hidden states and the tag probabilities of layer `index`."""
    name = f"layers.{index}"
    attended = graph.add_attention(name, graph.add_quantization(hidden))
    mixed = graph.add_linear(f"{name}.mix", graph.add_quantization(attended))
    hidden = graph.add_layer_norm(f"{name}.attention_norm", graph.add_node("Add", mixed, hidden))
    inner = graph.add_linear_relu(f"{name}.expand", graph.add_quantization(hidden))
    contracted = graph.add_node(
        "Reshape",
        graph.add_linear(f"{name}.contract", inner, UNSIGNED_SCALE, zero_point=0),
        graph.add_node("Shape", hidden),
    )
    hidden = graph.add_layer_norm(f"{name}.output_norm", graph.add_node("Add", contracted, hidden))
    return hidden, graph.add_node("Softmax", graph.add_linear(f"{name}.tags", graph.add_quantization(hidden)))


def _add_uncertainty_test(graph: GraphBuilder, index: int, probabilities: str, is_word_start: str) -> str:
    """Return whether each sentence has a word that is too uncertain for it to exit at layer `index`."""
    uncertainty = graph.add_node("Sub", np.float32(1), graph.add_node("ReduceMax", probabilities, axes=[2], keepdims=0))
    weighted = graph.add_node("Mul", uncertainty, is_word_start)
    tolerance = graph.add_node("Add", TOLERANCE_INPUT, np.float32(_TOLERANCE_INCREMENT * index))
    return graph.add_node("Greater", graph.add_node("ReduceMax", weighted, axes=[1], keepdims=0), tolerance)


def _add_selection(graph: GraphBuilder, shapes: str, probabilities: str, candidate_threshold: float) -> str:
    """Return the mask of `Student._select_subwords`, cleared for the sentences that exit at the first layer."""
    is_word_start = graph.add_node("Less", shapes, np.int32(CONTINUATION_OFFSET))
    word_starts = graph.add_float_cast(is_word_start)
    inside = graph.add_node("Sub", np.float32(1), graph.add_node("Gather", probabilities, np.int64(OUTSIDE), axis=2))
    threshold = graph.add_constant(np.float32(candidate_threshold), _THRESHOLD_CONSTANT)
    candidates = graph.add_node(
        "Mul", graph.add_float_cast(graph.add_node("GreaterOrEqual", inside, threshold)), word_starts
    )
    word_indices = graph.add_node("CumSum", graph.add_node("Cast", is_word_start, to=TensorProto.INT32), np.int32(1))
    zeros = graph.add_node("ConstantOfShape", graph.add_node("Shape", shapes))
    candidate_words = graph.add_node("ScatterElements", zeros, word_indices, candidates, axis=1, reduction="add")
    channel_axis = np.array([1])
    pooled = graph.add_node(
        "MaxPool",
        graph.add_node("Unsqueeze", candidate_words, channel_axis),
        kernel_shape=[2 * CONTEXT_WORD_COUNT + 1],
        pads=[CONTEXT_WORD_COUNT] * 2,
    )
    context_words = graph.add_node("Squeeze", pooled, channel_axis)
    candidate_counts = graph.add_node("GatherElements", context_words, word_indices, axis=1)
    is_near = graph.add_node("Greater", candidate_counts, np.float32(0))
    is_selected = graph.add_node("Or", is_near, graph.add_node("Equal", shapes, np.int32(BOUNDARY_SHAPE)))
    is_uncertain = _add_uncertainty_test(graph, 0, probabilities, word_starts)
    return graph.add_node("And", is_selected, graph.add_node("Unsqueeze", is_uncertain, channel_axis))


def _add_layers_from(graph: GraphBuilder, index: int, hidden: str, is_word_start: str) -> str:
    """Return the probabilities of layer `index`, overwritten by later layers for its uncertain sentences."""
    hidden, probabilities = _add_layer(graph, index, hidden)
    if f"layers.{index + 1}.tags.bias" not in graph.weights:
        return probabilities
    is_uncertain = _add_uncertainty_test(graph, index, probabilities, is_word_start)
    uncertain_rows = graph.add_node("Transpose", graph.add_node("NonZero", is_uncertain))
    continuation, early_exit = (GraphBuilder(graph.weights, graph.head_count) for _ in range(2))
    remaining = [continuation.add_node("GatherND", values, uncertain_rows) for values in (hidden, is_word_start)]
    revised = continuation.add_node(
        "ScatterND", probabilities, uncertain_rows, _add_layers_from(continuation, index + 1, *remaining)
    )
    return graph.add_node(
        "If",
        graph.add_node("Greater", graph.add_node("Size", uncertain_rows), np.int64(0)),
        then_branch=continuation.build_graph([revised]),
        else_branch=early_exit.build_graph([early_exit.add_node("Identity", probabilities)]),
    )


def _save_graph(graph: GraphBuilder, outputs: Sequence[str], inputs: Sequence[onnx.ValueInfoProto], path: Path) -> None:
    inputs = [*inputs, helper.make_tensor_value_info(TOLERANCE_INPUT, TensorProto.FLOAT, [])]
    operators = [helper.make_opsetid("", 17), helper.make_opsetid(CONTRIB_DOMAIN, 1)]
    onnx.save(helper.make_model(graph.build_graph(outputs, inputs), opset_imports=operators, ir_version=8), path)


def write_graphs(student: Student, directory: Path) -> None:
    """Write the first layer as the network graph, and the other layers as the refinement graph."""
    config = student.config
    weights = {name: tensor.float().cpu().numpy() for name, tensor in student.state_dict().items()}

    graph = GraphBuilder(weights, config.head_count)
    embeddings, shapes = _add_embeddings(graph)
    hidden, probabilities = _add_layer(graph, 0, embeddings)
    is_selected = _add_selection(graph, shapes, probabilities, config.candidate_threshold)
    selected_hidden = graph.add_node(
        "Compress",
        graph.add_node("Flatten", hidden, axis=2),
        graph.add_node("Reshape", is_selected, np.array([-1])),
        axis=0,
    )
    _save_graph(graph, [probabilities, is_selected, selected_hidden], [_FEATURES_INFO], directory / NETWORK_FILE)

    graph = GraphBuilder(weights, config.head_count)
    inputs = [
        helper.make_tensor_value_info(HIDDEN_INPUT, TensorProto.FLOAT, [*_DIMENSIONS, config.width]),
        helper.make_tensor_value_info(WORD_START_INPUT, TensorProto.FLOAT, _DIMENSIONS),
    ]
    _save_graph(
        graph, [_add_layers_from(graph, 1, HIDDEN_INPUT, WORD_START_INPUT)], inputs, directory / REFINEMENT_FILE
    )


def write_screen_graph(screen: Screen, directory: Path) -> None:
    """Write a graph that outputs whether each sentence has a word that may be in a mention."""
    tensors = screen.state_dict() | {"features.weight": screen.compute_feature_table().detach()}
    weights = {name: tensor.cpu().numpy() for name, tensor in tensors.items()}
    graph = GraphBuilder(weights, head_count=0)
    ids, shapes, names = _add_feature_columns(graph)
    clusters = graph.add_node("Cast", weights["pieces.clusters"].astype(np.int16), to=TensorProto.INT32)
    feature_rows = graph.add_node("Add", graph.add_node("Mul", shapes, np.int32(GAZETTEER_CLASS_COUNT)), names)
    hidden = graph.add_node(
        "Add",
        graph.add_feature_embedding("pieces", graph.add_node("Gather", clusters, ids)),
        graph.add_feature_embedding("features", feature_rows),
    )
    hidden = graph.add_node("Transpose", hidden, perm=[0, 2, 1])
    for index, dilation in enumerate(DILATIONS):
        kernel, bias = (weights[f"convolutions.{index}.{role}"] for role in ("weight", "bias"))
        hidden = graph.add_node(
            "Relu", graph.add_node("Conv", hidden, kernel, bias, dilations=[dilation], pads=[dilation] * 2)
        )
    logits = graph.add_node(
        "Add", graph.add_node("MatMul", weights["output.weight"][0], hidden), weights["output.bias"]
    )
    word_starts = graph.add_float_cast(graph.add_node("Less", shapes, np.int32(CONTINUATION_OFFSET)))
    inside = graph.add_node("Mul", graph.add_node("Sigmoid", logits), word_starts)
    threshold = graph.add_node("Mul", TOLERANCE_INPUT, np.float32(_SCREEN_TOLERANCE_RATIO))
    is_passed = graph.add_node("Greater", graph.add_node("ReduceMax", inside, axes=[1], keepdims=0), threshold)
    _save_graph(graph, [is_passed], [_FEATURES_INFO], directory / SCREEN_FILE)


def _collect_constants(graph: onnx.GraphProto) -> dict[str, NDArray[Any]]:
    constants = {tensor.name: numpy_helper.to_array(tensor) for tensor in graph.initializer}
    for node in graph.node:
        for attribute in node.attribute:
            constants |= _collect_constants(attribute.g)
    return constants


def read_graphs(directory: Path) -> Student:
    """Return a student whose weights quantize to those of the model in `directory`, of either format version."""
    graph = onnx.load(directory / NETWORK_FILE, load_external_data=False).graph
    constants = _collect_constants(graph)
    if _THRESHOLD_CONSTANT in constants:
        constants |= _collect_constants(onnx.load(directory / REFINEMENT_FILE, load_external_data=False).graph)
    head_count = helper.get_node_attr_value(
        next(node for node in graph.node if "Attention" in node.op_type), "num_heads"
    )
    shapes = {name: values.shape for name, values in constants.items()}
    # A version 1 model was trained on whole sentences, so every word remains a candidate.
    student = Student(
        StudentConfig.from_weight_shapes(shapes, head_count, float(constants.get(_THRESHOLD_CONSTANT, 0)))
    )
    weights, rng = {}, np.random.default_rng(0)
    for name in student.state_dict():
        values = constants[name]
        if name + SCALE_SUFFIX in constants:
            if name != "pieces.weight":
                # From the exact integers, the small changes of fine-tuning would all be rounded away again.
                values = values + rng.uniform(-0.5, 0.5, values.shape)
            values = values * constants[name + SCALE_SUFFIX]
            values = values.T if name.startswith("layers.") else values
        elif values.dtype == np.int32:
            values = values * constants[name.replace(".bias", ".weight") + SCALE_SUFFIX] * SIGNED_SCALE
        weights[name] = torch.tensor(values, dtype=torch.float32)
    student.load_state_dict(weights)
    return student
