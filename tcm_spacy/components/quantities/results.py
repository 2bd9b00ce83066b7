"""Measurements, and the labels that their networks learn from."""

from collections.abc import Iterable
from dataclasses import dataclass

from tcm_spacy.core.fields import Field
from tcm_spacy.core.tables import Cells, Extracted, table


@dataclass(frozen=True)
class Measurement:
    """`start` and `end` cover the quantity. A `doubtful` row has no value: read its `text`."""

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
    """A measure in training data, with the spans of what it measures."""

    span: tuple[int, int]
    entities: list[tuple[int, int]]
    unit: tuple[int, int] | None = None
    value: float | list[float] | None = None
    value_max: float | None = None
    comparator: str | None = None


MEASUREMENTS = Field[list[Measurement]]("measurements", list[Measurement], []).publish()
GOLD_QUANTITIES: Field[list[LabelledQuantity]] = Field("gold_measures", list[LabelledQuantity], [])
UNANNOTATED: Field[list[tuple[int, int]]] = Field("unannotated_measures", list[tuple[int, int]], [])


@table("measurements", Measurement, position=20)
def _rows(record: Extracted) -> Iterable[Cells]:
    return record.found["measurements"]
