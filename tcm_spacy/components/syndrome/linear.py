"""The sparse linear path of `tcm_syndrome`: a weight for each feature and element.

With a few thousand labelled records, a network cannot learn what each rare finding means, and a
convex model can. Its features are those of TF-IDF, taken from the findings alone.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import chain
from typing import NamedTuple

import numpy as np
import safetensors.numpy
from numpy.typing import NDArray

from tcm_spacy.components.syndrome.units import Unit
from tcm_spacy.text.alphabet import ALPHABET_SIZE
from tcm_spacy.text.subwords import hashed_row, subword_rows

_HASHES = 2**24  # so many that two features seldom share one; no wording is saved
KEY_LIMIT = ALPHABET_SIZE + _HASHES


class Features(NamedTuple):
    """The hashed features of some records' units, all in a row."""

    keys: NDArray[np.int64]  # [feature]
    counts: NDArray[np.int64]  # [unit]: how many features each has, never none
    lengths: NDArray[np.int64]  # [record]: how many units each has

    def records(self) -> NDArray[np.int64]:
        """[feature]: the record that it belongs to."""
        return np.arange(len(self.lengths)).repeat(self.lengths).repeat(self.counts)


@lru_cache(maxsize=32768)
def _keys(form: str, facts: tuple[str, ...]) -> tuple[int, ...]:
    whole = (hashed_row(f"={fact}", _HASHES) for fact in facts)
    return (*(subword_rows.__wrapped__(form, _HASHES) if form else ()), *whole)


def features_of(records: Sequence[Sequence[Unit]]) -> Features:
    keys = [_keys(form, facts) for units in records for form, facts, _ in units]
    columns = chain.from_iterable(keys), map(len, keys), map(len, records)
    return Features(*(np.fromiter(values, np.int64) for values in columns))


@dataclass(frozen=True)
class LinearPath:
    keys: NDArray[np.int64]  # [row], sorted
    rarity: NDArray[np.float32]  # [row]: the inverse document frequency
    weights: NDArray[np.int8]  # [row, element], in steps of `step`
    step: NDArray[np.float32]  # [1]
    bias: NDArray[np.float32]  # [element]

    def values(self, features: Features) -> tuple[NDArray[np.int64], NDArray[np.float32]]:
        """The row and the value of each feature; 0 for one that is not known.

        Each record's values have unit length, and the mentions of one feature share its value.
        """
        rows = np.searchsorted(self.keys, features.keys).clip(max=len(self.keys) - 1)
        rarity = self.rarity[rows] * (self.keys[rows] == features.keys)
        records = features.records()
        _, inverse, mentions = np.unique(
            records * KEY_LIMIT + features.keys, return_inverse=True, return_counts=True
        )
        shares = rarity / mentions[inverse]
        norms = np.sqrt(np.bincount(records, shares * rarity)) + 1e-6
        return rows, (shares / norms[records]).astype(np.float32)

    def votes(self, features: Features) -> NDArray[np.float32]:
        """[unit, element]: what each unit adds to the log odds, which start at `bias`."""
        rows, values = self.values(features)
        weighted = self.weights[rows] * (values * self.step)[:, None]
        return np.add.reduceat(weighted, features.counts.cumsum() - features.counts)

    def to_bytes(self) -> bytes:
        return safetensors.numpy.save(vars(self))

    @classmethod
    def from_bytes(cls, saved: bytes) -> "LinearPath":
        return cls(**safetensors.numpy.load(saved))
