"""Entities as `to_record` and the tables give them."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial

from spacy.tokens import Doc

from tcm_spacy.components.context.results import is_affirmed
from tcm_spacy.components.syndrome.results import elements_named
from tcm_spacy.core.fields import Field
from tcm_spacy.core.record import add_record_key
from tcm_spacy.core.tables import DECLARED, Cells, Extracted, table
from tcm_spacy.text.labels import labels_with

PROPOSALS = "tcm_spacy.proposals"  # the key of `doc.user_data` for what each source has found
Proposal = tuple[int, int, str, str]  # start, end, label, normal form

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
    status: str
    subject: str
    cue: str | None
    reason: str | None
    time: str
    trend: str | None
    source: str | None
    elements: list[str]
    date: str | None


def proposed_by(doc: Doc, source: str) -> Sequence[Proposal]:
    return doc.user_data.get(PROPOSALS, {}).get(source, ())


def entity_rows(doc: Doc) -> list[Cells]:
    from tcm_spacy.components.entities.merging import entities
    from tcm_spacy.core.analyses import analysis
    from tcm_spacy.text.timeline import date_at

    known = analysis(doc)
    text = known.text
    return [
        {
            "text": text[entity.start : entity.end],
            "start": entity.start,
            "end": entity.end,
            "label": entity.label,
            "normal": entity.normal,
            **vars(entity.assertion),
            "source": entity.source,
            "elements": elements_named(entity.normal, entity.label),
            "date": date_at(known, entity.start),
        }
        for entity in entities(doc)
    ]


@table("entities", EntityRow, position=10)
def _rows(record: Extracted) -> Iterable[Cells]:
    return record.found["entities"]


def _affirmed_terms(label: str, record: Extracted) -> Iterator[tuple[str, int]]:
    for row in record.found["entities"]:
        if row["label"] == label and is_affirmed(row):
            yield row["normal"], row["start"]


add_record_key("entities", list[EntityRow], entity_rows)
DECLARED.terms.update({x.lower(): (1, partial(_affirmed_terms, x)) for x in labels_with("finding")})
