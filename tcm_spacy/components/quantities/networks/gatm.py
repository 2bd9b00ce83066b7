"""GATM: a BiLSTM over words, graph attention over their tree, and a yes or no for one pair."""

import torch
from torch import Tensor, nn

from tcm_spacy.core.nn.recurrent import BiRNN
from tcm_spacy.core.nn.tagging import FeatureEmbed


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


class GATM(nn.Module):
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

    def forward(self, ids: Tensor, lengths: Tensor, adjacent: Tensor, pair: Tensor) -> Tensor:
        """Scores [batch, 2] for "no link" and "link".

        ids is [batch, word, feature], adjacent [batch, word, word] is symmetric and has no
        loops, and pair [batch, 2] indexes the entity and the quantity.
        """
        vectors = self.embed(ids.flatten(0, 1).T[: len(self.embed.tables)]).unflatten(
            0, ids.shape[:2]
        )
        states = self.rnn(self.dropout(vectors), lengths)
        batch = torch.arange(len(ids), device=ids.device)[:, None]
        in_tree = adjacent.any(-1)
        in_tree[batch, pair] = True
        looped = adjacent | torch.eye(ids.shape[1], dtype=torch.bool, device=ids.device)
        for layer in self.layers:
            states = states + layer(states, looped)
        pooled = states.masked_fill(~in_tree[..., None], -1e4).amax(1)
        return self.output(self.dropout(torch.cat([states[batch, pair].flatten(1), pooled], -1)))
