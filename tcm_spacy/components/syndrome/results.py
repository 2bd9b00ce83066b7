"""Syndrome elements (证素) by visit, the findings that show them, and their tables."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

from spacy.tokens import Doc, Span

from tcm_spacy.components.context.results import NOT_ASSESSED, is_affirmed
from tcm_spacy.core.fields import Field
from tcm_spacy.core.tables import DECLARED, Cells, Extracted, declare_safe, table


@dataclass(frozen=True)
class Evidence:
    """One finding of the patient, and its share of what speaks for an element."""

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


@dataclass(frozen=True)
class VisitElements:
    """The elements that one visit's own findings show, best first."""

    visit: int  # its number
    start: int
    end: int
    elements: list[SyndromeElement]


SYNDROME_ELEMENTS = Field[list[SyndromeElement]](
    "syndrome_elements", list[SyndromeElement], []
).publish()
VISIT_ELEMENTS = Field[list[VisitElements]]("visit_elements", list[VisitElements], []).publish()


def write_elements(doc: Doc, visits: list[Cells]) -> None:
    """Write each visit's elements, given as plain values, and the first visit's as the record's."""
    VISIT_ELEMENTS.write_plain(doc, visits)
    is_first = visits and visits[0]["visit"] == 1
    SYNDROME_ELEMENTS.write_plain(doc, visits[0]["elements"] if is_first else [])


def elements_named(name: str, label: str) -> list[str]:
    """What a SYNDROME entity's name says, as opposed to what `tcm_syndrome` predicts."""
    if label != "SYNDROME":
        return []
    from tcm_spacy.components.syndrome.elements import split_syndrome

    return split_syndrome(name)


def _elements_of(span: Span) -> list[str]:
    return elements_named(span.kb_id_ or span.text, span.label_)


def _predicted(record: Extracted) -> dict[int, list[Cells]]:
    """The elements by visit number. A Doc of format 1 has only the record's."""
    by_visit = {row["visit"]: row["elements"] for row in record.found["visit_elements"]}
    return by_visit or {1: record.found["syndrome_elements"]}


def _stated(record: Extracted) -> defaultdict[int, list[Cells]]:
    """By visit number, the SYNDROME entities that the doctor affirms outside the commentary."""
    by_visit = defaultdict(list)
    for row in record.found["entities"]:
        is_stated = is_affirmed(row) or row["status"] == NOT_ASSESSED["status"]
        if row["label"] != "SYNDROME" or not is_stated:
            continue
        if record.span_at("sections", row["start"]).get("name") != "按语":
            by_visit[record.span_at("visits", row["start"]).get("number", 1)].append(row)
    return by_visit


def _stated_cells(entities: list[Cells]) -> dict[str, list[str]]:
    return {
        "stated_syndrome": list(dict.fromkeys(row["normal"] for row in entities)),
        "stated_elements": list(dict.fromkeys(e for row in entities for e in row["elements"])),
    }


_BY_VISIT = {"visit": int, "stated_syndrome": list[str], "stated_elements": list[str]}


@table(
    "visit_syndromes",
    _BY_VISIT,
    {"predicted_locations": list[str], "predicted_natures": list[str]},
    placed=False,
    position=39,
)
def _visit_rows(record: Extracted) -> Iterator[Cells]:
    predicted, stated = _predicted(record), _stated(record)
    for visit in sorted({*predicted, *stated}):
        if (elements := predicted.get(visit, [])) or stated[visit]:
            yield {
                "visit": visit,
                **_stated_cells(stated[visit]),
                "predicted_locations": [e["name"] for e in elements if e["kind"] == "location"],
                "predicted_natures": [e["name"] for e in elements if e["kind"] == "nature"],
            }


@table(
    "syndrome_elements",
    SyndromeElement,
    {"stated_syndrome": list[str], "is_stated": bool | None},
    position=40,
)
def _element_rows(record: Extracted) -> Iterator[Cells]:
    stated = _stated(record)
    for visit, elements in _predicted(record).items():
        names, named = _stated_cells(stated[visit]).values()
        for element in elements:
            yield {
                **max(element["evidence"], key=lambda finding: finding["weight"], default={}),
                **element,
                "evidence": [finding["text"] for finding in element["evidence"]],
                "stated_syndrome": names,
                "is_stated": element["name"] in named if names else None,
            }


@table("syndrome_evidence", {"name": str}, Evidence, position=41)
def _evidence_rows(record: Extracted) -> Iterator[Cells]:
    for elements in _predicted(record).values():
        for element in elements:
            yield from ({"name": element["name"], **finding} for finding in element["evidence"])


def _element_terms(record: Extracted) -> Iterator[tuple[str, int]]:
    """An element counts for the visit that holds its evidence."""
    for elements in _predicted(record).values():
        yield from ((e["name"], e["evidence"][0]["start"]) for e in elements if e["evidence"])


def _standard_element(name: str) -> str | None:
    from tcm_spacy.components.syndrome.elements import builtin_table

    return name if name in builtin_table().kinds else None


Span.set_extension("elements", getter=_elements_of, force=True)
DECLARED.terms["element"] = 2, _element_terms
DECLARED.standard_forms.append(_standard_element)
declare_safe("syndrome_elements", choices=["name", "kind"])
declare_safe("syndrome_evidence", choices=["name"])
