"""Represent a query by its characters and bigrams, weighted by their rarity.

An added intent often depends on one rare word, such as 发票 (invoice), which a network trained on
other intents has learnt to ignore.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from tcm_spacy.text.alphabet import ngram_ids
from tcm_spacy.text.analysis import Analysis
from tcm_spacy.text.labels import labels_with
from tcm_spacy.text.word_lists import WordLists

BUCKETS = 2**13
# Terms that say what a query is about, and little of what it asks.
TOPIC_LABELS = labels_with("topic")
_TOPIC_WEIGHT = 0.2
_BIGRAM_WEIGHT = 0.5


def _ids(query: str) -> NDArray[np.int64]:
    return np.concatenate([ngram_ids(query, 2, BUCKETS)[:-1], ngram_ids(query, 1, BUCKETS)])


def fit_rarity(queries: Sequence[str]) -> NDArray[np.float16]:
    """The inverse document frequency of each bucket."""
    counts = np.zeros(BUCKETS)
    for query in queries:
        counts[_ids(query)] += 1
    return np.log((len(queries) + 2) / (counts + 1)).astype(np.float16)


def keyword_vectors(
    queries: Sequence[str], rarity: NDArray[np.float16] | None, lists: WordLists | None = None
) -> NDArray[np.float32]:
    """The weights [query, BUCKETS] of folded queries' hashed characters and bigrams."""
    vectors = np.zeros((len(queries), BUCKETS), dtype=np.float32)
    for vector, query in zip(vectors, queries, strict=True):
        weights = np.array([char.isalnum() for char in query], dtype=np.float32)
        for term in Analysis(query, lists).terms:
            if term.label in TOPIC_LABELS:
                weights[term.start : term.end] *= _TOPIC_WEIGHT
        bigrams = _BIGRAM_WEIGHT * np.minimum(weights[:-1], weights[1:])
        np.maximum.at(vector, _ids(query), np.concatenate([bigrams, weights]))
    return vectors if rarity is None else vectors * rarity.astype(np.float32)
