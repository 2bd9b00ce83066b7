"""Entities as `to_record` and the tables give them."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial

from spacy.tokens import Doc

from tcm_spacy.components.codes.results import codes_by_span
from tcm_spacy.components.context.results import NOT_ASSESSED, is_affirmed
from tcm_spacy.components.syndrome.results import elements_named
from tcm_spacy.core.analyses import analysis
from tcm_spacy.core.fields import Field
from tcm_spacy.core.record import add_record_key
from tcm_spacy.core.storage import MISSING, add_to_json, inherited, store, stored
from tcm_spacy.core.tables import DECLARED, Cells, Extracted, declare_safe, table
from tcm_spacy.text.labels import labels_with

Proposal = tuple[int, int, str, str]  # start, end, label, normal form
Proposals = Mapping[str, Sequence[Proposal]]  # by their source

# In training, the entity labels that the Doc's corpus does not annotate.
UNKNOWN_LABELS: Field[list[str]] = Field("unknown_labels", list[str], [])


@dataclass(frozen=True)
class EntityRow:
    """The keys and types of an entity in `to_record`."""

    text: str
    start: int
    end: int
    label: str
    normal: str
    parents: list[str]  # the terms under which a symptom, tongue or pulse is counted
    status: str | None  # None, like the five after it, if the entity was never assessed
    subject: str | None
    cue: str | None
    reason: str | None
    time: str | None
    trend: str | None
    source: str | None
    elements: list[str]
    date: str | None
    codes: dict[str, str]


def proposed_by(doc: Doc, source: str) -> Sequence[Proposal]:
    """What "user", "model" or "lexicon" has found. Several models give their spans in turn."""
    return spans_from(proposals_of(doc), source)


def spans_from(found: Proposals, source: str) -> list[Proposal]:
    return [span for name in found if name.startswith(source) for span in found[name]]


def proposals_of(doc: Doc) -> dict[str, Sequence[Proposal]]:
    """What each source has found in the Doc's text, or in the text that it was taken from."""
    own = stored(doc, "proposals")
    if own is not MISSING:
        return own
    moved: dict[str, set[Proposal]] = {}
    for result in inherited(doc, "proposals"):
        for source, spans in result.value.items():
            moved.setdefault(source, set()).update(
                (start + result.shift, end + result.shift, label, normal)
                for start, end, label, normal in spans
                if result.keeps(start, end)
            )
    return {source: sorted(spans) for source, spans in moved.items()}


def write_proposals(doc: Doc, proposals: Mapping[str, Iterable[Proposal]]) -> None:
    store(doc, "proposals", _plain(proposals))


def _plain(proposals: Mapping[str, Iterable[Proposal]]) -> dict[str, list[list]]:
    return {source: list(map(list, spans)) for source, spans in proposals.items()}


def entity_rows(doc: Doc) -> list[Cells]:
    from tcm_spacy.components.entities.merging import entities
    from tcm_spacy.text.parents import parent_terms
    from tcm_spacy.text.timeline import date_at

    known = analysis(doc)
    text, codes = known.text, codes_by_span(doc)
    return [
        {
            "text": text[entity.start : entity.end],
            "start": entity.start,
            "end": entity.end,
            "label": entity.label,
            "normal": entity.normal,
            "parents": list(parent_terms(entity.normal, entity.label)),
            **(vars(entity.assertion) if entity.assertion else NOT_ASSESSED),
            "source": entity.source,
            "elements": elements_named(entity.normal, entity.label),
            "date": date_at(known, entity.start),
            "codes": codes.get((entity.start, entity.end), {}),
        }
        for entity in entities(doc)
    ]


@table("entities", EntityRow, position=10)
def _rows(record: Extracted) -> Iterable[Cells]:
    for row in record.found["entities"]:
        yield {**row, "codes": [f"{system}:{code}" for system, code in row["codes"].items()]}


def _affirmed_terms(label: str, record: Extracted) -> Iterator[tuple[str, int]]:
    for row in record.found["entities"]:
        if row["label"] == label and is_affirmed(row):
            yield from ((parent, row["start"]) for parent in row["parents"])


add_to_json("proposals", lambda doc: _plain(proposals_of(doc)), write_proposals)
add_record_key("entities", list[EntityRow], entity_rows)
DECLARED.terms.update({x.lower(): (1, partial(_affirmed_terms, x)) for x in labels_with("finding")})
declare_safe(
    "entities",
    choices=["label", "status", "subject", "reason", "time", "trend", "source", "codes"],
    terms=["parents", "elements"],
)
