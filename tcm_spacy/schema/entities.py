from dataclasses import dataclass

ENTITY_LABELS = (
    "SYMPTOM",
    "TONGUE",
    "PULSE",
    "DISEASE",
    "SYNDROME",
    "PRINCIPLE",
    "FORMULA",
    "HERB",
    "EFFICACY",
    "POPULATION",
)


@dataclass(frozen=True)
class Assertion:
    status: str = "present"  # present, absent or uncertain
    subject: str = "patient"  # patient or other
    cue: str | None = None  # as typed: the cue for the status, or else for the subject
    reason: str | None = None  # denied, resolved, uncertain or hypothetical


AFFIRMED = Assertion()
