"""Where one Chinese word ends: jieba's cut, corrected by a small linear model.

jieba's dictionary holds many phrases (做手术, 一个月) that corpora cut into words.
"""

from functools import lru_cache

import numpy as np
from numpy.typing import NDArray
from safetensors.numpy import load

from tcm_spacy.text.jieba import jieba
from tcm_spacy.text.tables import DATA
from tcm_spacy.text.word_lists import WordLists

BITS = 18
WEIGHTS = DATA / "boundaries.safetensors"

# Signals around the gap before character 0. c is a character and w the jieba word that holds it.
# cut is whether jieba cuts the gap, behind and ahead are the distances to its cuts, and shape is
# those three with whether the gap is inside a term. A feature is a hash of some signals.
_SIGNALS = "c-2 c-1 c0 c1 w-2 w-1 w0 w1 cut behind ahead shape-1 shape0 shape1".split()  # noqa: SIM905
_TEMPLATES = (
    "cut",
    "shape0",
    "shape-1 shape0",
    "shape0 shape1",
    "cut c-1",
    "cut c0",
    "cut behind c-1",
    "cut ahead c0",
    "shape0 c-1",
    "shape0 c0",
    "behind c-2",
    "ahead c1",
    "c-1 c0",
    "c-2 c-1",
    "c0 c1",
    "c-2 c-1 c0",
    "c-1 c0 c1",
    "cut behind w-1",
    "cut ahead w0",
    "w-1 w0",
    "cut w-2",
    "cut w1",
)
_STEP = 0x9E3779B97F4A7C15


def _odd_numbers(count: int) -> NDArray[np.uint64]:
    return np.array([pow(_STEP, power + 1, 2**64) for power in range(count)], dtype=np.uint64)


_USED = np.array([[name in template.split() for name in _SIGNALS] for template in _TEMPLATES])
# Each template's three signals at most, with a multiplier for each; 0 for a slot it leaves empty.
_SLOTS = np.argsort(~_USED, axis=1, kind="stable")[:, :3]
_MIXERS = np.take_along_axis(_odd_numbers(_USED.size).reshape(_USED.shape) * _USED, _SLOTS, axis=1)
_PLACE_MIXERS = _odd_numbers(8)


def features(folded: str, in_term: NDArray[np.bool_]) -> NDArray[np.uint64]:
    """[template, gap] hashes for the len(folded) - 1 gaps; `in_term` marks those inside terms."""
    padded = f"\n{folded}\0"
    codes = np.frombuffer(padded.encode("utf-32-le"), dtype="<u4")
    sizes = np.array([1, *map(len, jieba().cut(folded, False)), 1])
    starts = sizes.cumsum() - sizes
    place = np.arange(len(padded)) - starts.repeat(sizes)
    words = np.add.reduceat(codes * _PLACE_MIXERS[place & 7], starts).repeat(sizes)
    cut = (place[1:] == 0) + 1
    behind = np.minimum(place[:-1] + 1, 4)
    ahead = np.minimum(sizes.repeat(sizes) - place, 4)[1:]
    shape = 64 * cut + 10 * behind + 2 * ahead
    shape[1:-1] += in_term
    signals = np.array(
        [
            *(codes[:-3], codes[1:-2], codes[2:-1], codes[3:]),
            *(words[:-3], words[1:-2], words[2:-1], words[3:]),
            *(cut[1:-1], behind[1:-1], ahead[1:-1]),
            *(shape[:-2], shape[1:-1], shape[2:]),
        ],
        dtype=np.uint64,
    )
    return np.einsum("ts,tsg->tg", _MIXERS, signals[_SLOTS]) >> np.uint64(64 - BITS)


@lru_cache(maxsize=4)
def _weights(saved: bytes) -> NDArray[np.float32]:
    return load(saved)["weights"].astype(np.float32)


def word_gaps(folded: str, in_term: NDArray[np.bool_], lists: WordLists) -> NDArray[np.bool_]:
    """For each gap between two characters, whether a word ends there."""
    weights = _weights(lists.files[WEIGHTS.name])
    return weights.take(features(folded, in_term).view(np.int64)).sum(0) > 0
