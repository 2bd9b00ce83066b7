"""Where one Chinese word ends: jieba's cut, corrected by a small linear model.

jieba's dictionary holds many phrases (做手术, 一个月) that corpora cut into words.
"""

from functools import cache

import numpy as np
from numpy.typing import NDArray
from safetensors.numpy import load_file

from tcm_spacy.text.jieba import jieba
from tcm_spacy.text.tables import DATA

BITS = 18
WEIGHTS = DATA / "boundaries.safetensors"

# A feature is a hash of some of these, read around the gap before a character.
_SIGNALS = ("c-2", "c-1", "c0", "c1", "is_cut", "left_size", "right_size", "left", "right", "term")
_TEMPLATES = (
    "is_cut",
    "is_cut left_size right_size term",
    "is_cut c-1",
    "is_cut c0",
    "is_cut left_size c-1",
    "is_cut right_size c0",
    "is_cut left_size right_size c-1",
    "is_cut left_size right_size c0",
    "c-1 c0",
    "c-2 c-1",
    "c0 c1",
    "c-2 c-1 c0",
    "c-1 c0 c1",
    "is_cut left_size left",
    "is_cut right_size right",
)
_STEP = 0x9E3779B97F4A7C15


def _odd_numbers(count: int) -> NDArray[np.uint64]:
    return np.array([pow(_STEP, power + 1, 2**64) for power in range(count)], dtype=np.uint64)


_USED = np.array([[name in template.split() for name in _SIGNALS] for template in _TEMPLATES])
_MIXERS = _odd_numbers(_USED.size).reshape(_USED.shape) * _USED
_PLACE_MIXERS = _odd_numbers(8)


def features(folded: str, in_term: NDArray[np.bool_]) -> NDArray[np.uint64]:
    """[template, gap] hashes for the len(folded) - 1 gaps; `in_term` marks those inside terms."""
    codes = np.frombuffer(f"\0{folded}\0".encode("utf-32-le"), dtype="<u4").astype(np.uint64)
    sizes = np.fromiter(map(len, jieba().cut(folded)), np.int64)
    starts = sizes.cumsum() - sizes
    behind = np.arange(len(folded)) - starts.repeat(sizes)
    ahead = sizes.repeat(sizes) - behind
    words = np.add.reduceat(codes[1:-1] * _PLACE_MIXERS[behind & 7], starts).repeat(sizes)
    signals = np.empty((len(_SIGNALS), len(folded) - 1), dtype=np.uint64)
    signals[:4] = codes[:-3], codes[1:-2], codes[2:-1], codes[3:]
    signals[4] = (behind[1:] == 0) + 1
    signals[5:7] = np.minimum(behind[:-1] + 1, 4), np.minimum(ahead[1:], 4)
    signals[7:9] = words[:-1], words[1:]
    signals[9] = in_term
    return (_MIXERS @ signals) >> np.uint64(64 - BITS)


@cache
def _weights() -> NDArray[np.float32]:
    return load_file(WEIGHTS)["weights"].astype(np.float32)


def word_gaps(folded: str, in_term: NDArray[np.bool_]) -> NDArray[np.bool_]:
    """For each gap between two characters, whether a word ends there."""
    return _weights().take(features(folded, in_term).view(np.int64)).sum(0) > 0
