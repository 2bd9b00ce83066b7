"""Tell a query from a statement with a linear model, so that the network can skip records."""

import re
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from tcm_spacy.components.intent.ngrams import Ngrams
from tcm_spacy.components.intent.question import Candidate, has_cue

# A question inside a long text needs these log odds: records have rhetorical ones.
_EXCERPT_MARGIN = 1.5
# Doctors mark a provisional diagnosis with a question mark: 初步诊断:1.肺炎? 2.肺癌?
_DIAGNOSIS = re.compile(r"(?:诊断|印象)为?:|拟诊|待查|查因|(?:^|[ ?])\d[.、]\D")
_CLAUSE_END = re.compile("[,。;]")


def _shape(sentence: str) -> int:
    """One id for the number of clauses, the place of question words, and a closing full stop."""
    clauses = _CLAUSE_END.split(sentence.rstrip(",。; "))
    cues = 2 if has_cue(clauses[-1]) else has_cue(sentence)
    return 6 * min(len(clauses) - 1, 3) + 2 * cues + sentence.endswith("。")


def features(sentence: str) -> tuple[NDArray[np.int64], NDArray[np.float64]]:
    """The feature ids and values of a sentence, for training: its shape, then its n-grams."""
    ngrams = Ngrams([sentence])
    ids = np.append(_shape(sentence), ngrams.of(0))
    values = np.full(len(ids), ngrams.values[0])
    values[0] = 1.0
    return ids, values


def log_odds(weights: NDArray[np.float16], sentences: Sequence[str], ngrams: Ngrams) -> list[float]:
    """The log odds that each sentence is a query, given the `ngrams` of those sentences.

    This is the weighted sum of `features`. `weights` ends with the bias.
    """
    return [
        total * value + weights.item(_shape(sentence)) + weights.item(-1)
        for sentence, total, value in zip(
            sentences, ngrams.sums(weights), ngrams.values, strict=True
        )
    ]


def _is_provisional_diagnosis(sentence: str) -> bool:
    return bool(
        sentence.endswith("?")
        and _DIAGNOSIS.search(sentence)
        and not has_cue(sentence.replace("?", ""))
    )


def are_queries(
    weights: NDArray[np.float16] | None, candidates: Sequence[Candidate], ngrams: Ngrams
) -> list[bool]:
    """Whether each candidate passes the gate. `ngrams` are those of their `asking` sentences.

    A model without a gate lets all of them pass.
    """
    if weights is None:
        return [True] * len(candidates)
    odds = log_odds(weights, [candidate.asking for candidate in candidates], ngrams)
    return [
        own > (0 if candidate.is_whole_text else _EXCERPT_MARGIN)
        and not _is_provisional_diagnosis(candidate.asking)
        for candidate, own in zip(candidates, odds, strict=True)
    ]
