"""Tell a query from a statement with a linear model, so that the network can skip records."""

import re
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from tcm_spacy.components.intent.question import Candidate, has_cue
from tcm_spacy.text.alphabet import ngram_ids_up_to

BUCKETS = 2**16
_SHAPES = 24
# A question inside a long text needs these log odds: records have rhetorical ones.
_EXCERPT_MARGIN = 1.0
# Doctors mark a provisional diagnosis with a question mark: 初步诊断:1.肺炎? 2.肺癌?
_DIAGNOSIS = re.compile(r"(?:诊断|印象)为?:|拟诊|待查|查因|(?:^|[ ?])\d[.、]\D")
_CLAUSE_END = re.compile("[,。;]")
_DIGITS = str.maketrans("123456789", "0" * 9)


@lru_cache(maxsize=256)  # the linear path asks again for each query of a batch
def features(sentence: str) -> tuple[NDArray[np.int64], NDArray[np.float64]]:
    """The feature ids and values of a sentence.

    They are its n-grams of one to three characters, and one feature for its form: how many clauses
    it has, where its question words are, and whether it ends with a full stop.
    """
    chars = f"^{sentence.translate(_DIGITS)}$"
    ngrams = ngram_ids_up_to(chars, 3, BUCKETS - _SHAPES) + _SHAPES
    clauses = _CLAUSE_END.split(sentence.rstrip(",。; "))
    cues = has_cue(sentence) + has_cue(clauses[-1])
    shape = 6 * min(len(clauses) - 1, 3) + 2 * cues + sentence.endswith("。")
    values = np.full(1 + 3 * len(chars), len(chars) ** -0.5)
    values[0] = 1.0
    return np.concatenate([[shape], ngrams]), values


def log_odds(weights: NDArray[np.float16], sentence: str) -> float:
    """The log odds that a sentence is a query. `weights` ends with the bias."""
    ids, values = features(sentence)
    return float(weights[ids] @ values + weights[-1])


def is_query(weights: NDArray[np.float16], candidate: Candidate) -> bool:
    if (
        _DIAGNOSIS.search(candidate.asking)
        and candidate.asking.endswith("?")
        and not has_cue(candidate.asking.replace("?", ""))
    ):
        return False
    return log_odds(weights, candidate.asking) > (0 if candidate.is_whole_text else _EXCERPT_MARGIN)
