"""Merge the entities of the recogniser, the lexicon and the user's terms into `doc.ents`.

Entities that another component has set are kept wherever ours do not overlap them.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from spacy.tokens import Doc

from tcm_spacy.components.context.results import Assertion, assertion_at
from tcm_spacy.components.entities.results import (
    Proposal,
    Proposals,
    proposals_of,
    spans_from,
    write_proposals,
)
from tcm_spacy.core.analyses import analysis
from tcm_spacy.core.ent_arrays import entity_spans, set_entities
from tcm_spacy.text.analysis import Analysis
from tcm_spacy.text.labels import ENTITY_LABELS, labels_with
from tcm_spacy.text.names import cuts_a_word, outside_names

# Where proposals overlap, the earlier source wins. Names are the exception: see `_whole_names`.
SOURCES = ("user", "model", "lexicon")
_BEFORE_A_COMPLAINT = re.compile(r"(?:\W{0,2}主[诉症]\W{0,3})?")
_NAME_LABELS = labels_with("name")
_AMBIGUOUS_LABELS = labels_with("ambiguous")


class Entity(NamedTuple):
    start: int
    end: int
    label: str
    normal: str
    assertion: Assertion | None
    source: str | None  # one of SOURCES, or None for a span that someone else set


def propose(doc: Doc, **proposals: Iterable[Proposal]) -> None:
    """Replace the proposals of the named sources, and set `doc.ents` from those of all.

    A source is one of SOURCES. A second recogniser is a source of its own, "model:NAME", and where
    two overlap, the one that ran first wins. Since every source's proposals are kept, the lexicon
    and a model merge alike in either order, and running a component twice changes nothing.
    """
    earlier = proposals_of(doc)
    now = {**earlier, **{source: list(spans) for source, spans in proposals.items()}}
    write_proposals(doc, now)
    chosen, taken = _merge(analysis(doc), now)
    present = entity_spans(doc)
    if earlier and sorted(chosen) == [span[:4] for span in present]:
        return
    free = [span for span in present if taken.find(1, span[0], span[1]) < 0]
    ours = _proposed(earlier) if free else {}
    set_entities(doc, [*chosen, *(span for span in free if span[:3] not in ours)])


def _merge(known: Analysis, found: Proposals) -> tuple[list[Proposal], bytearray]:
    """The proposals that win, and for each character whether one of them has claimed it."""
    taken = bytearray(len(known.text))
    if not any(found.values()):
        return [], taken
    user, model, lexicon = [spans_from(found, source) for source in SOURCES]
    has_model = any(source.startswith("model") for source in found)
    if known.unsplittable:
        model = [span for span in model if known.unsplittable.isdisjoint(span[:2])]
    if has_model:
        model = _with_complaints(known, model, lexicon)
        lexicon = [term for term in lexicon if term[2] not in _AMBIGUOUS_LABELS]

    def claim(spans: Iterable[Proposal], *, only_words: bool = False) -> Iterator[Proposal]:
        for start, end, label, normal in spans:
            if taken.find(1, start, end) < 0 and not (
                only_words and cuts_a_word(known, start, end)
            ):
                taken[start:end] = b"\1" * (end - start)
                yield start, end, label, normal

    own = list(claim(user)) if user else []
    names = claim(_whole_names(lexicon, model) if lexicon else ())
    # A term that a model saw no reason for must at least be whole words.
    others = [*names, *claim(model), *claim(lexicon, only_words=has_model)]
    return own + outside_names(known, others), taken


def _with_complaints(
    known: Analysis, model: Sequence[Proposal], lexicon: Sequence[Proposal]
) -> list[Proposal]:
    """A symptom that stands alone, or as the chief complaint, is no diagnosis.

    The model takes a bare 头痛 (headache) for the title of a case, where it names the disease.
    """
    first = next((term for term in lexicon[:1] if term[2] == "SYMPTOM"), None)
    if first is None or not _BEFORE_A_COMPLAINT.fullmatch(known.folded, 0, first[0]):
        return list(model)
    is_complaint = first[0] > 0 or len(known.text.strip()) <= first[1] + 1
    return [
        first if is_complaint and tuple(span[:3]) == (*first[:2], "DISEASE") else span
        for span in model
    ]


def _whole_names(lexicon: Sequence[Proposal], model: Sequence[Proposal]) -> Iterator[Proposal]:
    """The lexicon's names that win over the model, which may have cut them short or in pieces.

    The model wins where its span reaches beyond the name, or has a user's own label. It also wins
    where it reads the name as a test: 葡萄糖 (glucose) is both given and measured.
    """
    inside = {at for start, end, _, _ in model for at in range(start + 1, end)}
    kept = {
        start
        for start, _, label, _ in model
        if label not in ENTITY_LABELS or label in _AMBIGUOUS_LABELS
    }
    for name in lexicon:
        start, end, label, _ = name
        if label in _NAME_LABELS and not (start in inside or end in inside or start in kept):
            yield name


def _proposed(found: Proposals) -> dict[tuple[int, int, str], tuple[str, str]]:
    """The source and the normal form of each span that was proposed."""
    return {
        (start, end, label): (source, normal)
        for source in reversed(SOURCES)
        for start, end, label, normal in spans_from(found, source)
    }


def entities(doc: Doc) -> list[Entity]:
    """Return the entities of `doc.ents` that have one of our labels, or that we found."""
    proposed = _proposed(proposals_of(doc))
    found = []
    for start, end, label, normal, _ in entity_spans(doc):
        key = start, end, label
        if key in proposed or label in ENTITY_LABELS:
            # `Doc.to_json` drops an entity's kb_id.
            source, proposed_normal = proposed.get(key, (None, None))
            normal = normal or proposed_normal or analysis(doc).folded[start:end]
            assertion = assertion_at(doc, start, end)
            found.append(Entity(start, end, label, normal, assertion, source))
    return found
