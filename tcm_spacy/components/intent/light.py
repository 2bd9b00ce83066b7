"""The default network: S-BCN with the characters pooled before the capsules.

The paper routes capsules at every character. Routing once for each query costs a fraction of that,
and the whole network then predicts as one small ONNX graph.
"""

from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional as F

from tcm_spacy.components.intent.capsules import add_routing, add_squash, route, squash, windows
from tcm_spacy.components.intent.model import COSINE_SCALE, Vectors, length_mask
from tcm_spacy.core.nn.graphs import Graph, GraphModule
from tcm_spacy.core.nn.recurrent import SequenceDropout

_WINDOW = 3
# Processors without VNNI add pairs of products in 16 bits, which the full range would overflow.
_LARGEST = 63


class LightCapsules(GraphModule):
    """Convolutions, pooling, primary capsules and routed capsules.

    `make_light_capsules` explains the sizes.
    """

    def __init__(
        self,
        *,
        width: int,
        filters: int,
        depth: int,
        primary_capsules: int,
        routed_capsules: int,
        capsule_dim: int,
        iterations: int,
        wording_width: int,
        dropout: float,
    ) -> None:
        super().__init__()
        self.capsule_dim, self.iterations = capsule_dim, iterations
        self.dropout = SequenceDropout(dropout)
        widths = [width] + [filters] * (depth - 1)
        self.convolutions = nn.ModuleList(nn.Linear(_WINDOW * own, filters) for own in widths)
        self.hidden = nn.Linear(filters, filters)
        self.primary = nn.Linear(filters, primary_capsules * capsule_dim)
        shape = (routed_capsules, capsule_dim, capsule_dim)
        self.transforms = nn.Parameter(torch.randn(shape) * capsule_dim**-0.5)
        self.wording = nn.Linear(filters, wording_width)

    def forward(self, rows: Tensor, lengths: Tensor, *, wording: bool = True) -> Vectors:
        """Pool rows [text, char, width], whose padding may hold anything."""
        keep = length_mask(rows, lengths)[..., None]
        states = self.dropout(rows) * keep
        for layer, convolution in enumerate(self.convolutions):
            found = convolution(windows(states, _WINDOW)).relu() * keep
            states = states + found if layer else found
        peaks = states.max(1).values  # no state is negative, so padding never wins
        primary = self.primary(self.hidden(peaks).relu()).float()
        children = squash(primary.unflatten(-1, (-1, self.capsule_dim)))
        parents = route(children, self.transforms, iterations=self.iterations)
        return Vectors(F.normalize(parents.flatten(1)), F.normalize(self.wording(peaks)))

    def logits(self, queries: Tensor, names: Tensor) -> Tensor:
        """The scaled cosine [query, intent] between each query and each intent's name."""
        return COSINE_SCALE * queries @ names.T

    def export(self) -> tuple[Graph, str]:
        """A graph that gives the probabilities [query, intent], and reads each query by itself.

        Its inputs are the queries' `rows` [char, width] and `lengths`, and the matrix `names`,
        which turns a query's intent vector into logits.
        """
        graph = Graph(query="float32")
        add, states = graph.add, "query"
        for layer, convolution in enumerate(self.convolutions):
            found = add("Relu", _add_linear(graph, graph.windows(states, _WINDOW, 0), convolution))
            states = add("Add", states, found) if layer else found
        hidden = add("Relu", _add_linear(graph, add("ReduceMax", states, axes=[0]), self.hidden))
        primary = add("Reshape", _add_linear(graph, hidden, self.primary), [-1, self.capsule_dim])
        children = add_squash(graph, primary)
        parents = add_routing(graph, children, self.transforms, iterations=self.iterations)
        intent = add("LpNormalization", add("Reshape", parents, [1, -1]))
        probabilities = add("Softmax", add("MatMul", intent, "names"))
        whole = Graph(rows="float32", lengths="int64", names="float32")
        return whole, whole.each_piece("rows", "lengths", graph, probabilities)


def _add_linear(graph: Graph, rows: str, layer: Any) -> str:
    """Apply an `nn.Linear` with 8-bit weights, which are a quarter as much to fetch from memory."""
    weights = layer.weight.numpy(force=True).T
    scale = np.maximum(np.abs(weights).max(axis=0), 1e-8) / _LARGEST
    rounded = np.round(weights / scale).astype(np.int8)
    return graph.add("com.microsoft.DynamicQuantizeMatMul", rows, rounded, scale, "", layer.bias)
