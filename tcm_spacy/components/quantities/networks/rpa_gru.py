"""RPA-GRU: a BiGRU, attention that knows each character's place beside an entity, and a CRF."""

import torch
from torch import Tensor, nn

from tcm_spacy.core.nn.bioes import tag_count
from tcm_spacy.core.nn.crf import CRF
from tcm_spacy.core.nn.graphs import Graph
from tcm_spacy.core.nn.recurrent import BiRNN
from tcm_spacy.core.nn.sequences import SequenceNetwork
from tcm_spacy.core.nn.tagging import FeatureEmbed


class RelativePositionAttention(nn.Module):
    """Self-attention in which a character's key holds its relative-position vector."""

    def __init__(self, *, width: int, key_width: int, n_positions: int) -> None:
        super().__init__()
        self.queries = nn.Linear(width, key_width)
        self.keys = nn.Linear(width, key_width, bias=False)
        self.positions = nn.Embedding(n_positions, key_width)

    def forward(self, states: Tensor, positions: Tensor, lengths: Tensor) -> Tensor:
        """Update states [batch, step, width], given position ids [batch, step]."""
        real = torch.arange(states.shape[1], device=states.device) < lengths[:, None]
        keys = self.keys(states) + self.positions(positions)
        return nn.functional.scaled_dot_product_attention(
            self.queries(states), keys, states, attn_mask=real[:, None]
        )

    def add_to(self, graph: Graph, states: str, positions: str) -> str:
        """The same for one sequence of states [step, width] and position ids [step]."""
        placed = graph.add("Gather", self.positions.weight, positions)
        keys = graph.add("Add", graph.linear(states, self.keys), placed)
        queries, scale = graph.linear(states, self.queries), self.keys.out_features**-0.5
        scores = graph.add("Gemm", queries, keys, alpha=scale, transB=1)
        return graph.add("MatMul", graph.add("Softmax", scores), states)


class RPAGRU(SequenceNetwork):
    input_type = "int64"

    def __init__(
        self,
        *,
        rows: list[int],
        widths: list[int],
        n_positions: int,
        n_labels: int,
        hidden: int,
        key_width: int,
        dropout: float,
    ) -> None:
        super().__init__()
        self.embed = FeatureEmbed(rows=rows, widths=widths)
        self.dropout = nn.Dropout(dropout)
        self.rnn = BiRNN(input_width=sum(widths), hidden=hidden, cell="gru")
        self.attention = RelativePositionAttention(
            width=self.rnn.width, key_width=key_width, n_positions=n_positions
        )
        self.output = nn.Linear(2 * self.rnn.width, tag_count(n_labels))
        self.crf = CRF(n_labels=n_labels)

    def forward(self, ids: Tensor, lengths: Tensor) -> Tensor:
        """Map ids [batch, step, feature], the position last, to scores [batch, step, tag]."""
        vectors = self.embed(ids[..., :-1].flatten(0, 1).T).unflatten(0, ids.shape[:2])
        states = self.rnn(self.dropout(vectors), lengths)
        attended = self.attention(states, ids[..., -1], lengths)
        return self.output(self.dropout(torch.cat([states, attended], dim=-1)))

    def add_to(self, graph: Graph, rows: str) -> str:
        states = graph.add("Squeeze", self.rnn.add_to(graph, self.embed.add_to(graph, rows)), [1])
        positions = graph.add("Reshape", graph.part(rows, -1, None, 2), [-1])
        both = graph.add("Concat", states, self.attention.add_to(graph, states, positions), axis=1)
        return graph.add("Unsqueeze", graph.linear(both, self.output), [1])
