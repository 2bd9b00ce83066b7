"""A linear-chain CRF over BIOES tags that forbids illegal moves and learns from partial labels."""

from functools import cache
from itertools import pairwise

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from tcm_spacy.core.nn.bioes import BEGIN, label_count, legal_moves, tag_count

IMPOSSIBLE = -1e4
_TINY = 1e-30  # keeps the logarithm of an unreachable tag, and so its gradient, finite
_FEWEST_IN_BATCH = 6  # fewer sequences are quicker to decode one by one

_Scores = NDArray[np.float32]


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

        It runs in NumPy, which spends far less than torch on each small step.
        """
        moves = (self.transitions + self.moves).numpy(force=True)
        first, last = self.first.numpy(force=True), self.last.numpy(force=True)
        scores = emissions.float().numpy(force=True).transpose(1, 2, 0).copy()
        scores[0] += first[:, None]
        if len(lengths) < _FEWEST_IN_BATCH:
            paths = np.zeros(emissions.shape[:2], dtype=np.int64)
            for at, length in enumerate(lengths.tolist()):
                paths[at, :length] = _best_path(scores[:length, :, at].copy(), moves, last)
            return paths
        return _best_paths(scores, moves, last, lengths.numpy(force=True) - 1)


@cache
def _legal_pairs(n_tags: int) -> tuple[NDArray[np.intp], NDArray[np.intp], NDArray[np.intp]]:
    """The source and target of each legal move, by target, and where each target's moves start."""
    targets, sources = legal_moves(label_count(n_tags))[1].T.nonzero()
    return sources.copy(), targets.copy(), targets.searchsorted(np.arange(n_tags))


def _best_path(scores: _Scores, moves: _Scores, last: _Scores) -> list[int]:
    """Decode one sequence of scores [step, tag], which are overwritten."""
    sources, targets, starts = _legal_pairs(len(moves))
    weights = moves[sources, targets]
    for before, current in pairwise(scores):
        current += np.maximum.reduceat(before[sources] + weights, starts)
    # Going back, only the chosen tag's predecessor is needed: no table of pointers.
    path, onward, into = [], last, moves.T
    for reached in scores[::-1]:
        path.append(int((reached + onward).argmax()))
        onward = into[path[-1]]
    return path[::-1]


def _best_paths(
    scores: _Scores, moves: _Scores, last: _Scores, ends: NDArray[np.int64]
) -> NDArray[np.int64]:
    """Decode scores [step, tag, batch] together, and try only the legal moves.

    The batch is the last axis, so that the maximum over previous tags runs on whole rows.
    """
    opens, _, closes = legal_moves(label_count(len(moves)))
    begins = np.arange(BEGIN, len(moves), 4)
    between = moves[closes][:, opens, None]
    # Within a span, a label's Beginning or Inside is followed by its Inside or End.
    sources, targets = np.stack([begins, begins + 1]), np.stack([begins + 1, begins + 2])
    within = moves[sources[:, None], targets, None]
    opening, closing = np.flatnonzero(opens), np.flatnonzero(closes)[:, None]
    best = np.empty_like(scores[0])
    for before, current in pairwise(scores):
        best[opening] = np.maximum.reduce(before.take(closing, 0) + between)
        best[targets] = np.maximum.reduce(before.take(sources, 0)[:, None] + within)
        current += best
    # An extra column stands for the end of the sequence.
    into = np.concatenate([moves, last[:, None]], axis=1)
    path = np.zeros((len(scores), len(ends)), dtype=np.int64)
    tags = np.zeros(len(ends), dtype=np.int64)
    last_steps = set(ends.tolist())
    for step in range(len(scores) - 1, -1, -1):
        if step in last_steps:
            tags[ends == step] = len(moves)
        path[step] = tags = (scores[step] + into.take(tags, 1)).argmax(0)
    return np.where(np.arange(len(scores)) <= ends[:, None], path.T, 0)
