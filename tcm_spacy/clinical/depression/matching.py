"""Match phrases to the nearest seed by the cosine of their vectors."""

from bisect import bisect_right
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
from ahocorasick_rs import AhoCorasick
from numpy.typing import NDArray

from tcm_spacy.clinical.depression.candidates import (
    CLAUSE,
    LONGEST_PHRASE,
    CandidateFinder,
    Candidates,
    whole,
)
from tcm_spacy.clinical.depression.seeds import Seeds
from tcm_spacy.text.folding import fold

# One vector of unit length for each candidate.
Encode = Callable[[Candidates], NDArray[np.float32]]

CACHED_CLAUSES = 20_000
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
    """The cosine that a match must reach: ε, or a class's own."""

    epsilon: float
    by_class: Mapping[str, float] = field(default_factory=dict)

    def of(self, category: str) -> float:
        return self.by_class.get(category, self.epsilon)


class _Window(NamedTuple):
    chars: str
    offset: int
    own: range  # where the matches that it answers for begin


class Matcher:
    """`literal` are seeds that match with a score of 1 wherever they stand, in any context.

    With `triggers`, a match must hold one of them, and a clause without any is skipped unread.
    """

    def __init__(
        self,
        seeds: Seeds,
        encode: Encode,
        thresholds: Thresholds,
        *,
        phrases: Iterable[str] = (),
        word_runs: bool = False,
        literal: Collection[str] = (),
        triggers: Sequence[str] = (),
    ) -> None:
        self._seeds = [(category, seed) for category, group in seeds.items() for seed in group]
        folded = [fold(seed) for _, seed in self._seeds]
        self._literal = {folded[i]: i for i, (_, seed) in enumerate(self._seeds) if seed in literal}
        self._encode = encode
        self._triggers = AhoCorasick(triggers) if triggers else None
        self._candidates = CandidateFinder([*phrases, *folded], word_runs=word_runs)
        self._vectors = np.ascontiguousarray(encode(whole(folded)).T)
        self._needed = np.array([thresholds.of(name) for name, _ in self._seeds], dtype=np.float32)
        self._cache: dict[str, list[PhraseMatch]] = {}

    def __call__(self, texts: Sequence[str]) -> list[list[PhraseMatch]]:
        """For each folded text, its matches in order, none overlapping."""
        windows = [list(self._windows(text)) for text in texts]
        found = self._lookup(window.chars for group in windows for window in group)
        return [list(_placed(group, found)) for group in windows]

    def _windows(self, text: str) -> Iterator[_Window]:
        clauses = [clause.span() for clause in CLAUSE.finditer(text)]
        if self._triggers:
            starts = [start for start, _ in clauses]
            found = self._triggers.find_matches_as_indexes(text)
            wanted = dict.fromkeys(bisect_right(starts, start) - 1 for _, start, _ in found)
            clauses = [clauses[index] for index in wanted if index >= 0]
        for start, end in clauses:
            own_start = start
            while end - start > _WINDOW:
                own_end = start + _STEP + LONGEST_PHRASE
                yield _Window(text[start : start + _WINDOW], start, range(own_start, own_end))
                start, own_start = start + _STEP, own_end
            yield _Window(text[start:end], start, range(own_start, end))

    def _is_triggered(self, phrase: str) -> bool:
        return self._triggers is None or bool(self._triggers.find_matches_as_indexes(phrase))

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
        offsets = whole(clauses).starts
        taken = bytearray(len(candidates.text))
        for row, start, end in zip(
            rows.tolist(),
            candidates.starts[rows].tolist(),
            candidates.ends[rows].tolist(),
            strict=True,
        ):
            if 1 in taken[start:end] or not self._is_triggered(candidates.text[start:end]):
                continue
            taken[start:end] = b"\1" * (end - start)
            nearest = margins[row].argmax()
            category, seed = self._seeds[nearest]
            score = min(round(float(best[row] + self._needed[nearest]), 3), 1.0)
            clause = int(offsets.searchsorted(start, side="right")) - 1
            shift = int(offsets[clause])
            matches[clause].append(PhraseMatch(start - shift, end - shift, category, score, seed))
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


def _placed(windows: list[_Window], found: dict[str, list[PhraseMatch]]) -> Iterator[PhraseMatch]:
    reached = 0
    for chars, offset, own in windows:
        for start, end, category, score, seed in found[chars]:
            if start + offset in own and start + offset >= reached:
                reached = end + offset
                yield PhraseMatch(start + offset, reached, category, score, seed)
