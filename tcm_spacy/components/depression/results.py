"""What `tcm_depression` finds in a text, and what it learns from."""

from collections.abc import Iterable
from dataclasses import dataclass, field, fields
from functools import partial
from typing import Any

from tcm_spacy.core.fields import Field
from tcm_spacy.core.tables import DECLARED, Cells, Extracted, declare_safe, table


@dataclass(frozen=True)
class DepressionSymptom:
    text: str
    start: int
    end: int
    category: str
    score: float  # cosine to `seed`
    seed: str
    status: str  # present, absent or uncertain
    subject: str  # patient or other
    cue: str | None = None  # as typed: the cue for the status, or else for the subject

    @property
    def is_affirmed(self) -> bool:
        """Whether the writer or patient is said to have it."""
        return self.status == "present" and self.subject == "patient"


@dataclass(frozen=True)
class Depression:
    symptoms: list[DepressionSymptom]
    screen_score: float | None = None  # a research measure, not a diagnosis
    self_harm_mentioned: bool = False  # of anyone, unless denied; independent of screen_score
    stated_diagnosis: str | None = None  # mild, moderate, severe or unspecified

    @property
    def affirmed(self) -> set[str]:
        return {symptom.category for symptom in self.symptoms if symptom.is_affirmed}


@dataclass(frozen=True)
class PhraseLabel:
    start: int
    end: int
    category: str
    mention: str = "mentioned"  # or affirmed, denied, supposed, other, unsure


@dataclass(frozen=True)
class LabelledText:
    text: str
    labels: list[PhraseLabel] = field(default_factory=list)
    source: str = ""

    @property
    def affirmed(self) -> set[str]:
        return {label.category for label in self.labels if label.mention == "affirmed"}

    @property
    def unsure(self) -> set[str]:
        """The classes that are labelled as unsure, which scoring leaves out for this text."""
        doubted = {label.category for label in self.labels if label.mention == "unsure"}
        return doubted - self.affirmed


@dataclass(frozen=True)
class TaughtClause:
    """An unlabelled clause, with the class and vector that the large teacher model gave it."""

    text: str
    category: str  # the nearest class
    probability: float  # that the clause holds a phrase of that class
    vector: str  # half-precision numbers in hexadecimal: spaCy would copy a list number by number


@dataclass(frozen=True)
class Lesson:
    """One training batch of folded clauses."""

    labelled: list[LabelledText]
    taught: list[TaughtClause]


DEPRESSION = Field[Depression]("depression", Depression, {"symptoms": []}).publish()
LESSON: Field[Lesson | None] = Field("depression_lesson", Lesson | None, None)
GOLD_PHRASES: Field[LabelledText | None] = Field("depression_gold", LabelledText | None, None)


@table("depression_symptoms", DepressionSymptom, position=50)
def _rows(record: Extracted) -> Iterable[Cells]:
    return record.found["depression"]["symptoms"]


def _summary(name: str, record: Extracted) -> Any:
    return record.found["depression"][name]


DECLARED.summaries.update(
    (one.name, (one.type, partial(_summary, one.name))) for one in fields(Depression)[1:]
)
declare_safe("depression_symptoms", choices=["category", "status", "subject"])
declare_safe("records", choices=["stated_diagnosis"])
