"""Fit the gate that tells a query from a statement."""

import random
import re
from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from tcm_spacy.components.intent.gate import features, log_odds
from tcm_spacy.components.intent.ngrams import BUCKETS, Ngrams
from tcm_spacy.components.intent.question import find_candidate, has_cue, plain
from tcm_spacy.core.extras import needs
from tcm_spacy.text.sentences import FULL_STOPS

# Dropping a query costs more than giving an intent to a fragment of a record.
_LABELLED_WEIGHT = 8.0
_MOST_QUERIES_DROPPED = 0.002
_PIECES_A_STATEMENT = 4
# Whole statements this short are few, and the hardest to tell from queries.
_REMARK_CHARS = 20
_STOPS = "，,。；;！!？?\n"
_SENTENCE = re.compile(f"[^{FULL_STOPS};]+[{FULL_STOPS};]*")
_CLAUSE = re.compile(f"[^{_STOPS}]+[{_STOPS}]*")


def _pieces(text: str, rng: random.Random) -> Iterator[str]:
    """A statement, and what the gate would see of it cut short, or as a note of a few clauses."""
    yield text
    clauses = _CLAUSE.findall(text)
    for _ in range(_PIECES_A_STATEMENT if clauses else 0):
        end = rng.randint(1, len(clauses))
        yield "".join(clauses[:end])
        start = rng.choice([0, rng.randrange(len(clauses)), rng.randrange(len(clauses))])
        chosen = clauses[start : start + rng.randint(1, 6)]
        # A lone phrase without a full stop is more often what people type into a search box.
        stop = "" if rng.random() < (0.3 if len(chosen) > 1 else 0.15) else "。"
        yield "".join(chosen).rstrip(_STOPS) + stop


def _questions_within(statement: str) -> list[str]:
    """Sentences with a question word, which in a record are rhetorical or reported."""
    return [sentence for sentence in _SENTENCE.findall(plain(statement)) if has_cue(sentence)]


def _after_a_record(query: str, statement: str, rng: random.Random) -> str:
    """A query typed straight after a record's findings, with only a comma between."""
    clauses = _CLAUSE.findall(statement)[: rng.randint(1, 8)]
    return "，".join([*(clause.rstrip(_STOPS) for clause in clauses), query])


def _asking(texts: Sequence[str]) -> list[str]:
    return sorted({found.asking for text in texts if (found := find_candidate(text))})


def _fit(
    labelled: Sequence[str], unlabelled: Sequence[str], statements: Sequence[str]
) -> NDArray[np.float16]:
    with needs("train"):
        from scipy.sparse import csr_matrix
        from sklearn.linear_model import LogisticRegression

    rng = random.Random(0)
    asked = [query for query in (*labelled, *unlabelled) if has_cue(query)]
    # People also send a bare phrase, or their own story, and leave the question unsaid.
    unsaid = [query for query in unlabelled if not has_cue(query)]
    mixed = [_after_a_record(query, rng.choice(statements), rng) for query in asked[::8]]
    phrases = [query for query in labelled if "," not in query]
    stopped = [query.rstrip(_STOPS) + "。" for query in (*asked[::8], *phrases[::8])]
    groups = [
        (_asking(labelled), 1, _LABELLED_WEIGHT),
        (_asking([*asked, *mixed, *stopped]), 1, 1.0),
        (_asking(unsaid), 1, _LABELLED_WEIGHT / 2),
        (_asking([text for text in statements if len(text) <= _REMARK_CHARS]), 0, _LABELLED_WEIGHT),
        (_asking([found for text in statements for found in _questions_within(text)]), 0, 1.5),
        (_asking([piece for text in statements for piece in _pieces(text, rng)]), 0, 1.0),
    ]
    if not groups[-1][0]:
        raise ValueError("The statements hold no Chinese text to tell queries from.")
    rows = [(*features(text), kind, weight) for texts, kind, weight in groups for text in texts]
    ids, values, kinds, weights = zip(*rows, strict=True)
    matrix = csr_matrix(
        (np.concatenate(values), np.concatenate(ids), np.cumsum([0, *map(len, ids)])),
        shape=(len(ids), BUCKETS),
    )
    matrix.sum_duplicates()
    model = LogisticRegression(C=1.0, solver="liblinear", dual=True, random_state=0)
    model.fit(matrix, kinds, sample_weight=weights)
    return np.append(model.coef_[0], model.intercept_).astype(np.float16)


def fit_gate(
    labelled: Sequence[str], unlabelled: Sequence[str], statements: Sequence[str]
) -> NDArray[np.float16]:
    """Fit the weights for `log_odds` to folded queries and statements.

    A trial gate is fitted on two thirds of the queries, and the bias is raised until it passes
    nearly all of the other third.
    """
    seen = [query for index, query in enumerate(labelled) if index % 3]
    trial = _fit(seen, unlabelled, statements)
    unseen = _asking(labelled[::3])
    odds = log_odds(trial, unseen, Ngrams(unseen))
    weights = _fit(labelled, unlabelled, statements)
    weights[-1] -= min(0.0, np.quantile(odds, _MOST_QUERIES_DROPPED))
    return weights
