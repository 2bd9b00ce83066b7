"""Find the best legal paths of BIOES tags through many short sequences at once.

It runs in NumPy, which spends far less than torch on each small step.
"""

from collections.abc import Sequence
from itertools import accumulate, pairwise

import numpy as np
from numpy.typing import NDArray

from tcm_spacy.core.nn.bioes import BEGIN, END, INSIDE, SINGLE, label_count, legal_moves

IMPOSSIBLE = -1e4
_FEW_MOVES = 3300  # so few are quicker to try than to sort out the legal ones

_Scores = NDArray[np.float32]


class Viterbi:
    """A decoder for one matrix of transition scores [from, to].

    Inside it the tags are sorted by their place in a span, so that each group of them is a slice.
    """

    def __init__(self, transitions: _Scores) -> None:
        n_tags, n_labels = len(transitions), label_count(len(transitions))
        places = (np.arange(place, n_tags, 4) for place in (SINGLE, BEGIN, INSIDE, END))
        self._order = order = np.concatenate([[0], *places])
        first, legal, last = (np.float32(IMPOSSIBLE) * ~mask for mask in legal_moves(n_labels))
        self._first, self._moves = first[order], (transitions + legal)[order][:, order]
        # An extra row stands for the end of a sequence.
        self._into = np.vstack([self._moves.T, last[order]])
        self._closing = np.flatnonzero(last[order] == 0)
        self._opening = slice(0, 1 + 2 * n_labels)
        self._between = self._moves[self._closing][:, None, self._opening]
        # Within a span, a label's Beginning or Inside is followed by its Inside or End.
        self._unfinished = slice(1 + n_labels, 1 + 3 * n_labels)
        self._continuing = slice(1 + 2 * n_labels, n_tags)
        within = self._moves[self._unfinished, self._continuing].reshape(2, n_labels, 2, n_labels)
        self._within = within.diagonal(axis1=1, axis2=3).copy()

    def __call__(self, scores: _Scores, stretches: Sequence[tuple[int, int]]) -> NDArray[np.int64]:
        """Return the tag of each row of scores [row, tag], decoding each stretch by itself."""
        starts, ends = np.array(sorted(stretches, key=lambda s: s[0] - s[1])).T
        # The rows are laid out step by step. The longest sequences come first at each step.
        steps, sequences = (np.arange(ends[0] - starts[0])[:, None] < ends - starts).nonzero()
        rows = starts[sequences] + steps
        reached = scores[rows].take(self._order, 1)
        bounds = list(pairwise(accumulate(np.bincount(steps).tolist(), initial=0)))
        by_step = [reached[start:end] for start, end in bounds]
        by_step[0] += self._first
        for before, current in pairwise(by_step):
            self._advance(before[: len(current)], current)
        # Going back, only the chosen tag's predecessor is needed: no table of pointers.
        tags, chosen = np.full(len(starts), len(self._moves)), []
        for current in reversed(by_step):
            chosen.append((current + self._into.take(tags[: len(current)], 0)).argmax(1))
            tags[: len(current)] = chosen[-1]
        path = np.zeros(len(scores), dtype=np.int64)
        path[rows] = self._order[np.concatenate(chosen[::-1])]
        return path

    def _advance(self, before: _Scores, current: _Scores) -> None:
        """Add to each of the scores [sequence, tag] the best way of getting there."""
        if len(current) * self._moves.size <= _FEW_MOVES:
            current += np.maximum.reduce(before[:, :, None] + self._moves, 1)
            return
        closed = before.T.take(self._closing, 0)[:, :, None]
        current[:, self._opening] += np.maximum.reduce(closed + self._between)
        going_on = before[:, self._unfinished].reshape(len(before), 2, 1, -1) + self._within
        best = np.maximum(going_on[:, 0], going_on[:, 1])
        current[:, self._continuing] += best.reshape(len(before), -1)
