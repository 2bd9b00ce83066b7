from dataclasses import dataclass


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


@dataclass(frozen=True)
class PrescribedHerb:
    """`shared_dose` is one weight for all the herbs of a fused name, written without 各."""

    text: str
    normal: str
    dose: float | None = None
    unit: str | None = None
    processing: str | None = None
    note: str | None = None
    change: str | None = None
    dose_max: float | None = None
    shared_dose: float | None = None
    doubtful: bool = False
    in_lexicon: bool = True
    start: int = 0
    end: int = 0


@dataclass(frozen=True)
class Prescription:
    """`packets` is the number of 剂."""

    visit: int
    formula: str | None
    herbs: list[PrescribedHerb]
    packets: float | None = None
    start: int = 0
    end: int = 0


@dataclass(frozen=True)
class LabelledQuantity:
    """A measure in training data, with the spans of what it measures."""

    span: tuple[int, int]
    entities: list[tuple[int, int]]
    unit: tuple[int, int] | None = None
    value: float | list[float] | None = None
    value_max: float | None = None
    comparator: str | None = None
