"""Decide where Chinese words end, with a small linear model that corrects jieba's cuts.

jieba's dictionary holds many phrases that corpora cut into words, such as 做手术 (have surgery).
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

# The model decides on one gap between two characters at a time, from these signals:
#   c-2 to c1      the two characters before the gap, and the two after it
#   w-2 to w1      the jieba words that hold those characters
#   cut            whether jieba cuts the gap
#   behind, ahead  the distances to jieba's cuts on either side
#   shape0         the last three and whether the gap is inside a term, as one number
#   shape-1, 1     the same for the gaps on either side
# Each template names up to three signals, which are hashed together into one feature.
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
# A multiplier for each signal of each template, and 0 for the signals that it does not use.
_MIXERS = _odd_numbers(_USED.size).reshape(_USED.shape) * _USED
_PLACE_MIXERS = _odd_numbers(8)


@lru_cache(maxsize=64)
def _word_shape(size: int) -> bytes:
    """Six bytes for each character of a word, which `features` names."""
    return bytes(
        value
        for at in range(size)
        for cut, behind, ahead in [(1 + (at == 0), min(at + 1, 4), min(size - at, 4))]
        for value in (at & 7, cut, behind, ahead, 10 * behind, 64 * cut + 2 * ahead)
    )


def features(folded: str, in_term: NDArray[np.bool_]) -> NDArray[np.uint64]:
    """Return hashed features [template, gap] for the gaps between the characters of a text.

    Args:
        folded: The folded text.
        in_term: For each gap, whether it lies inside a term of the lexicon.
    """
    padded = f"\n{folded}\0"
    codes = np.frombuffer(padded.encode("utf-32-le"), dtype="<u4")
    sizes = [1, *map(len, jieba().cut(folded, False)), 1]
    shapes = np.frombuffer(b"".join(map(_word_shape, sizes)), np.uint8).reshape(-1, 6)
    place, cut, behind, ahead, shape_before, shape_after = shapes.T
    starts = (cut == 2).nonzero()[0]
    words = np.add.reduceat(codes * _PLACE_MIXERS.take(place), starts).repeat(sizes)
    shape = shape_before[:-1] + shape_after[1:]
    shape[1:-1] += in_term
    signals = np.array(
        [
            *(codes[:-3], codes[1:-2], codes[2:-1], codes[3:]),
            *(words[:-3], words[1:-2], words[2:-1], words[3:]),
            *(cut[2:-1], behind[1:-2], ahead[2:-1]),
            *(shape[:-2], shape[1:-1], shape[2:]),
        ],
        dtype=np.uint64,
    )
    return _MIXERS @ signals >> (64 - BITS)


@lru_cache(maxsize=4)
def _weights(saved: bytes) -> NDArray[np.float32]:
    return load(saved)["weights"].astype(np.float32)


def word_gaps(folded: str, in_term: NDArray[np.bool_], lists: WordLists) -> NDArray[np.bool_]:
    """Return, for each gap between two characters, whether a word ends there."""
    weights = _weights(lists.files[WEIGHTS.name])
    return np.add.reduce(weights.take(features(folded, in_term).view(np.int64))) > 0
