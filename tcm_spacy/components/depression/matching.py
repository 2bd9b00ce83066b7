"""Match phrases to the nearest seed by the cosine of their vectors."""

import re
from bisect import bisect_right
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import chain
from typing import NamedTuple

import numpy as np
from ahocorasick_rs import AhoCorasick
from numpy.typing import NDArray

from tcm_spacy.components.depression.candidates import (
    CLAUSE,
    LONGEST_PHRASE,
    CandidateFinder,
    Candidates,
    whole,
)
from tcm_spacy.components.depression.gate import Gate
from tcm_spacy.components.depression.seeds import Seeds
from tcm_spacy.text.folding import fold

# One vector of unit length for each candidate.
Encode = Callable[[Candidates], NDArray[np.float32]]

CACHED_CLAUSES = 20_000
_DENIAL = re.compile("[不没无未]")
_BATCH_CHARS = 1_500
# A run without punctuation is read in windows that overlap by more than any phrase and its context.
_WINDOW, _STEP = 160, 160 - 3 * LONGEST_PHRASE


class PhraseMatch(NamedTuple):
    start: int
    end: int
    category: str
    score: float
    seed: str


@dataclass(frozen=True)
class Thresholds:
    """The cosine that a match must reach: `epsilon`, unless its class is in `by_class`."""

    epsilon: float
    by_class: Mapping[str, float] = field(default_factory=dict)

    def of(self, category: str) -> float:
        return self.by_class.get(category, self.epsilon)


class _Window(NamedTuple):
    chars: str
    offset: int
    own: range  # where the matches that it answers for begin


