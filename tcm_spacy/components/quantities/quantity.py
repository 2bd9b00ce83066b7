"""A quantity and a name, with offsets into the characters that were read."""

from dataclasses import dataclass
from typing import NamedTuple

# The kinds that a unit settles, by its dimension.
KINDS = {"time": "duration", "age": "age", "times": "frequency", "course": "course"}
TIME_KINDS = frozenset(KINDS.values())
DOSE_DIMENSIONS = frozenset({"mass", "weight", "count", "volume", "dosage", "amount"})


@dataclass(slots=True)
class Quantity:
    """A number or a result, as the grammar reads it.

    One that `needs_entity` is a quantity only if it measures something. That holds for a number
    without a unit, and for 十分, which is either "ten fen" or "very".
    """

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

    @property
    def is_dose(self) -> bool:
        return self.dimension in DOSE_DIMENSIONS and self.unit_code not in ("cm3", "mm3")

    @property
    def is_drug_dose(self) -> bool:
        """Whether the unit is one for Western drugs. Herbs, food and fluids use g and mL."""
        return self.is_dose and (self.unit_code or "").startswith(("mg", "ug", "U", "[IU]"))

    @property
    def is_size(self) -> bool:
        if self.dimension is None:
            # Without a unit, 120/80 is a blood pressure and 3×2 a size.
            return isinstance(self.value, list) and (len(self.value) > 2 or self.value[0] < 60)
        return self.dimension in ("length", "area") or self.unit_code in ("cm3", "mm3")

    @property
    def is_time(self) -> bool:
        """Seconds are left out, since they are more often a test's result than a duration."""
        return self.kind in TIME_KINDS and self.unit_code not in ("s", "ms")


class Mention(NamedTuple):
    """A name. Its label is its type where a word list has it, and otherwise empty."""

    start: int
    end: int
    label: str = ""
    normal: str | None = None
