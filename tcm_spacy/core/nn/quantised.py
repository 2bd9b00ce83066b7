"""Run torch's LSTMs in ONNX Runtime with 8-bit weights, which is several times faster on a CPU.

The graph is built in memory from the torch modules, so they stay the one definition, and nothing
more is saved with a pipeline.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from torch import nn

# torch orders the gates as input, forget, cell, output; ONNX as input, output, forget, cell.
_GATES = [0, 3, 1, 2]
# Processors without VNNI add pairs of products in 16 bits, which the full range would overflow.
_LARGEST = 63


def _by_gate(lstms: Sequence[nn.Module], name: str) -> NDArray[np.float32]:
    """One parameter of both directions, as [direction, 4 * hidden, ...] in ONNX's order."""
    both = np.stack([getattr(lstm, f"{name}_l0").detach().cpu().numpy() for lstm in lstms])
    return both.reshape(2, 4, -1, *both.shape[2:])[:, _GATES].reshape(both.shape)


def _layer_weights(lstms: Sequence[nn.Module]) -> dict[str, NDArray[Any]]:
    weights = {"b": np.concatenate([_by_gate(lstms, "bias_ih"), _by_gate(lstms, "bias_hh")], 1)}
    for key, name in (("w", "weight_ih"), ("r", "weight_hh")):
        matrix = _by_gate(lstms, name).transpose(0, 2, 1)
        scale = np.maximum(np.abs(matrix).max(1), 1e-8) / _LARGEST
        weights[key] = np.round(matrix / scale[:, None]).astype(np.int8)
        weights[f"{key}_scale"] = scale.astype(np.float32)
        weights[f"{key}_zero"] = np.zeros(scale.shape, np.int8)
    return weights


def lstm_session(layers: Sequence[Sequence[nn.Module]]) -> Any:
    """A session from "x0" [step, 1, width] to [step, 1, 2 * hidden].

    Args:
        layers: For each layer, its forward and its backward `nn.LSTM`.
    """
    import onnxruntime
    from onnx import TensorProto, helper, numpy_helper

    nodes = []
    constants = [numpy_helper.from_array(np.array([0, 1, -1]), "shape")]
    for n, lstms in enumerate(layers):
        weights = _layer_weights(lstms)
        constants += [numpy_helper.from_array(v, f"{key}{n}") for key, v in weights.items()]
        keys = ["x", "w", "r", "b", *[""] * 4, "w_scale", "w_zero", "r_scale", "r_zero"]
        lstm = helper.make_node(
            "DynamicQuantizeLSTM", [key and f"{key}{n}" for key in keys], [f"y{n}"],
            domain="com.microsoft", direction="bidirectional", hidden_size=lstms[0].hidden_size,
        )  # fmt: skip
        nodes += [lstm, helper.make_node("Reshape", [f"y{n}", "shape"], [f"x{n + 1}"])]
    first, last = (
        helper.make_tensor_value_info(f"x{n}", TensorProto.FLOAT, None) for n in (0, len(layers))
    )
    model = helper.make_model(
        helper.make_graph(nodes, "lstm", [first], [last], constants),
        opset_imports=[helper.make_opsetid("", 17), helper.make_opsetid("com.microsoft", 1)],
        ir_version=8,
    )
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1  # it then starts no threads, and survives a fork
    options.enable_cpu_mem_arena = False
    onnxruntime.disable_telemetry_events()
    return onnxruntime.InferenceSession(
        model.SerializeToString(), options, ["CPUExecutionProvider"]
    )
