"""Prescriptions as they were written."""

from collections.abc import Iterator
from dataclasses import dataclass

from tcm_spacy.core.fields import Field
from tcm_spacy.core.tables import Cells, Extracted, declare_safe, table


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


PRESCRIPTIONS = Field[list[Prescription]]("prescriptions", list[Prescription], []).publish()


@table(
    "prescriptions", {"prescription": int, "formula": str}, PrescribedHerb, Prescription,
    without=["herbs"], position=30,
)  # fmt: skip
def _rows(record: Extracted) -> Iterator[Cells]:
    for number, prescription in enumerate(record.found["prescriptions"], 1):
        # A formula that is only named still has a row.
        for herb in prescription["herbs"] or [{}]:
            yield {"prescription": number, **prescription, **herb}


declare_safe("prescriptions", choices=["change"], terms=["formula", "unit", "processing"])
