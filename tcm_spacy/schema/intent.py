from dataclasses import dataclass


@dataclass(frozen=True)
class Intent:
    label: str
    score: float
