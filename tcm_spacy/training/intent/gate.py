"""Fit the gate that tells a query from a statement."""

import random
import re
from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from tcm_spacy.clinical.intent.gate import BUCKETS, features
from tcm_spacy.clinical.intent.question import find_candidate

# Dropping a query costs more than giving an intent to a fragment of a record.
_QUERY_WEIGHT = 3.0
_PIECES_A_STATEMENT = 5
_CLAUSE = re.compile(r"[^，,。；;！!？?\n]+[，,。；;！!？?\n]*")


def _pieces(text: str, rng: random.Random) -> Iterator[str]:
    """A statement, and what the gate would see of it cut short, or as a note of a few clauses."""
    yield text
    clauses = _CLAUSE.findall(text)
    for _ in range(_PIECES_A_STATEMENT if clauses else 0):
        end = rng.randint(1, len(clauses))
        yield "".join(clauses[:end])
        yield "".join(clauses[max(0, end - rng.randint(1, 6)) : end])


def _after_a_record(query: str, statement: str, rng: random.Random) -> str:
    """A query typed straight after a record's findings, with only a comma between."""
    clauses = _CLAUSE.findall(statement)[: rng.randint(1, 8)]
    return "，".join([*(clause.rstrip("，,。；;！!？?\n") for clause in clauses), query])


def _asking(texts: Sequence[str]) -> list[str]:
    return sorted({found.asking for text in texts if (found := find_candidate(text))})


def fit_gate(queries: Sequence[str], statements: Sequence[str]) -> NDArray[np.float16]:
    """The weights that `is_query` takes, by logistic regression. `queries` are folded."""
    from scipy.sparse import csr_matrix
    from sklearn.linear_model import LogisticRegression

    rng = random.Random(0)
    asked = [query for query in queries if query.endswith(("?", "吗", "呢"))]
    mixed = [_after_a_record(query, rng.choice(statements), rng) for query in asked[::4]]
    positive = _asking([*queries, *mixed])
    negative = _asking([piece for text in statements for piece in _pieces(text, rng)])
    if not negative:
        raise ValueError("The statements hold no Chinese text to tell queries from.")
    ids, values = zip(*map(features, positive + negative), strict=True)
    counts = [len(row) for row in ids]
    matrix = csr_matrix(
        (np.repeat(values, counts), np.concatenate(ids), np.cumsum([0, *counts])),
        shape=(len(ids), BUCKETS),
    )
    matrix.sum_duplicates()
    model = LogisticRegression(C=3.0, class_weight={0: 1.0, 1: _QUERY_WEIGHT}, solver="liblinear")
    model.fit(matrix, [1] * len(positive) + [0] * len(negative))
    return np.append(model.coef_[0], model.intercept_).astype(np.float16)
