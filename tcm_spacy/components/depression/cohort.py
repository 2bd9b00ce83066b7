"""How often each group of records affirms each symptom class, and which classes come together."""

from collections import Counter, defaultdict
from collections.abc import Sequence, Set
from itertools import combinations
from typing import NamedTuple

from tcm_spacy.core.intervals import wilson_interval


class Rate(NamedTuple):
    group: str
    category: str
    records: int
    affirming: int
    rate: float
    low: float  # the 95% Wilson interval
    high: float


class Pair(NamedTuple):
    first: str
    second: str
    together: int
    jaccard: float  # of the records with either, the share with both
    lift: float  # against what chance would give


class Cohort:
    """Counts symptom classes by group. It keeps no records, so its memory does not grow."""

    def __init__(self, classes: Sequence[str]) -> None:
        self.classes = list(classes)
        self.sizes: Counter[str] = Counter()
        self.totals: Counter[str] = Counter()
        self._by_group: defaultdict[str, Counter[str]] = defaultdict(Counter)
        self._together: Counter[tuple[str, str]] = Counter()

    def add(self, group: str, affirmed: Set[str]) -> None:
        present = [category for category in self.classes if category in affirmed]
        self.sizes[group] += 1
        self.totals.update(present)
        self._by_group[group].update(present)
        self._together.update(combinations(present, 2))

    def rates(self, group: str) -> list[Rate]:
        size, counts = self.sizes[group], self._by_group[group]
        return [
            Rate(group, c, size, counts[c], counts[c] / size, *wilson_interval(counts[c], size))
            for c in self.classes
        ]

    def pairs(self) -> list[Pair]:
        """The pairs of classes that occur together in any group's records, the commonest first."""
        size, totals = self.sizes.total(), self.totals
        return [
            Pair(a, b, n, n / (totals[a] + totals[b] - n), n * size / (totals[a] * totals[b]))
            for (a, b), n in self._together.most_common()
        ]
