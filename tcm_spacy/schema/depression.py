from dataclasses import dataclass


@dataclass(frozen=True)
class DepressionSymptom:
    text: str
    start: int
    end: int
    category: str
    score: float
    seed: str
    status: str
    subject: str


@dataclass(frozen=True)
class Depression:
    symptoms: list[DepressionSymptom]
    screen_score: float | None = None
