"""Measurements, and the labels that their networks learn from."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

from tcm_spacy.core.fields import Field
from tcm_spacy.core.tables import DECLARED, Cells, Extracted, declare_safe, table
from tcm_spacy.text.folding import fold

_RESULT = re.compile("[-+±]{1,4}|[1-4][+]|[弱强]?[阳阴]性")


@dataclass(frozen=True)
class Measurement:
    """A quantity and what it measures. `start` and `end` cover the quantity.

    A `doubtful` row has no value, so read its `text`.
    """

    kind: str
    entity: str | None
    start: int
    end: int
    text: str = ""
    result: str | None = None
    value: float | list[float] | None = None
    value_max: float | None = None
    unit: str | None = None
    unit_code: str | None = None
    comparator: str | None = None
    doubtful: bool = False
    approximate: bool = False
    attribute: str | None = None
    entity_type: str | None = None
    entity_start: int | None = None
    entity_end: int | None = None
    link: str | None = None
    normal: str | None = None
    reference: list[float | None] | None = None
    subject: str = "patient"
    date: str | None = None


@dataclass(frozen=True)
class LabelledQuantity:
    """A quantity in training data, with the spans of what it measures."""

    span: tuple[int, int]
    entities: list[tuple[int, int]]
    kind: Literal["measure", "change", "target", "pack", "reference"] = "measure"


MEASUREMENTS = Field[list[Measurement]]("measurements", list[Measurement], []).publish()
GOLD_QUANTITIES: Field[list[LabelledQuantity]] = Field("gold_measures", list[LabelledQuantity], [])
# Names in training data that no quantity measures.
GOLD_NAMES: Field[list[tuple[int, int]]] = Field("gold_names", list[tuple[int, int]], [])
UNANNOTATED: Field[list[tuple[int, int]]] = Field("unannotated_measures", list[tuple[int, int]], [])


@table("measurements", Measurement, position=20)
def _rows(record: Extracted) -> Iterable[Cells]:
    return record.found["measurements"]


def _standard_word(text: str) -> str | None:
    """A unit, a measured property such as 直径 (diameter), or a result such as ++."""
    from tcm_spacy.components.quantities.names import words
    from tcm_spacy.components.quantities.units import is_listed_unit

    word = fold(text)
    is_fixed = _RESULT.fullmatch(word) or word in words("attribute")
    return word if is_fixed or is_listed_unit(word) else None


DECLARED.standard_forms.append(_standard_word)
declare_safe(
    "measurements",
    choices=["kind", "unit_code", "comparator", "entity_type", "subject"],
    terms=["entity", "unit", "attribute", "result"],
    amounts=["value", "value_max", "values", "reference"],
)
