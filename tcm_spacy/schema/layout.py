from dataclasses import dataclass


@dataclass(frozen=True)
class Section:
    name: str
    start: int
    end: int


@dataclass(frozen=True)
class Visit:
    number: int
    name: str | None
    start: int
    end: int
