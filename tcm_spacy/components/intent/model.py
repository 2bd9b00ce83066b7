"""S-BCN's tower, which queries and intent names share, and the baseline classifier."""

from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from tcm_spacy.components.intent.capsules import CapsuleTower
from tcm_spacy.core.nn.recurrent import BiRNN

COSINE_SCALE = 12.0


class Vectors(NamedTuple):
    """The two vectors of each text, both [text, width].

    Training makes the `intent` vectors of one intent alike, which wipes out the differences that a
    newly added intent may depend on. The `wording` vectors keep them.
    """

    intent: Tensor
    wording: Tensor


class SiameseCapsules(nn.Module):
    """The paper's network, which routes capsules at every character and then takes their mean."""

    def __init__(
        self, *, width: int, hidden: int, wording_width: int, dropout: float, **capsules: int
    ) -> None:
        """`make_siamese_capsules` explains the sizes."""
        super().__init__()
        self.dropout = nn.Dropout(dropout)
        self.context = BiRNN(input_width=width, hidden=hidden) if hidden else None
        width = 2 * hidden or width
        self.tower = CapsuleTower(width=width, **capsules)
        self.wording = nn.Linear(2 * width, wording_width)

    def forward(self, rows: Tensor, lengths: Tensor, *, wording: bool = True) -> Vectors:
        """Pool rows [text, char, width], whose padding may hold anything.

        Without `wording`, that vector has no columns, which saves time where it is not read.
        """
        mask = length_mask(rows, lengths)
        states = self.dropout(rows)
        if self.context is not None:
            states = self.context(states, lengths)
        intent = F.normalize(self.tower(states, mask))
        if not wording:
            return Vectors(intent, intent[:, :0])
        peaks = states.masked_fill(~mask[..., None], -1e4).max(1).values
        pooled = self.wording(torch.cat([peaks, _mean(states, mask)], dim=-1))
        return Vectors(intent, F.normalize(pooled))

    def logits(self, queries: Tensor, names: Tensor) -> Tensor:
        """The scaled cosine [query, intent] between each query and each intent's name."""
        return COSINE_SCALE * queries @ names.T


class PooledClassifier(nn.Module):
    """The baseline: mean pooling and a linear layer. It does not read the intents' names."""

    def __init__(self, *, width: int, n_labels: int, dropout: float) -> None:
        super().__init__()
        self.dropout = nn.Dropout(dropout)
        self.output = nn.Linear(width, n_labels)

    def forward(self, rows: Tensor, lengths: Tensor, *, wording: bool = True) -> Vectors:
        pooled = _mean(self.dropout(rows), length_mask(rows, lengths))
        return Vectors(pooled, F.normalize(pooled))

    def logits(self, queries: Tensor, names: Tensor) -> Tensor:
        return self.output(queries)


def length_mask(rows: Tensor, lengths: Tensor) -> Tensor:
    """For padded rows [text, char, width], whether each [text, char] is a real character."""
    return torch.arange(rows.shape[1], device=rows.device) < lengths[:, None]


def _mean(states: Tensor, mask: Tensor) -> Tensor:
    return (states * mask[..., None]).sum(1) / mask.sum(1, keepdim=True)
