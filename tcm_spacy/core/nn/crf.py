"""A linear-chain CRF over BIOES tags that forbids illegal moves and learns from partial labels."""

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from tcm_spacy.core.nn.bioes import legal_moves, tag_count

IMPOSSIBLE = -1e4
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

    def decode(self, emissions: Tensor, lengths: Tensor) -> NDArray[np.int64]:
        """Return the best legal tag path [batch, step] by the Viterbi algorithm, padded with tag 0.

        It runs in NumPy, which spends far less than torch on each small step. The batch is the last
        axis, so that the maximum over previous tags runs on whole rows.
        """
        scores = emissions.detach().permute(1, 2, 0).float().cpu().numpy().copy()
        moves = (self.transitions + self.moves).detach().cpu().numpy()
        ends = lengths.cpu().numpy() - 1
        scores[0] += self.first.cpu().numpy()[:, None]
        columns = moves[:, :, None]
        for before, current in zip(scores[:-1, :, None], scores[1:], strict=True):
            current += np.maximum.reduce(before + columns)
        # Going back, only the chosen tag's predecessor is needed: no table of pointers.
        # An extra column stands for the end of the sequence.
        into = np.concatenate([moves, self.last.cpu().numpy()[:, None]], axis=1)
        path = np.zeros((len(scores), len(ends)), dtype=np.int64)
        tags = np.zeros(len(ends), dtype=np.int64)
        last_steps = set(ends.tolist())
        for step in range(len(scores) - 1, -1, -1):
            if step in last_steps:
                tags[ends == step] = len(moves)
            path[step] = tags = (scores[step] + into.take(tags, 1)).argmax(0)
        return np.where(np.arange(len(scores)) <= ends[:, None], path.T, 0)
