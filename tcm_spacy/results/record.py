"""Everything found in a Doc, as plain JSON."""

from typing import Any

from spacy.tokens import Doc

from tcm_spacy.clinical.syndrome.elements import split_syndrome
from tcm_spacy.results.analyses import analysis
from tcm_spacy.results.entities import entities
from tcm_spacy.results.fields import PUBLIC_FIELDS


def to_record(doc: Doc) -> dict[str, Any]:
    """Every key is always there. Offsets are characters into `text`, end exclusive."""
    text = analysis(doc).text
    rows = [
        {
            "text": text[entity.start : entity.end],
            "start": entity.start,
            "end": entity.end,
            "label": entity.label,
            "normal": entity.normal,
            **vars(entity.assertion),
            "source": entity.source,
            "elements": split_syndrome(entity.normal) if entity.label == "SYNDROME" else [],
        }
        for entity in entities(doc)
    ]
    return {"text": text, "entities": rows, **{f.name: f.plain(doc) for f in PUBLIC_FIELDS}}
