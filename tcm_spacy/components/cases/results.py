"""The sections and visits of a record."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

from tcm_spacy.core.fields import Field
from tcm_spacy.core.tables import DECLARED, Extracted
from tcm_spacy.text.headings import section_of

if TYPE_CHECKING:
    from tcm_spacy.text.analysis import Analysis


@dataclass(frozen=True)
class Section:
    name: str
    start: int
    end: int


@dataclass(frozen=True)
class Visit:
    number: int
    name: str | None
    start: int
    end: int


SECTIONS = Field[list[Section]]("sections", list[Section], []).publish()
VISITS = Field[list[Visit]]("visits", list[Visit], []).publish()


def layout_of(known: "Analysis") -> tuple[list[Section], list[Visit]]:
    """The sections and visits of a text, whether or not `tcm_sections` is in the pipeline."""
    from tcm_spacy.components.cases.layout import layout

    return layout(known)


def _visit_at(record: Extracted, offset: int) -> int | None:
    return record.span_at("visits", offset).get("number")


def _section_at(record: Extracted, offset: int) -> str | None:
    section, part = record.span_at("sections", offset), record.part_at(offset)
    # A section does not run on into the next column of the input.
    if part and section.get("start", -1) < part.start:
        return section_of(part.column) or part.column
    return section.get("name")


DECLARED.places.update(visit=(int, _visit_at), section=(str, _section_at))
