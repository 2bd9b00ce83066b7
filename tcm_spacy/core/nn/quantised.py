"""Recurrent layers for ONNX Runtime. An LSTM has 8-bit weights, and is several times faster."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from torch import nn

from tcm_spacy.core.nn.graphs import Graph

# torch orders the gates as input, forget, cell, output; ONNX as input, output, forget, cell.
# A GRU has reset, update, new in torch, and update, reset, new in ONNX.
_GATES = {"LSTM": [0, 3, 1, 2], "GRU": [1, 0, 2]}
# Processors without VNNI add pairs of products in 16 bits, which the full range would overflow.
_LARGEST = 63


def _by_gate(cells: Sequence[Any], name: str) -> NDArray[np.float32]:
    """One parameter of both directions, as [direction, gates * hidden, ...] in ONNX's order."""
    both = np.stack([getattr(cell, f"{name}_l0").detach().cpu().numpy() for cell in cells])
    gates = _GATES[cells[0].mode]
    return both.reshape(2, len(gates), -1, *both.shape[2:])[:, gates].reshape(both.shape)


def _biases(cells: Sequence[nn.Module]) -> NDArray[np.float32]:
    return np.concatenate([_by_gate(cells, "bias_ih"), _by_gate(cells, "bias_hh")], 1)


def _layer_weights(lstms: Sequence[nn.Module]) -> dict[str, NDArray[Any]]:
    weights: dict[str, NDArray[Any]] = {"b": _biases(lstms)}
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


def add_gru(graph: Graph, rows: str, grus: Sequence[nn.Module]) -> str:
    """The same as `add_lstm`, for a pair of `nn.GRU`. Their weights keep their precision."""
    recurrent = _by_gate(grus, "weight_hh")
    states = graph.add(
        "GRU",
        rows,
        _by_gate(grus, "weight_ih"),
        recurrent,
        _biases(grus),
        direction="bidirectional",
        hidden_size=recurrent.shape[2],
        linear_before_reset=1,
    )
    return graph.add("Reshape", states, [0, 1, -1])
