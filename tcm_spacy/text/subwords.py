"""Give a word and its parts fixed embedding rows, so that a model saves no vocabulary."""

import itertools
from functools import lru_cache
from zlib import crc32

from tcm_spacy.text.alphabet import ALPHABET_SIZE, char_ids

# The qualities of a tongue (舌), coating (苔) or pulse (脉) come in any order, so each one is also
# paired with that first character.
_HEADS = "舌苔脉"


def hashed_row(key: str, buckets: int) -> int:
    return ALPHABET_SIZE + crc32(key.encode()) % buckets


@lru_cache(maxsize=32768)
def subword_rows(word: str, buckets: int) -> tuple[int, ...]:
    """Return rows for the word, its characters and their pairs, below ALPHABET_SIZE + buckets."""
    pairs = list(map("".join, itertools.pairwise(word)))
    if word[0] in _HEADS:
        pairs += [word[0] + char for char in word[2:]]
    hashed = [hashed_row(pair, buckets) for pair in pairs if pair != word]
    return hashed_row(word, buckets), *char_ids(word).tolist(), *hashed
