"""Tell a query from a statement with a linear model, so that the network can skip records."""

import numpy as np
from numpy.typing import NDArray

from tcm_spacy.text.alphabet import ngram_ids

BUCKETS = 2**16
_DIGITS = str.maketrans("123456789", "0" * 9)


def features(sentence: str) -> tuple[NDArray[np.int64], float]:
    """Hashed n-grams of one to three characters, and the value that each has.

    A closing full stop is left out: people type it or not, whatever they mean.
    """
    chars = "^" + sentence.rstrip("。. ").translate(_DIGITS)
    ids = np.concatenate([ngram_ids(chars, n, BUCKETS) for n in (1, 2, 3)])
    return ids, len(chars) ** -0.5


def is_query(weights: NDArray[np.float16], sentence: str) -> bool:
    """`weights` has one for each bucket, and then the bias."""
    ids, value = features(sentence)
    return bool(weights[ids].sum(dtype=np.float32) * value + weights[-1] > 0)
