"""Read and set `doc.ents` through arrays.

Making a Span object for each entity would take longer than finding the entities does.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
from spacy.tokens import Doc

from tcm_spacy.core.splitting import BEGIN, INSIDE, OUTSIDE, split_tokens, token_bounds

EntitySpan = tuple[int, int, str, str, str]  # start and end characters, label, kb_id, id

_COLUMNS: list[int | str] = ["ENT_IOB", "ENT_TYPE", "ENT_KB_ID", "ENT_ID"]


def entity_spans(doc: Doc) -> list[EntitySpan]:
    rows = doc.to_array(["IDX", "LENGTH", *_COLUMNS])
    name = doc.vocab.strings.__getitem__
    spans: list[EntitySpan] = []
    for start, length, place, label, kb_id, span_id in rows[rows[:, 3] != 0].tolist():
        if place == BEGIN:
            spans.append((start, start + length, name(label), name(kb_id), name(span_id)))
        elif place == INSIDE and spans:
            spans[-1] = (spans[-1][0], start + length, *spans[-1][2:])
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
    bounds = np.array([span[:2] for span in spans], dtype=np.int64).reshape(-1, 2)
    split_tokens(doc, bounds.ravel())
    firsts, stops = token_bounds(doc)[0].searchsorted(bounds).T
    add = doc.vocab.strings.add
    choices = [
        (OUTSIDE, 0, 0, 0),
        *((INSIDE, *map(add, span[2:]), 0, 0)[:4] for span in spans),
    ]
    # Each token's row in `choices`: a running sum that steps up into a span and down after it.
    steps = np.zeros(len(doc) + 1, dtype=np.int64)
    numbers = np.arange(1, len(spans) + 1)
    steps[firsts] += numbers
    steps[stops] -= numbers
    rows = np.array(choices, dtype=np.uint64)[steps.cumsum()[:-1]]
    rows[firsts, 0] = BEGIN
    doc.from_array(_COLUMNS, rows)
