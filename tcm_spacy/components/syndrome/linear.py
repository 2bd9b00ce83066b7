"""The sparse linear path of `tcm_syndrome`: a weight for each feature and element.

With a few thousand labelled records, a network cannot learn what each rare finding means, and a
convex model can. Its features are those of TF-IDF, taken from the findings alone.
"""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from functools import cached_property, lru_cache
from itertools import chain, islice
from typing import NamedTuple
from zlib import crc32

import numpy as np
import safetensors.numpy
from numpy.typing import NDArray

from tcm_spacy.components.syndrome.findings import Kind
from tcm_spacy.components.syndrome.units import Unit
from tcm_spacy.text.alphabet import ALPHABET_SIZE, char_ids, ngram_ids

_HASHES = 2**24  # so many that two features seldom share one; no wording is saved
KEY_LIMIT = ALPHABET_SIZE + _HASHES
# The qualities of a tongue (舌), coating (苔) or pulse (脉) come in any order, so each one is also
# paired with that first character.
_HEADS = tuple("舌苔脉")
_COMPLAINT = 2  # findings


class Features(NamedTuple):
    """The hashed features of some records' units, all in a row."""

    keys: NDArray[np.int64]  # [feature]
    counts: NDArray[np.int64]  # [unit]: how many features each has, never none
    lengths: NDArray[np.int64]  # [record]: how many units each has
    mentions: NDArray[np.int64]  # [unit]: how often its record has it

    def records(self) -> NDArray[np.int64]:
        """[feature]: the record that it belongs to."""
        return np.arange(len(self.lengths)).repeat(self.lengths).repeat(self.counts)

    def sums(
        self, table: NDArray[np.float32], rows: NDArray[np.int64], scales: NDArray[np.float32]
    ) -> NDArray[np.float32]:
        """[unit, column]: the sum of each unit's rows of a table, each times its scale."""
        scaled = table.take(rows, 0)
        scaled *= scales[:, None]
        return np.add.reduceat(scaled, self.counts.cumsum() - self.counts)

    def padded(self, values: NDArray[np.float32], fill: float = 0) -> NDArray[np.float32]:
        """Turn values [unit, column] into [record, unit, column]."""
        if len(self.lengths) == 1:
            return values[None]
        is_unit = np.arange(self.lengths.max()) < self.lengths[:, None]
        padded = np.full((*is_unit.shape, values.shape[1]), fill, "f")
        padded[is_unit] = values
        return padded


@lru_cache(maxsize=32768)
def _hashes(form: str, facts: tuple[str, ...]) -> tuple[int, ...]:
    """Those of a unit's facts and its whole wording, and the pairs with a tongue or pulse."""
    parts = [*map("=".__add__, facts)]
    if len(form) > 2:
        parts.append(form)
    if form.startswith(_HEADS):
        parts += map(form[0].__add__, form[1:])
    return tuple(map(crc32, map(str.encode, parts)))


def _facts_with_complaint(units: Sequence[Unit]) -> list[tuple[str, ...]]:
    """Each unit's facts. The first findings are the chief complaint, and also count as that."""
    facts = [unit.facts for unit in units]
    affirmed = (at for at, unit in enumerate(units) if unit.finding.kind >= Kind.PHRASE)
    for at in islice(affirmed, _COMPLAINT):
        facts[at] = _as_complaint(units[at].form, facts[at])
    return facts


@lru_cache(maxsize=4096)
def _as_complaint(form: str, facts: tuple[str, ...]) -> tuple[str, ...]:
    return (*facts, *map("^".__add__, (*facts, *form)))


def features_of(records: Sequence[Sequence[Unit]]) -> Features:
    """Each unit's characters and pairs of characters, then its other hashes."""
    forms = [unit.form for units in records for unit in units]
    facts = chain.from_iterable(map(_facts_with_complaint, records))
    chars, hashes = "".join(forms), list(map(_hashes, forms, facts))
    widths, others = np.array([list(map(len, forms)), list(map(len, hashes))], np.int64)
    grams = np.array([char_ids(chars), ALPHABET_SIZE + ngram_ids(chars, 2, _HASHES)]).T.ravel()
    # A unit's last character makes no pair with the next unit.
    grams = np.delete(grams, 2 * widths.cumsum()[widths > 0] - 1)
    sizes = np.array([np.maximum(2 * widths - 1, 0), others]).T
    is_gram = np.array([True, False] * len(forms)).repeat(sizes.ravel())
    keys = np.empty(len(is_gram), np.int64)
    keys[is_gram] = grams
    keys[~is_gram] = ALPHABET_SIZE + np.fromiter(chain.from_iterable(hashes), np.int64) % _HASHES
    lengths = np.fromiter(map(len, records), np.int64)
    mentions = np.array([unit.finding.mentions for units in records for unit in units], np.int64)
    return Features(keys, sizes.sum(1), lengths, mentions)


@dataclass(frozen=True)
class LinearPath:
    keys: NDArray[np.int64]  # [row], sorted
    rarity: NDArray[np.float32]  # [row]: the inverse document frequency
    weights: NDArray[np.int8]  # [row, element], in steps of `step`
    step: NDArray[np.float32]  # [1]
    bias: NDArray[np.float32]  # [element]

    def values(self, features: Features) -> tuple[NDArray[np.int64], NDArray[np.float32]]:
        """The row and the value of each feature; 0 for one that is not known.

        A feature's value grows with the logarithm of its mentions, which share it. Each record's
        values have unit length.
        """
        # In the order of their keys the features are looked up faster, and repeats lie together.
        records, size = features.records(), len(features.keys)
        pairs = features.keys * len(features.lengths) + records
        order = pairs.argsort()
        pairs = pairs[order]
        keys, records = features.keys[order], records[order]
        found = self.keys[:-1].searchsorted(keys)
        rarity = self.rarity[found] * (self.keys[found] == keys)
        group = np.concatenate(([0], pairs[1:] != pairs[:-1])).cumsum()
        own = features.mentions.repeat(features.counts)[order]
        mentions = np.bincount(group, own)
        whole = rarity * (1 + np.log(mentions))[group]
        shares = whole * own / mentions[group]
        norms = np.sqrt(np.bincount(records, shares * whole)) + 1e-6
        rows, values = np.empty(size, np.int64), np.empty(size, np.float32)
        rows[order], values[order] = found, shares / norms[records]
        return rows, values

    def votes(self, features: Features) -> NDArray[np.float32]:
        """[unit, element]: what each unit adds to the log odds, which start at `bias`."""
        return features.sums(self._table, *self.values(features))

    @cached_property
    def _table(self) -> NDArray[np.float32]:
        return self.weights * self.step

    def to_bytes(self) -> bytes:
        return safetensors.numpy.save({f.name: getattr(self, f.name) for f in fields(self)})

    @classmethod
    def from_bytes(cls, saved: bytes) -> "LinearPath":
        return cls(**safetensors.numpy.load(saved))
