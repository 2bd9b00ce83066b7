"""Give characters and their n-grams fixed ids.

A model that uses them saves no vocabulary, so it cannot leak the words that it was trained on.
"""

from functools import cache

import numpy as np
from numpy.typing import NDArray

ALPHABET_SIZE = 8192
_HASH_STEP = np.uint64(0x9E3779B97F4A7C15)


@cache
def _char_table() -> NDArray[np.int64]:
    """ASCII and GB 2312 get an id each; rarer characters share the ids that are left."""
    pairs = (bytes([row, cell]) for row in range(0xA1, 0xF8) for cell in range(0xA1, 0xFF))
    common = [*range(128), *map(ord, "".join(p.decode("gb2312", "ignore") for p in pairs))]
    table = len(common) + np.arange(0x10000) % (ALPHABET_SIZE - len(common))
    table[common] = np.arange(len(common))
    return table


def _code_points(chars: str) -> NDArray[np.uint32]:
    return np.frombuffer(chars.encode("utf-32-le"), dtype="<u4")


def char_ids(chars: str) -> NDArray[np.int64]:
    """Return an id below ALPHABET_SIZE for each character."""
    return _char_table()[_code_points(chars) & 0xFFFF]


def ngram_ids(chars: str, n: int, buckets: int) -> NDArray[np.int64]:
    """Return, for each character, a hash below `buckets` of the n-gram that starts there."""
    return (_ngram_hashes(chars, n)[-1] >> 32).view(np.int64) % buckets


def ngram_ids_up_to(chars: str, n: int, buckets: int) -> NDArray[np.int64]:
    """Return the `ngram_ids` for each length from 1 to n, end to end."""
    return (np.concatenate(_ngram_hashes(chars, n)) >> 32).view(np.int64) % buckets


def _ngram_hashes(chars: str, n: int) -> list[NDArray[np.uint64]]:
    codes = _code_points(chars + "\0" * (n - 1)).astype(np.uint64)
    hashes = [codes[: len(chars)] * _HASH_STEP]
    for shift in range(1, n):
        hashes.append((hashes[-1] + codes[shift : shift + len(chars)]) * _HASH_STEP)
    return hashes
