"""Convert values between units with Pint."""

from functools import cache
from typing import Any

from tcm_spacy.components.quantities.units import read_cased_unit, read_unit
from tcm_spacy.text.folding import fold
from tcm_spacy.text.weights import WEIGHT_STANDARDS


@cache
def _registry(standard: str | None) -> Any:
    from pint import UnitRegistry

    registry: Any = UnitRegistry(on_redefinition="ignore")
    if standard:
        grams, per_jin = WEIGHT_STANDARDS[standard]
        registry.define(f"liang = {grams} * gram")
        registry.define(f"jin = {per_jin} * liang")
        for name, parts in (("qian", 10), ("fen", 100), ("li", 1000)):
            registry.define(f"{name} = liang / {parts}")
    return registry


def convert_unit(value: float, unit: str, to: str, *, standard: str | None = None) -> float:
    """Convert between units as they are typed: convert_unit(3, "钱", "g", standard="qing").

    The old weights 斤, 两, 钱, 分 and 厘 changed with the era, so they need a `standard`, which is
    one of WEIGHT_STANDARDS.
    """
    from pint import PintError

    choices = ", ".join(WEIGHT_STANDARDS)
    if standard is not None and standard not in WEIGHT_STANDARDS:
        raise ValueError(f"There is no weight standard {standard!r}. Choose from: {choices}.")
    if not isinstance(value, int | float):
        raise ValueError("Only a number can be converted: not a list, nor a doubtful row's None.")
    registry, sides = _registry(standard), []
    for spelling in (unit, to):
        name = spelling and (read_cased_unit(spelling) or read_unit(fold(spelling).strip())).pint
        if not name:
            raise ValueError(f"The unit {spelling!r} has no known size.")
        if standard is None and {"jin", "liang", "qian", "fen", "li"} & set(_names(name)):
            raise ValueError(f"{spelling} depends on the era. Set standard to one of: {choices}.")
        sides.append(
            registry.Quantity(1, name) if name.startswith("deg") else registry.Quantity(name)
        )
    source, target = sides
    try:
        converted = registry.Quantity(value * source.magnitude, source.units).to(target.units)
    except PintError:
        raise ValueError(f"{unit} and {to} measure different things.") from None
    return float(f"{converted.magnitude / target.magnitude:.12g}")


def _names(expression: str) -> list[str]:
    return "".join(char if char.isalpha() else " " for char in expression).split()
