"""Find the names in a code table that are like a diagnosis, and describe how each is like it."""

import math
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from tcm_spacy.components.codes.builtin import categories_named_in
from tcm_spacy.components.codes.wording import grams, implied_words, names_in, reworded, sides_in

_NEAREST = 300  # names, among which the candidates are chosen
_CANDIDATES = 60
_OF_ONE_CATEGORY = 4


class Entry(NamedTuple):
    code: str
    name: str
    wording: str


class Candidate(NamedTuple):
    entry: Entry
    features: dict[str, float]


def category_of(code: str) -> str:
    """The three characters that head an ICD code. A morphology code (M8140/3) stands alone."""
    return code if "/" in code else code[:3]


class NameIndex:
    """An inverted index from characters and their pairs to the names of a table."""

    def __init__(self, rows: Iterable[Sequence[str]]) -> None:
        # Editions repeat a name at each level (R51, R51.x01), and hospitals record the finest.
        finest: dict[tuple[str, frozenset[str], str], Entry] = {}
        for code, name in sorted(rows, key=lambda row: -len(row[0])):
            for wording in filter(None, map(reworded, names_in(name))):
                key = wording, sides_in(name), category_of(code)
                finest.setdefault(key, Entry(code, name, wording))
        self.entries = list(finest.values())
        _, self._categories, self._sizes = np.unique(
            [category for *_, category in finest], return_inverse=True, return_counts=True
        )
        postings = defaultdict(list)
        for number, entry in enumerate(self.entries):
            for gram in grams(entry.wording):
                postings[gram].append(number)
        self._postings = {gram: np.array(found, np.int32) for gram, found in postings.items()}
        size = len(self.entries) + 1
        self._rarity = {gram: math.log(1 + size / len(found)) for gram, found in postings.items()}
        self._weights = self._shared_weight(postings)

    def _shared_weight(self, wanted: Iterable[str]) -> np.ndarray:
        """For each name, the summed rarity of the wanted grams that it holds."""
        total = np.zeros(len(self.entries))
        for gram in sorted(wanted):
            if gram in self._postings:
                total[self._postings[gram]] += self._rarity[gram]
        return total

    def _weight(self, some: Iterable[str]) -> float:
        return math.fsum(self._rarity.get(gram, 0.0) for gram in some)

    def candidates(self, diagnosis: str) -> list[Candidate]:
        """The names most like a diagnosis, each with the features that the ranking weighs."""
        wording = reworded(diagnosis)
        typed = grams(wording)
        meant = typed.union(*map(grams, implied_words(wording)))
        shared = (self._shared_weight(typed) + self._shared_weight(meant)) / 2
        likeness = shared / (self._weights + 0.15 * self._weight(typed))
        hits = np.flatnonzero(shared)
        nearest = hits[np.argsort(-likeness[hits], kind="stable")[:_NEAREST]].tolist()
        groups = defaultdict(list)
        for number in nearest:
            groups[self._categories[number]].append(number)
        chosen = [n for n in nearest if n in groups[self._categories[n]][:_OF_ONE_CATEGORY]]
        named, support = categories_named_in(diagnosis), self._support(set(wording))
        found = []
        for number in chosen[:_CANDIDATES]:
            entry, category = self.entries[number], self._categories[number]
            votes = ((likeness[groups[category]] / likeness[nearest[0]]) ** 3).sum()
            features = self._features(wording, typed, meant, entry)
            features["likeness"] = 3 * float(likeness[number])
            features["category votes"] = math.log(votes + 0.1)
            features["category size"] = math.log(self._sizes[category])
            features["category named"] = category_of(entry.code) in named
            features["category holds"], features["category favours"] = support[:, category].tolist()
            found.append(Candidate(entry, features))
        return found

    def _support(self, chars: set[str]) -> np.ndarray:
        """How many of these characters each category holds, and how typical of it they are."""
        support = np.zeros((2, len(self._sizes)))
        for char in sorted(chars & self._postings.keys()):
            counts = np.bincount(self._categories[self._postings[char]], minlength=len(self._sizes))
            support[0] += (counts > 0) * self._rarity[char]
            support[1] += np.sqrt(counts / self._sizes) * self._rarity[char]
        return 3 * support / (self._weight(chars) or 1)

    def _features(
        self, wording: str, typed: set[str], meant: set[str], entry: Entry
    ) -> dict[str, float]:
        """A sign marks the features of single grams: + the name adds it, = both hold it,
        - the name lacks it, @ the diagnosis holds it and the code starts so.
        """
        name, code, own = entry.wording, entry.code, grams(entry.wording)
        chapter = "/" if "/" in code else code[:2]
        added, left = set(name) - meant, set(wording) - own
        of_name = self._weight(set(name) & meant) / self._weight(set(name))
        return {
            "bias": 3,
            "of name": 3 * of_name,
            "of name, squared": 3 * of_name**2,
            "of name, typed": 3 * self._weight(own & typed) / self._weight(own),
            "of name, meant": 3 * self._weight(own & meant) / self._weight(own),
            "of diagnosis": 3 * self._weight(own & typed) / (self._weight(typed) or 1),
            "of characters": 3 - 3 * self._weight(left) / (self._weight(set(wording)) or 1),
            "added": math.log1p(len(added)),
            "added weight": self._weight(added) / math.log(len(self.entries) + 1),
            "nothing added": not added,
            "nothing left": not left,
            "same": name == wording,
            "inside": name in wording,
            "same end": wording.endswith(name[-2:]),
            "same start": wording.startswith(name[:2]),
            "head is meant": name[-1] in meant,
            "length": math.log(len(name)),
            "morphology": "/" in code,
            "heading": len(code) <= 5,
            **{f"+{gram}": 1 for gram in own - meant},
            **{f"={gram}": 1 for gram in own & meant},
            **{f"-{char}": 1 for char in left},
            **{f"@{part}{char}": 1 for part in (chapter[0], chapter) for char in wording},
        }
