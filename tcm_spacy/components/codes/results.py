"""The codes of entities."""

from collections.abc import Iterable
from dataclasses import dataclass

from spacy.tokens import Doc, Span

from tcm_spacy.core.fields import Field
from tcm_spacy.core.tables import Cells, Extracted, declare_safe, table


@dataclass(frozen=True)
class EntityCode:
    """One code of the entity between `start` and `end`."""

    start: int
    end: int
    system: str
    code: str
    name: str  # the name under which the code was found
    score: float  # 1 for an exact match


CODES = Field[list[EntityCode]]("codes", list[EntityCode], []).publish()


def codes_by_span(doc: Doc) -> dict[tuple[int, int], dict[str, str]]:
    """For the start and end of each coded entity, its code in each system."""
    found: dict[tuple[int, int], dict[str, str]] = {}
    for row in CODES.read(doc):
        found.setdefault((row.start, row.end), {})[row.system] = row.code
    return found


def _codes_of(span: Span) -> dict[str, str]:
    return codes_by_span(span.doc).get((span.start_char, span.end_char), {})


@table("codes", EntityCode, position=11)
def _rows(record: Extracted) -> Iterable[Cells]:
    return record.found["codes"]


Span.set_extension("codes", getter=_codes_of, force=True)
declare_safe("codes", choices=["system", "code"], terms=["name"])
