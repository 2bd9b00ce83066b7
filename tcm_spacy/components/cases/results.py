"""The patient, visits and sections of a record."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cache
from typing import TYPE_CHECKING, Any

from spacy.tokens import Doc

from tcm_spacy.components.cases.marks import LISTS as LISTS
from tcm_spacy.components.cases.marks import Mark as Mark
from tcm_spacy.core.analyses import analysis
from tcm_spacy.core.fields import Field

if TYPE_CHECKING:
    from tcm_spacy.text.analysis import Analysis


@dataclass(frozen=True)
class Section:
    name: str
    start: int
    end: int


@dataclass(frozen=True)
class HerbInForce:
    """A herb that the patient takes after a visit. The offsets are where it was last written."""

    text: str
    start: int
    end: int
    normal: str
    dose: float | None
    unit: str | None
    grams: float | None = None
    dose_max: float | None = None
    processing: str | None = None
    note: str | None = None
    doubtful: bool = False  # the text gives a dose, but none that can be read for this herb
    inherited: bool = False  # it was written at an earlier visit
    in_lexicon: bool = True


@dataclass(frozen=True)
class Visit:
    """One contact with the doctor. `tcm_prescriptions` fills in the last three fields."""

    number: int
    name: str | None
    start: int
    end: int
    date: str | None = None
    outcome: str | None = None
    packets: float | None = None
    formula: str | None = None
    doubtful: bool = False  # something is prescribed, but the whole of it cannot be worked out
    herbs: list[HerbInForce] = field(default_factory=list)


@dataclass(frozen=True)
class Patient:
    sex: str | None = None
    age: float | None = None


@dataclass(frozen=True)
class Evidence:
    """The words from which a detail such as the age or an outcome was read."""

    label: str
    text: str
    start: int
    end: int


@dataclass(frozen=True)
class Case:
    """What a record states about its case as a whole."""

    tcm_diagnoses: list[str] = field(default_factory=list)
    western_diagnoses: list[str] = field(default_factory=list)
    last_outcome: str | None = None
    evidence: list[Evidence] = field(default_factory=list)


SECTIONS = Field[list[Section]]("sections", list[Section], []).publish()
VISITS = Field[list[Visit]]("visits", list[Visit], []).publish()
PATIENT = Field[Patient]("patient", Patient, {}).publish()
CASE = Field[Case]("case", Case, {}).publish()

# In training, the labelled marks of a Doc. Nothing is learnt from a stretch labelled UNLABELLED.
GOLD_MARKS: Field[list[tuple[int, int, str]]] = Field("gold_marks", list[tuple[int, int, str]], [])
UNLABELLED = "UNLABELLED"


@cache
def _layout() -> Callable[["Analysis"], Any]:
    """Imported late, so that registering stays cheap; and once, since each import takes time."""
    from tcm_spacy.components.cases.layout import layout

    return layout


def layout_of(known: "Analysis") -> tuple[list[Section], list[Visit]]:
    """The sections and visits of a text, whichever components are in the pipeline."""
    return _layout()(known)[:2]


def marks_by_visit(known: "Analysis") -> list[list[Mark]]:
    """The tagger's marks in each visit, outside commentary. Offsets are into `reading.chars`."""
    return _layout()(known).marks


def write_case(doc: Doc) -> None:
    """Put the patient, the case and the visits on a Doc, unless a component has done so."""
    if CASE.is_set(doc):
        return
    known = analysis(doc)
    marks = marks_by_visit(known)
    VISITS.write_plain(doc, [dict(vars(visit), herbs=[]) for visit in layout_of(known)[1]])
    if any(marks):
        from tcm_spacy.components.cases.patient import read_case

        patient, case = read_case(known, marks)
        PATIENT.write(doc, patient)
        CASE.write(doc, case)
    else:
        PATIENT.write_plain(doc, {})
        CASE.write_plain(doc, {})
