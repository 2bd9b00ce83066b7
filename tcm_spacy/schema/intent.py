from dataclasses import dataclass, field


@dataclass(frozen=True)
class Alternative:
    label: str
    score: float


@dataclass(frozen=True)
class Intent:
    """`score` is a probability. `start` and `end` bound the question that was matched."""

    label: str
    score: float
    start: int = 0
    end: int = 0
    alternatives: list[Alternative] = field(default_factory=list)