class Matcher:
    """Finds the candidate phrases whose vectors are near enough to a seed's.

    Args:
        seeds: The example phrases of each class.
        encode: Gives the unit vectors of candidates.
        thresholds: The cosine that a match must reach.
        phrases: Known phrases, which are candidates wherever they occur.
        word_runs: Whether every short run of words is a candidate too.
        literal: Seeds that match with a score of 1 wherever they stand, in any context.
        explicit: Finds seeds that match likewise, but only where the encoder has found nothing.
        gate: Chooses the clauses that are read. By default all are.
        accepts: If given, it may refuse a match, from its phrase, class and score.
    """

    def __init__(
        self,
        seeds: Seeds,
        encode: Encode,
        thresholds: Thresholds,
        *,
        phrases: Sequence[str] = (),
        word_runs: bool = False,
        literal: Collection[str] = (),
        explicit: re.Pattern[str] | None = None,
        gate: Gate | None = None,
        accepts: Callable[[str, str, float], bool] | None = None,
    ) -> None:
        self._seeds = [(category, seed) for category, group in seeds.items() for seed in group]
        folded = [fold(seed) for _, seed in self._seeds]
        self._literal = {folded[i]: i for i, (_, seed) in enumerate(self._seeds) if seed in literal}
        self._encode, self._explicit = encode, explicit
        self._class_of = {text: name for text, (name, _) in zip(folded, self._seeds, strict=True)}
        self._gate, self._accepts = gate or Gate(), accepts
        self._cores = AhoCorasick([seed.removeprefix("很") or seed for seed in folded])
        self._candidates = CandidateFinder([*phrases, *folded], word_runs=word_runs)
        self._vectors = np.ascontiguousarray(encode(whole(folded)).T)
        self._needed = np.array([thresholds.of(name) for name, _ in self._seeds], dtype=np.float32)
        if self._literal and phrases:
            # To a small encoder, much that it was not taught to tell apart looks alike. So a new
            # seed must be nearer to its match than it is to almost any ordinary phrase.
            columns = list(self._literal.values())
            ordinary = encode(whole(phrases[::4])) @ self._vectors[:, columns]
            floor = np.minimum(np.quantile(ordinary, 0.998, axis=0) + 0.02, 0.99)
            self._needed[columns] = np.maximum(self._needed[columns], floor)
        self._cache: dict[str, list[PhraseMatch]] = {}

    def __call__(self, texts: Sequence[str]) -> list[list[PhraseMatch]]:
        """For each folded text, its matches in order, none overlapping."""
        clauses = [CLAUSE.findall(text) for text in texts]
        passed = self._gate(list(chain.from_iterable(clauses)))
        if not passed:
            return [[] for _ in texts]
        windows = {clause: list(_windows(clause)) for clause in passed}
        found = self._lookup(window.chars for group in windows.values() for window in group)
        matches = {clause: list(_joined(group, found)) for clause, group in windows.items()}
        matches = {clause: group for clause, group in matches.items() if group}
        return [
            [] if matches.keys().isdisjoint(own) else list(_placed(text, own, matches))
            for text, own in zip(texts, clauses, strict=True)
        ]

    def _denial_length(self, phrase: str) -> int:
        """How many characters to cut off a match that begins with a denial.

        In 不想死 (do not want to die), only 想死 stays, and the context engine then marks it
        denied.
        """
        cores = self._cores.find_matches_as_indexes(phrase, overlapping=True)
        first = min((start for _, start, _ in cores), default=0)
        return first if _DENIAL.search(phrase, 0, first) else 0

    def _lookup(self, clauses: Iterable[str]) -> dict[str, list[PhraseMatch]]:
        cache = self._cache
        wanted = dict.fromkeys(clauses)
        found = {clause: cache[clause] for clause in wanted if clause in cache}
        for batch in _batches(clause for clause in wanted if clause not in found):
            new = dict(zip(batch, self._match(batch), strict=True))
            found |= new
            if len(self._cache) + len(new) > CACHED_CLAUSES:
                self._cache = {}
            self._cache |= new
        return found

    def _match(self, clauses: list[str]) -> list[list[PhraseMatch]]:
        matches: list[list[PhraseMatch]] = [[] for _ in clauses]
        candidates = self._candidates(clauses)
        if not len(candidates.starts):
            return matches
        margins = self._encode(candidates) @ self._vectors - self._needed
        if self._literal:
            for row, phrase in enumerate(candidates.phrases()):
                if (column := self._literal.get(phrase)) is not None:
                    margins[row, column] = 1 - self._needed[column]
        best = margins.max(axis=1)
        rows = np.flatnonzero(best >= 0)
        # Rounded, so that the order does not hang on the arithmetic of one batch.
        rows = rows[np.argsort(-best[rows].round(4), kind="stable")]
        offsets = whole(clauses).starts.tolist()

        def keep(start: int, end: int, category: str, score: float, seed: str) -> None:
            clause = bisect_right(offsets, start) - 1
            shift = offsets[clause]
            matches[clause].append(PhraseMatch(start - shift, end - shift, category, score, seed))

        taken = bytearray(len(candidates.text))
        for row, start, end in zip(
            rows.tolist(),
            candidates.starts[rows].tolist(),
            candidates.ends[rows].tolist(),
            strict=True,
        ):
            if 1 in taken[start:end]:
                continue
            nearest, phrase = margins[row].argmax(), candidates.text[start:end]
            category, seed = self._seeds[nearest]
            score = min(round(float(best[row] + self._needed[nearest]), 3), 1.0)
            if self._accepts and not self._accepts(phrase, category, score):
                continue
            taken[start:end] = b"\1" * (end - start)
            start += self._denial_length(phrase)
            keep(start, end, category, score, seed)
        for word in self._explicit.finditer(candidates.text) if self._explicit else ():
            if word[0] in self._class_of and 1 not in taken[word.start() : word.end()]:
                keep(*word.span(), self._class_of[word[0]], 1.0, word[0])
        return [sorted(group) for group in matches]


def _batches(clauses: Iterable[str]) -> Iterator[list[str]]:
    batch: list[str] = []
    size = 0
    for clause in clauses:
        batch.append(clause)
        size += len(clause) + 1
        if size >= _BATCH_CHARS:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


def _windows(clause: str) -> Iterator[_Window]:
    start = own_start = 0
    while len(clause) - start > _WINDOW:
        own_end = start + _STEP + LONGEST_PHRASE
        yield _Window(clause[start : start + _WINDOW], start, range(own_start, own_end))
        start, own_start = start + _STEP, own_end
    yield _Window(clause[start:], start, range(own_start, len(clause)))


def _placed(
    text: str, clauses: list[str], matches: dict[str, list[PhraseMatch]]
) -> Iterator[PhraseMatch]:
    """Move the matches of each clause to where that clause stands in the text."""
    at = 0
    for clause in clauses:
        at = text.index(clause, at)
        for start, end, category, score, seed in matches.get(clause, ()):
            yield PhraseMatch(at + start, at + end, category, score, seed)
        at += len(clause)


def _joined(windows: list[_Window], found: dict[str, list[PhraseMatch]]) -> Iterator[PhraseMatch]:
    """Join the matches of one clause's windows."""
    reached = 0
    for chars, offset, own in windows:
        for start, end, category, score, seed in found[chars]:
            if start + offset in own and start + offset >= reached:
                reached = end + offset
                yield PhraseMatch(start + offset, reached, category, score, seed)
