"""Find phrases by mutual information (they hold together) and entropy (they stand alone)."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from tcm_spacy.text.analysis import Analysis
from tcm_spacy.text.folding import HAN

_RUN = re.compile(f"[{HAN}]+")


class Phrase(NamedTuple):
    text: str
    frequency: int
    mutual_information: float
    left_entropy: float
    right_entropy: float


def mine_phrases(
    texts: Iterable[str],
    *,
    max_length: int = 6,
    min_frequency: int = 5,
    min_mutual_information: float = 3.0,
    min_entropy: float = 1.5,
) -> list[Phrase]:
    """Return the phrases of two or more Chinese characters, the most frequent first.

    Args:
        texts: The corpus.
        max_length: The most characters that a phrase may have.
        min_frequency: How often a phrase must occur.
        min_mutual_information: How well it must hold together at its weakest split, in bits.
        min_entropy: How varied its neighbours must be on each side, in bits.
    """
    runs = Counter(run for text in texts for run in _RUN.findall(Analysis(text).reading.chars))
    counts = _count_ngrams(runs, max_length + 1, min_frequency)
    total = sum(len(run) * times for run, times in runs.items())
    before: defaultdict[str, list[int]] = defaultdict(list)
    after: defaultdict[str, list[int]] = defaultdict(list)
    for gram, count in counts.items():
        if len(gram) > 2 and count > 1:
            before[gram[1:]].append(count)
            after[gram[:-1]].append(count)
    phrases = []
    for gram, count in counts.items():
        if count < min_frequency or not 2 <= len(gram) <= max_length:
            continue
        apart = max(counts[gram[:i]] * counts[gram[i:]] for i in range(1, len(gram)))
        information = math.log2(count * total / apart)
        left, right = _entropy(before[gram], count), _entropy(after[gram], count)
        if information >= min_mutual_information and min(left, right) >= min_entropy:
            phrases.append(Phrase(gram, count, information, left, right))
    return sorted(phrases, key=lambda phrase: (-phrase.frequency, phrase.text))


def _count_ngrams(runs: Counter[str], longest: int, min_frequency: int) -> dict[str, int]:
    """Count only what extends a frequent n-gram, which keeps memory near the corpus's size."""
    counts: dict[str, int] = {}
    frequent = {""}
    for length in range(1, longest + 1):
        level: Counter[str] = Counter()
        for run, times in runs.items():
            for start in range(len(run) - length + 1):
                gram = run[start : start + length]
                if gram[1:] in frequent or gram[:-1] in frequent:
                    level[gram] += times
        frequent = {gram for gram, count in level.items() if count >= min_frequency}
        counts.update(item for item in level.items() if item[1] >= min(2, min_frequency))
    return counts


def _entropy(repeated: list[int], total: int) -> float:
    """Each neighbour not in `repeated`, and each edge of a clause, counts as a new one."""
    return math.log2(total) - sum(count * math.log2(count) for count in repeated) / total
