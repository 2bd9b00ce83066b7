"""What `tcm_syndrome` saw in a Doc, kept for `tcm_syndrome_rules` and dropped with the Doc."""

from itertools import compress
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray
from spacy.tokens import Doc

from tcm_spacy.components.syndrome.findings import Word
from tcm_spacy.components.syndrome.results import Evidence, SyndromeElement


class Attention(NamedTuple):
    kinds: dict[str, str]  # of each label, in the order of the arrays
    forms: frozenset[str]  # of every word read
    words: list[Word]  # the columns of `weights`: in a long record, only the attended ones
    scores: NDArray[np.float32]  # [label]
    weights: NDArray[np.float32]  # [label, word]

    def elements(self, text: str, scores: NDArray, threshold: float) -> list[SyndromeElement]:
        """The labels whose score reaches the threshold, best first, with their evidence."""
        names = list(self.kinds)
        chosen = sorted(np.flatnonzero(scores >= threshold).tolist(), key=lambda at: -scores[at])
        return [
            SyndromeElement(
                names[at], self.kinds[names[at]], float(scores[at]), self._evidence(text, at)
            )
            for at in chosen
        ]

    def by_word(self) -> dict[str, dict[str, float]]:
        """For every label, the weight of each word that it attends to, over all its mentions."""
        attended: dict[str, dict[str, float]] = {name: {} for name in self.kinds}
        rows = list(attended.values())
        labels, columns = self.weights.nonzero()
        weights = self.weights[labels, columns].tolist()
        for label, column, weight in zip(labels.tolist(), columns.tolist(), weights, strict=True):
            form = self.words[column].form
            rows[label][form] = rows[label].get(form, 0.0) + weight
        return attended

    def _evidence(self, text: str, label: int) -> list[Evidence]:
        weights = self.weights[label].tolist()
        attended = sorted(compress(zip(weights, self.words, strict=True), weights), reverse=True)
        return [Evidence(text[start:end], start, end, w) for w, (_, start, end) in attended]


# Not in user_data: it is large, and would be saved with the Doc.
ATTENTION: WeakKeyDictionary[Doc, Attention] = WeakKeyDictionary()
