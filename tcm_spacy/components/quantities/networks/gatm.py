"""GATM: a BiLSTM over words, graph attention over their tree, and a yes or no for one pair."""

from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from tcm_spacy.core.nn.batching import padded_rows
from tcm_spacy.core.nn.graphs import Graph, GraphModule
from tcm_spacy.core.nn.recurrent import BiRNN
from tcm_spacy.core.nn.tagging import FeatureEmbed


class Batch(NamedTuple):
    """Some pairs of a name and a quantity, with the words around them."""

    ids: NDArray[np.int64]  # [word, feature], one pair's words after another's
    lengths: NDArray[np.int64]  # [pair]
    nodes: NDArray[np.int64]  # [pair, node]: the tree's rows of `ids`; first the name and quantity
    adjacent: NDArray[np.bool_]  # [pair, node, node], with loops


class GraphAttention(nn.Module):
    """The layer of Veličković et al., with its heads side by side."""

    def __init__(self, *, width: int, heads: int) -> None:
        super().__init__()
        self.heads = heads
        self.project = nn.Linear(width, width, bias=False)
        self.source = nn.Parameter(torch.randn(heads, width // heads) * 0.1)
        self.target = nn.Parameter(torch.randn(heads, width // heads) * 0.1)

    def forward(self, states: Tensor, adjacent: Tensor) -> Tensor:
        """Update states [batch, word, width] along adjacent [batch, word, word], with loops."""
        values = self.project(states).unflatten(-1, (self.heads, -1)).transpose(1, 2)
        own = (values * self.source[:, None]).sum(-1)
        other = (values * self.target[:, None]).sum(-1)
        scores = nn.functional.leaky_relu(own[..., None] + other[..., None, :], 0.2)
        weights = scores.masked_fill(~adjacent[:, None], -1e4).softmax(-1)
        return nn.functional.elu((weights @ values).transpose(1, 2).flatten(2))

    def add_to(self, graph: Graph, states: str, adjacent: str) -> str:
        """The same in ONNX Runtime, where adjacent is [batch, 1, word, word]."""
        values = graph.add("Reshape", graph.linear(states, self.project), [0, 0, self.heads, -1])
        values = graph.add("Transpose", values, perm=[0, 2, 1, 3])
        own, other = (graph.add("MatMul", values, x[..., None]) for x in (self.source, self.target))
        scores = graph.add("Add", own, graph.add("Transpose", other, perm=[0, 1, 3, 2]))
        scores = graph.add("LeakyRelu", scores, alpha=0.2)
        weights = graph.add("Softmax", graph.add("Where", adjacent, scores, torch.tensor(-1e4)))
        mixed = graph.add("Transpose", graph.add("MatMul", weights, values), perm=[0, 2, 1, 3])
        return graph.add("Elu", graph.add("Reshape", mixed, [0, 0, -1]))


class GATM(GraphModule):
    def __init__(
        self,
        *,
        rows: list[int],
        widths: list[int],
        hidden: int,
        heads: int,
        depth: int,
        dropout: float,
    ) -> None:
        super().__init__()
        self.embed = FeatureEmbed(rows=rows, widths=widths)
        self.dropout = nn.Dropout(dropout)
        self.rnn = BiRNN(input_width=sum(widths), hidden=hidden)
        self.layers = nn.ModuleList(
            GraphAttention(width=self.rnn.width, heads=heads) for _ in range(depth)
        )
        self.output = nn.Linear(3 * self.rnn.width, 2)

    def forward(self, batch: Batch) -> Tensor:
        """Scores [pair, 2] for "no link" and "link"."""
        device = self.output.weight.device
        ids, lengths, nodes, adjacent = (torch.from_numpy(array).to(device) for array in batch)
        starts = lengths.cumsum(0) - lengths
        vectors = padded_rows(self.embed(ids.T[: len(self.embed.tables)]), starts, lengths)
        states = self.rnn(self.dropout(vectors), lengths)
        states = states[torch.arange(len(nodes), device=device)[:, None], nodes - starts[:, None]]
        for layer in self.layers:
            states = states + layer(states, adjacent)
        return self.output(self.dropout(torch.cat([states[:, :2].flatten(1), states.amax(1)], -1)))

    def predict(self, batch: Batch) -> NDArray[np.float32]:
        """The same as `forward`, but in ONNX Runtime."""
        ids, lengths, nodes, adjacent = batch
        return self.run(ids=ids[:, None], lengths=lengths, nodes=nodes, adjacent=adjacent[:, None])

    def export(self) -> tuple[Graph, str]:
        graph = Graph(ids="int64", lengths="int64", nodes="int64", adjacent="bool")
        states = self.rnn.add_for_each(graph, self.embed.add_to(graph, "ids"), "lengths")
        states = graph.add("Gather", graph.add("Squeeze", states, [1]), "nodes")
        for layer in self.layers:
            states = graph.add("Add", states, layer.add_to(graph, states, "adjacent"))  # type: ignore[operator]
        ends = graph.add("Flatten", graph.part(states, 0, 2, 1))
        pooled = graph.add("ReduceMax", states, axes=[1], keepdims=0)
        return graph, graph.linear(graph.add("Concat", ends, pooled, axis=1), self.output)
