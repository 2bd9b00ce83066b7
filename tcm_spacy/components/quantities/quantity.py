"""A quantity and a name, in the offsets of the characters that were read."""

from dataclasses import dataclass
from typing import NamedTuple

DOSED = ("HERB", "DRUG", "FORMULA", "SUBSTANCE")
KINDS = {"time": "duration", "age": "age", "times": "frequency", "course": "course"}


@dataclass(slots=True)
class Quantity:
    """One that `needs_entity` (a bare number, 十分, 一个) counts only if it measures something."""

    start: int
    end: int
    kind: str = "measure"
    value: float | list[float] | None = None
    value_max: float | None = None
    unit_start: int = 0
    unit_end: int = 0
    unit_code: str | None = None
    dimension: str | None = None
    comparator: str | None = None
    doubtful: bool = False
    approximate: bool = False
    needs_entity: bool = False
    result: str | None = None


class Mention(NamedTuple):
    """A name. One that is not `sure` was guessed from its place, and the tagger may overrule it."""

    start: int
    end: int
    label: str
    sure: bool = True


def style_of(quantity: Quantity) -> str:
    """What sort of name the quantity wants: a dose, size, time, result, value or bare number."""
    dimension = quantity.dimension
    if quantity.kind not in ("measure", "pack"):
        if quantity.kind == "qualitative":
            return "result"
        return "value" if quantity.unit_code in ("s", "ms") else "time"
    if dimension in ("length", "area") or quantity.unit_code in ("cm3", "mm3"):
        return "size"
    if dimension is None:
        # Without a unit, 120/80 is a blood pressure and 3×2 a size.
        sides = quantity.value if isinstance(quantity.value, list) else []
        return "size" if sides and (len(sides) > 2 or sides[0] < 60) else "bare"
    return "dose" if dimension in ("mass", "weight", "count", "volume", "dosage") else "value"
