"""An LSTM with 8-bit weights for ONNX Runtime, which is several times faster on a CPU."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from torch import nn

from tcm_spacy.core.nn.graphs import Graph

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


def add_lstm(graph: Graph, rows: str, lstms: Sequence[nn.Module]) -> str:
    """Add one layer, from [step, 1, width] to [step, 1, 2 * hidden].

    Args:
        graph: The graph to add it to.
        rows: The name of its input.
        lstms: The forward and the backward `nn.LSTM`.
    """
    weights = _layer_weights(lstms)
    keys = ["w", "r", "b", *[""] * 4, "w_scale", "w_zero", "r_scale", "r_zero"]
    states = graph.add(
        "com.microsoft.DynamicQuantizeLSTM",
        rows,
        *(weights[key] if key else "" for key in keys),
        direction="bidirectional",
        hidden_size=weights["r"].shape[1],
    )
    return graph.add("Reshape", states, [0, 1, -1])
