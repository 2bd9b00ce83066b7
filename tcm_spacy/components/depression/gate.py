"""A cheap test of whether a clause is worth encoding.

Most clauses of medical text are herbs, doses, tests and theory. A linear model over hashed
characters and pairs, distilled from the encoder, lets the encoder skip them.
"""

import base64
import zlib
from collections.abc import Mapping, Sequence
from itertools import compress

import numpy as np
from ahocorasick_rs import AhoCorasick
from numpy.typing import NDArray

from tcm_spacy.components.depression.candidates import whole
from tcm_spacy.text.alphabet import ngram_ids_up_to

# A clause passes if the weights of any WINDOW characters in a row add up to THRESHOLD. A sum over
# the whole clause would let a long clause drown its symptom.
WINDOW, THRESHOLD = 6, 32


def features(clauses: Sequence[str], buckets: int) -> tuple[NDArray[np.int64], ...]:
    """Describe the clauses, written end to end with a separator after each.

    Returns:
        The ids [2, character] of each character and of the pair that it starts; for each
        character, where the window that ends with it starts; and where each clause starts.
    """
    text, starts, ends = whole(clauses)
    ids = ngram_ids_up_to(text, 2, buckets).reshape(2, -1)
    ids[1, ends] = ids[0, ends]  # a separator's pair would reach into the next clause
    own_start = starts.repeat(ends - starts + 1)
    return ids, np.maximum(np.arange(1 - WINDOW, len(text) + 1 - WINDOW), own_start), starts


def packed(weights: NDArray[np.floating]) -> str:
    """Round weights to one byte each, as text for the component's `cfg`."""
    rounded = weights.round().clip(-127, 127).astype(np.int8)
    return base64.b64encode(zlib.compress(rounded.tobytes())).decode()


class Gate:
    """Keeps the clauses that may hold a symptom. With neither argument, it keeps them all.

    Args:
        weights: The linear model, as `packed` gives it.
        triggers: Strings that let a clause pass whatever the model says.
    """

    def __init__(self, weights: str = "", triggers: Sequence[str] = ()) -> None:
        unpacked = zlib.decompress(base64.b64decode(weights)) if weights else b""
        self._weights = np.frombuffer(unpacked, dtype=np.int8)
        self._triggers = AhoCorasick(triggers) if triggers else None

    def __call__(self, clauses: list[str]) -> list[str]:
        if not clauses or not (len(self._weights) or self._triggers):
            return clauses
        passes = self._passes(clauses) if len(self._weights) else [False] * len(clauses)
        if self._triggers:
            find = self._triggers.find_matches_as_indexes
            passes = [ok or bool(find(one)) for ok, one in zip(passes, clauses, strict=True)]
        return list(compress(clauses, passes))

    def _passes(self, clauses: list[str]) -> list[bool]:
        ids, window_starts, starts = features(clauses, len(self._weights))
        own = self._weights.take(ids).sum(axis=0, dtype=np.int64)
        running = own.cumsum()
        sums = running - (running - own).take(window_starts)
        return (np.maximum.reduceat(sums, starts) >= THRESHOLD).tolist()


class RequiredWords:
    """The words that a match must hold, in a pipeline that was saved with triggers and no gate.

    Args:
        triggers: Every match must hold one of these.
        by_class: A match of such a class must also hold one of these, if its cosine is under
            `epsilon` or it holds a number.
        epsilon: The general threshold.
    """

    def __init__(
        self, triggers: Sequence[str], by_class: Mapping[str, Sequence[str]], epsilon: float
    ) -> None:
        self._triggers = AhoCorasick(triggers)
        self._by_class = {name: AhoCorasick(words) for name, words in by_class.items() if words}
        self._epsilon = epsilon

    def __call__(self, phrase: str, category: str, score: float) -> bool:
        is_weak = score < self._epsilon or any(map(str.isdigit, phrase))
        needed = filter(None, [self._triggers, self._by_class.get(category) if is_weak else None])
        return all(words.find_matches_as_indexes(phrase) for words in needed)
