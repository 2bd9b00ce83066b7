"""`doc.ents`, merged from what each of our components proposes and what the host had."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
from spacy.tokens import Doc, Span

from tcm_spacy.results.analyses import analysis
from tcm_spacy.results.assertions import assertion_at
from tcm_spacy.results.splitting import split_tokens, token_bounds
from tcm_spacy.schema.entities import ENTITY_LABELS, Assertion

_KEY = "tcm_spacy.proposals"

# Where proposals overlap the earlier source wins, but for names, which the lexicon bounds better.
SOURCES = ("user", "model", "lexicon")
_NAME_LABELS = ("HERB", "FORMULA", "TONGUE", "PULSE")

Proposal = tuple[int, int, str, str]  # start, end, label, normal form


class Entity(NamedTuple):
    start: int
    end: int
    label: str
    normal: str
    assertion: Assertion
    source: str | None  # one of SOURCES, or None for a span that someone else set


def propose(doc: Doc, **proposals: Iterable[Proposal]) -> None:
    """Replace the proposals of the named sources, and set `doc.ents` from those of all.

    Since each source's are kept, components merge alike in any order, and run twice.
    """
    before = _proposed(doc)
    stored = doc.user_data.setdefault(_KEY, {})
    stored.update({source: [list(span) for span in spans] for source, spans in proposals.items()})
    taken = bytearray(len(analysis(doc).text))
    chosen = []
    user, model, lexicon = (stored.get(source, ()) for source in SOURCES)
    for start, end, label, normal in (*user, *_whole_names(lexicon, model), *model, *lexicon):
        if taken.find(1, start, end) < 0:
            taken[start:end] = b"\1" * (end - start)
            chosen.append((start, end, label, normal))
    hosts = [
        (ent.start_char, ent.end_char, ent.label_, ent.kb_id_, ent.id_)
        for ent in doc.ents
        if (ent.start_char, ent.end_char, ent.label_) not in before
        and taken.find(1, ent.start_char, ent.end_char) < 0
    ]
    set_entities(doc, [*chosen, *hosts])


def _whole_names(lexicon: Sequence[Proposal], model: Sequence[Proposal]) -> Iterator[Proposal]:
    """The lexicon's names that no span of the model reaches beyond, or gives a user's own label."""
    bound = {at for start, end, _, _ in model for at in range(start + 1, end)}
    custom = {start for start, _, label, _ in model if label not in ENTITY_LABELS}
    for name in lexicon:
        start, end, label, _ = name
        if label in _NAME_LABELS and not (start in bound or end in bound or start in custom):
            yield name


def set_entities(doc: Doc, spans: Sequence[tuple[Any, ...]]) -> None:
    """Set (start, end, label[, kb_id[, id]]) character spans, splitting tokens to fit them."""
    split_tokens(doc, (offset for span in spans for offset in span[:2]))
    starts, _ = token_bounds(doc)
    bounds = np.searchsorted(starts, [span[:2] for span in spans]).tolist()
    doc.ents = [
        Span(doc, first, last, **dict(zip(("label", "kb_id", "span_id"), span[2:], strict=False)))
        for (first, last), span in zip(bounds, spans, strict=True)
    ]


def proposed_by(doc: Doc, source: str) -> list[Proposal]:
    return [tuple(span) for span in doc.user_data.get(_KEY, {}).get(source, ())]


def _proposed(doc: Doc) -> dict[tuple[int, int, str], str]:
    stored = doc.user_data.get(_KEY, {})
    return {
        (start, end, label): source
        for source in reversed(SOURCES)
        for start, end, label, _ in stored.get(source, ())
    }


def entities(doc: Doc) -> list[Entity]:
    """Those of `doc.ents` that have one of our labels, or that one of our components found."""
    proposed = _proposed(doc)
    found = []
    for ent in doc.ents:
        start, end, label = key = ent.start_char, ent.end_char, ent.label_
        if key in proposed or label in ENTITY_LABELS:
            normal = ent.kb_id_ or analysis(doc).folded[start:end]
            assertion = assertion_at(doc, start, end)
            found.append(Entity(start, end, label, normal, assertion, proposed.get(key)))
    return found
