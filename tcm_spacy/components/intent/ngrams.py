"""Hashed character n-grams, which both linear models read: the gate and the early exit."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tcm_spacy.text.alphabet import ngram_ids_up_to

BUCKETS = 2**16
RESERVED = 24  # no n-gram has an id below this, so a model can use those for other features
_DIGITS = str.maketrans("123456789", "0" * 9)


class Ngrams:
    """The n-grams of one to three characters in folded sentences, all hashed in one pass.

    Attributes:
        ids: Their ids [3, position]. Each sentence has a mark before it and after it.
        bounds: The first position of each sentence and the one after its last, in turn.
        values: For each sentence, the value of each of its n-grams, which falls with its length.
    """

    def __init__(self, sentences: Sequence[str]) -> None:
        self.bounds: list[int] = []
        self.values: list[float] = []
        start = 0
        for sentence in sentences:
            length = len(sentence) + 2
            self.bounds += start, start + length
            self.values.append(length**-0.5)
            start += length + 2
        # The n-grams at the end of any text are hashed with these same null characters.
        marked = ("^" + "$\0\0^".join(sentences) + "$\0\0").translate(_DIGITS)
        self.ids = ngram_ids_up_to(marked, 3, BUCKETS - RESERVED).reshape(3, -1) + RESERVED

    def of(self, index: int) -> NDArray[np.int64]:
        """The ids of one sentence."""
        return self.ids[:, self.bounds[2 * index] : self.bounds[2 * index + 1]].ravel()

    def sums(self, table: NDArray[Any]) -> list[Any]:
        """For each sentence, the sum of its n-grams' rows in a table. Ids wrap around its end."""
        by_position = np.add.reduce(table.take(self.ids, 0, mode="wrap"), dtype=np.float32)
        return np.add.reduceat(by_position, self.bounds)[::2].tolist()
