"""Choose the candidate phrases of a text, which are then compared with the seed phrases."""

import re
from collections.abc import Iterable, Sequence
from itertools import accumulate
from typing import NamedTuple

import numpy as np
from ahocorasick_rs import AhoCorasick
from numpy.typing import NDArray

from tcm_spacy.text.jieba import jieba
from tcm_spacy.text.mining import mine_phrases

CLAUSE = re.compile(r"[^\W_]+")
SEPARATOR = "\n"
LONGEST_PHRASE = 16

_CONTENT_TAGS = ("v", "n", "a", "i", "l", "z")  # verbs, nouns, adjectives, and idioms made of them
_NAME_TAGS = ("nr", "ns", "nt")


class Candidates(NamedTuple):
    """Spans of `text`, sorted by start. `text` is clauses, each followed by SEPARATOR."""

    text: str
    starts: NDArray[np.int64]
    ends: NDArray[np.int64]

    def phrases(self) -> list[str]:
        bounds = zip(self.starts.tolist(), self.ends.tolist(), strict=True)
        return [self.text[start:end] for start, end in bounds]


def whole(clauses: Sequence[str]) -> Candidates:
    """Make each whole clause one candidate."""
    lengths = np.array([len(clause) for clause in clauses], dtype=np.int64)
    ends = np.cumsum(lengths + 1) - 1
    return Candidates(SEPARATOR.join([*clauses, ""]), ends - lengths, ends)


class CandidateFinder:
    """Finds the known phrases and the short clauses, and with `word_runs` every short run of words.

    There are several runs of words for each character, so only a small encoder can afford them.
    """

    def __init__(self, phrases: Iterable[str], *, word_runs: bool) -> None:
        self._phrases = sorted(set(phrases))
        self._automaton = AhoCorasick(self._phrases)
        self._word_runs = word_runs

    def __call__(self, clauses: Sequence[str]) -> Candidates:
        text, starts, ends = whole(clauses)
        found = self._automaton.find_matches_as_indexes(text, overlapping=True)
        known = np.array(found, dtype=np.int64).reshape(-1, 3)[:, 1:]
        short = ends - starts <= LONGEST_PHRASE
        spans = [known.T, np.stack([starts[short], ends[short]])]
        if self._word_runs:
            spans.append(_word_runs(text, ends, known))
        first, last = np.concatenate(spans, axis=1)
        return Candidates(text, *np.divmod(np.unique(first * len(text) + last), len(text)))


def _word_runs(text: str, clause_ends: NDArray[np.int64], known: NDArray[np.int64]) -> NDArray:
    is_bound = np.zeros(len(text) + LONGEST_PHRASE + 1, dtype=bool)
    is_bound[0] = True
    # Without jieba's guesses at unknown words there are more places for a phrase to begin.
    is_bound[list(accumulate(map(len, jieba().cut(text, False))))] = True
    is_bound[known] = True
    starts = np.flatnonzero(is_bound[: len(text)])
    ends = starts[:, None] + np.arange(2, LONGEST_PHRASE + 1)
    limits = clause_ends[np.searchsorted(clause_ends, starts)]
    rows, columns = np.nonzero(is_bound[ends] & (ends <= limits[:, None]))
    return np.stack([starts[rows], ends[rows, columns]])


def mine_candidates(texts: Iterable[str], *, min_frequency: int = 10) -> list[str]:
    """Find frequent set phrases that have a verb, noun or adjective, and no proper name."""
    kept = []
    for phrase in mine_phrases(texts, max_length=8, min_frequency=min_frequency):
        tags = [tag for _, tag in jieba().tag(phrase.text)]
        has_name = any(tag.startswith(_NAME_TAGS) for tag in tags)
        if not has_name and any(tag.startswith(_CONTENT_TAGS) for tag in tags):
            kept.append(phrase.text)
    return kept
