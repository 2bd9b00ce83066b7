"""Medications as `to_record` and the tables give them."""

from collections.abc import Iterable
from dataclasses import dataclass

from tcm_spacy.core.fields import Field
from tcm_spacy.core.tables import Cells, Extracted, declare_safe, table


@dataclass(frozen=True)
class Medication:
    """One mention of a drug. `start` and `end` cover its name."""

    text: str
    start: int
    end: int
    normal: str
    dose: float | None = None  # what is taken at one time
    dose_max: float | None = None
    unit: str | None = None  # as typed
    daily_dose: float | None = None  # only where the text gives a day's total, or unequal doses
    per_day: float | None = None
    per_day_max: float | None = None
    route: str | None = None
    status: str = "current"  # current, stopped, not_taken or allergy
    subject: str = "patient"
    date: str | None = None


MEDICATIONS = Field[list[Medication]]("medications", list[Medication], []).publish()


@table("medications", Medication, position=35)
def _rows(record: Extracted) -> Iterable[Cells]:
    return record.found["medications"]


declare_safe("medications", choices=["route", "status", "subject"], terms=["unit"])
