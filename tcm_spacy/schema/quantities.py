from dataclasses import dataclass


@dataclass(frozen=True)
class Measurement:
    kind: str
    entity: str | None
    start: int
    end: int
    result: str | None = None
    value: float | list[float] | None = None
    value_max: float | None = None
    unit: str | None = None
    unit_code: str | None = None
    comparator: str | None = None
    doubtful: bool = False


@dataclass(frozen=True)
class PrescribedHerb:
    text: str
    normal: str
    dose: float | None = None
    unit: str | None = None
    processing: str | None = None
    note: str | None = None
    change: str | None = None


@dataclass(frozen=True)
class Prescription:
    visit: int
    formula: str | None
    herbs: list[PrescribedHerb]
