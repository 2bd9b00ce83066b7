"""Turn the case tagger's probabilities for each character into marks."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from tcm_spacy.components.cases.marks import DETAILS, LISTS, STARTS, Mark
from tcm_spacy.components.cases.model import GROUP_SIZES

Probabilities = NDArray[np.float32]  # [character, class]

# A visit may be said to begin at its date or at its number, so nearby votes are one vote.
_NEAR = 14
_LEAST_START = 0.35
_LEAST_EDGE = 0.25
_LEAST_SPAN = 0.5
_STARTS_END, _LISTS_END, _ = np.cumsum(GROUP_SIZES).tolist()


def probabilities_of(scores: NDArray[np.float32]) -> Probabilities:
    """One softmax for each group of classes."""
    # Over so few classes, it is several times faster when they are not the last axis.
    odds = np.exp(scores.T.clip(-80, 80), order="C")
    for start, end in pairwise((0, _STARTS_END, _LISTS_END, len(odds))):
        odds[start:end] /= odds[start:end].sum(0)
    return odds.T


def decode(probabilities: Probabilities, texts: Sequence[tuple[int, int]]) -> list[list[Mark]]:
    """The marks of each text in order, with offsets into it. `texts` bound their characters."""
    return [_marks(probabilities[start:end]) if start < end else [] for start, end in texts]


def _marks(probabilities: Probabilities) -> list[Mark]:
    return sorted(
        [
            *_starts(probabilities[:, 1:_STARTS_END]),
            *_spans(probabilities[:, _STARTS_END:_LISTS_END], LISTS),
            *_spans(probabilities[:, _LISTS_END:], DETAILS),
        ]
    )


def _starts(votes: Probabilities) -> Iterator[Mark]:
    """Take the strongest character first, with the votes of its neighbours."""
    places, labels = np.nonzero(votes > 0.1)
    for order in np.argsort(-votes[places, labels], kind="stable").tolist():
        at, label = int(places[order]), int(labels[order])
        near = votes[max(at - _NEAR, 0) : at + _NEAR + 1, label]
        if votes[at, label] and (score := float(near.sum())) >= _LEAST_START:
            near[near < 0.9] = 0  # a neighbour that is itself certain stays a mark of its own
            yield Mark(at, at, STARTS[label], min(score, 1.0))


def _spans(probabilities: Probabilities, labels: tuple[str, ...]) -> Iterator[Mark]:
    """Each run of characters that may be labelled is judged as a whole, so no list is torn."""
    inside = np.zeros(len(probabilities) + 2, dtype=bool)
    inside[1:-1] = probabilities[:, 0] < 1 - _LEAST_EDGE
    edges = np.flatnonzero(inside[1:] != inside[:-1]).tolist()
    for start, end in zip(edges[::2], edges[1::2], strict=True):
        votes = probabilities[start:end, 1:]
        for first, last in _parts(votes):
            means = votes[first:last].mean(0)
            if (score := float(means.sum())) >= _LEAST_SPAN:
                yield Mark(start + first, start + last, labels[means.argmax()], score)


def _parts(votes: Probabilities) -> Iterator[tuple[int, int]]:
    """Cut a run where one certain label gives way to another, as from a removal to an addition."""
    best = votes.argmax(1)
    cuts = [0, *(np.flatnonzero(best[1:] != best[:-1]) + 1).tolist(), len(votes)]
    if len(cuts) > 2:
        certain = [(a, best[a]) for a, b in pairwise(cuts) if votes[a:b].max() > 0.8]
        cuts = [0, *(at for (_, one), (at, other) in pairwise(certain) if one != other), len(votes)]
    return pairwise(cuts)
