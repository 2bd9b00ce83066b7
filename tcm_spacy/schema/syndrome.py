from dataclasses import dataclass


@dataclass(frozen=True)
class Evidence:
    text: str
    start: int
    end: int
    weight: float


@dataclass(frozen=True)
class SyndromeElement:
    name: str
    kind: str  # location or nature
    score: float
    evidence: list[Evidence]  # heaviest first
    rule: str | None = None
