"""A linear-chain CRF over BIOES tags that forbids illegal moves and learns from partial labels."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from tcm_spacy.core.nn.bioes import legal_moves, tag_count
from tcm_spacy.core.nn.viterbi import IMPOSSIBLE, Viterbi

_TINY = 1e-30  # keeps the logarithm of an unreachable tag, and so its gradient, finite


class CRF(nn.Module):
    first: Tensor
    moves: Tensor
    last: Tensor

    def __init__(self, *, n_labels: int) -> None:
        super().__init__()
        self.transitions = nn.Parameter(torch.zeros(tag_count(n_labels), tag_count(n_labels)))
        for name, legal in zip(("first", "moves", "last"), legal_moves(n_labels), strict=True):
            self.register_buffer(name, torch.from_numpy(~legal) * IMPOSSIBLE, persistent=False)

    def log_partition(self, emissions: Tensor, lengths: Tensor) -> Tensor:
        """Sum over all legal tag paths through emissions [batch, step, tag], in log space."""
        weights = (self.transitions + self.moves).exp()
        first, *rest = emissions.unbind(1)
        scores = [first + self.first]
        for emission in rest:
            peak = scores[-1].detach().amax(-1, keepdim=True)
            scores.append(((scores[-1] - peak).exp() @ weights + _TINY).log() + (emission + peak))
        final = torch.stack(scores)[lengths - 1, torch.arange(len(lengths))]
        return (final + self.last).logsumexp(-1)

    def loss(
        self, emissions: Tensor, lengths: Tensor, allowed: Tensor, guess_cost: float = 0.0
    ) -> Tensor:
        """Return each sequence's negative log probability of the paths that use only `allowed`
        tags.

        Where "outside" is allowed, every other tag costs `guess_cost`. Without that cost, calling
        everything an entity would agree with partial labels as well as the truth does.
        """
        emissions = emissions.float()
        costs = (allowed[..., :1] * guess_cost).expand_as(emissions).clone()
        costs[..., 0] = 0
        both = torch.cat([emissions, (emissions - costs).masked_fill(~allowed, IMPOSSIBLE)])
        every, agreeing = self.log_partition(both, lengths.repeat(2)).chunk(2)
        return every - agreeing

    def decode(
        self, scores: NDArray[np.float32], stretches: Sequence[tuple[int, int]]
    ) -> NDArray[np.int64]:
        """Return a tag for each row of scores [row, tag]: the best legal path of each stretch."""
        transitions = self.transitions.numpy(force=True)
        return _decoder(transitions.tobytes(), len(transitions))(scores, stretches)


@lru_cache(maxsize=4)
def _decoder(transitions: bytes, n_tags: int) -> Viterbi:
    return Viterbi(np.frombuffer(transitions, np.float32).reshape(n_tags, n_tags))
