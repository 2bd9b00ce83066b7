"""Syndrome elements (证素) and the words that show them."""

from collections.abc import Iterator
from dataclasses import dataclass

from spacy.tokens import Span

from tcm_spacy.core.fields import Field
from tcm_spacy.core.tables import DECLARED, Cells, Extracted, declare_safe, table


@dataclass(frozen=True)
class Evidence:
    text: str
    start: int
    end: int
    weight: float


@dataclass(frozen=True)
class SyndromeElement:
    name: str
    kind: str  # location or nature
    score: float
    evidence: list[Evidence]  # heaviest first
    rule: str | None = None


SYNDROME_ELEMENTS = Field[list[SyndromeElement]](
    "syndrome_elements", list[SyndromeElement], []
).publish()


def elements_named(name: str, label: str) -> list[str]:
    """What a SYNDROME entity's name says, as opposed to what `tcm_syndrome` predicts."""
    if label != "SYNDROME":
        return []
    from tcm_spacy.components.syndrome.elements import split_syndrome

    return split_syndrome(name)


def _elements_of(span: Span) -> list[str]:
    return elements_named(span.kb_id_ or span.text, span.label_)


@table("syndrome_elements", SyndromeElement, position=40)
def _element_rows(record: Extracted) -> Iterator[Cells]:
    for element in record.found["syndrome_elements"]:
        strongest: Cells = max(element["evidence"], key=lambda word: word["weight"], default={})
        yield {**strongest, **element, "evidence": [word["text"] for word in element["evidence"]]}


@table("syndrome_evidence", {"name": str}, Evidence, position=41)
def _evidence_rows(record: Extracted) -> Iterator[Cells]:
    for element in record.found["syndrome_elements"]:
        yield from ({"name": element["name"], **word} for word in element["evidence"])


def _element_terms(record: Extracted) -> Iterator[tuple[str, int]]:
    """An element counts for the visit that holds its heaviest word."""
    return ((row["name"], row.get("start", 0)) for row in _element_rows(record))


def _standard_element(name: str) -> str | None:
    from tcm_spacy.components.syndrome.elements import builtin_table

    return name if name in builtin_table().kinds else None


Span.set_extension("elements", getter=_elements_of, force=True)
DECLARED.terms["element"] = 2, _element_terms
DECLARED.standard_forms.append(_standard_element)
declare_safe("syndrome_elements", choices=["name", "kind"])
declare_safe("syndrome_evidence", choices=["name"])
