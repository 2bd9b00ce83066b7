"""Read and set `doc.ents` through arrays.

Making a Span object for each entity would take longer than finding the entities does.
"""

from bisect import bisect_left
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from spacy.attrs import ENT_ID, ENT_IOB, ENT_KB_ID, ENT_TYPE, IDX, SPACY
from spacy.tokens import Doc

from tcm_spacy.core.analyses import analysis
from tcm_spacy.core.splitting import BEGIN, INSIDE, OUTSIDE, split_tokens

EntitySpan = tuple[int, int, str, str, str]  # start and end characters, label, kb_id, id

_COLUMNS: list[Any] = [ENT_IOB, ENT_TYPE, ENT_KB_ID, ENT_ID]


def entity_spans(doc: Doc) -> Sequence[EntitySpan]:
    """Return `doc.ents` as plain tuples with character offsets."""
    if not doc.has_annotation(ENT_TYPE):
        return ()
    # Many components ask, and any may have changed the entities since the last one did.
    rows, memo = doc.to_array([IDX, SPACY, *_COLUMNS]), analysis(doc).memo
    state, spans = memo.get(entity_spans, (None, ()))
    if state != rows.tobytes():
        _, spans = memo[entity_spans] = rows.tobytes(), _spans_in(doc, rows)
    return spans


def _spans_in(doc: Doc, rows: NDArray[Any]) -> list[EntitySpan]:
    name = doc.vocab.strings.__getitem__
    spans: list[EntitySpan] = []
    starts = [*rows[:, 0].tolist(), len(analysis(doc).text)]
    tokens = rows[:, 3].nonzero()[0]
    for token, row in zip(tokens.tolist(), rows.take(tokens, 0).tolist(), strict=True):
        start, space, place, label, kb_id, span_id = row
        end = starts[token + 1] - space
        if place == BEGIN:
            spans.append((start, end, name(label), name(kb_id), name(span_id) if span_id else ""))
        elif place == INSIDE and spans:
            spans[-1] = (spans[-1][0], end, *spans[-1][2:])
    return spans


def set_entities(doc: Doc, spans: Sequence[tuple[Any, ...]]) -> None:
    """Replace `doc.ents`, and split tokens wherever an entity starts or ends inside one.

    Args:
        doc: The Doc to change.
        spans: Entities that do not overlap, as (start, end, label) in characters. A kb_id and an id
            may follow.
    """
    if not len(doc):
        return
    bounds = [offset for span in spans for offset in span[:2]]
    starts: list[int] = doc.to_array(IDX).tolist() if spans else []
    if not {*starts, len(analysis(doc).text)}.issuperset(bounds):
        starts = split_tokens(doc, np.array(bounds)).tolist()
    add = doc.vocab.strings.add
    choices: list[tuple[int, ...]] = [(OUTSIDE, 0, 0, 0)]
    chosen = [0] * len(doc)  # each token's row of `choices`
    for span in spans:
        first, stop = bisect_left(starts, span[0]), bisect_left(starts, span[1])
        names = (*map(add, span[2:]), 0, 0)[:3]
        for token in range(first, stop):
            chosen[token] = len(choices) + (token > first)
        choices += (BEGIN, *names), (INSIDE, *names)
    rows: Any = np.array(choices, dtype=np.uint64).take(chosen, axis=0)
    doc.from_array(_COLUMNS, rows)
