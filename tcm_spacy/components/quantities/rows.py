"""Turn linked quantities into rows, in the offsets and spelling of the input."""

import re

from tcm_spacy.components.quantities.gaps import attribute_in, change_in
from tcm_spacy.components.quantities.links import Link
from tcm_spacy.components.quantities.quantity import Mention, Quantity
from tcm_spacy.components.quantities.results import Measurement
from tcm_spacy.text.reading import Reading

_RATE = re.compile("[率律搏跳脉吸]|^(?:P|R|HR|RR)$")
_CELLS = re.compile("细胞|血小板|WBC|PLT")
_ATTRIBUTE_REACH = 12


def typed(text: str, reading: Reading, start: int, end: int) -> str:
    """The input behind a stretch of the reading, less any hard wrap inside it."""
    return reading.typed(text, start, end)


def measurement_rows(
    text: str, reading: Reading, quantities: list[Quantity], links: list[Link]
) -> list[Measurement]:
    """One row for each name of each quantity."""
    rows, last_end = [], 0
    for quantity, link in zip(quantities, links, strict=True):
        if link.names or not quantity.needs_entity:
            attribute = _attribute(text, reading, quantity, link, last_end)
            rows += [
                _row(text, reading, quantity, name, link.how, attribute)
                for name in link.names or (None,)
            ]
            last_end = quantity.end
    return rows


def _attribute(
    text: str, reading: Reading, quantity: Quantity, link: Link, floor: int
) -> str | None:
    before = [name.end for name in link.names if name.end <= quantity.start]
    first = max(floor, quantity.start - _ATTRIBUTE_REACH, *before)
    gap = reading.chars[first : quantity.start]
    if not gap:
        return None
    sized = quantity.dimension in ("length", "area", "weight", None) or quantity.unit_code == "kg"
    span = attribute_in(gap) if sized else None
    if span is None and quantity.kind == "measure":
        span = change_in(gap)
    return typed(text, reading, first + span[0], first + span[1]) if span else None


def _row(
    text: str,
    reading: Reading,
    quantity: Quantity,
    name: Mention | None,
    how: str | None,
    attribute: str | None,
) -> Measurement:
    start, end = reading.span(quantity.start, quantity.end)
    unit = None
    if quantity.unit_end > quantity.unit_start:
        unit = typed(text, reading, quantity.unit_start, quantity.unit_end)
    entity = entity_start = entity_end = None
    kind, code = quantity.kind, quantity.unit_code
    if name:
        entity = typed(text, reading, name.start, name.end)
        entity_start, entity_end = reading.span(name.start, name.end)
        if unit == "G/L" and _CELLS.search(entity):
            code = "10*9/L"  # giga, not gram
        elif kind == "duration" and name.label == "TEST" and code in ("s", "ms", "min"):
            kind = "measure"  # 凝血酶原时间12秒
        elif kind == "frequency" and name.label == "TEST" and code == "1" and _RATE.search(entity):
            kind, code = "measure", None  # 心率80次
    return Measurement(
        kind, entity, start, end, text[start:end], quantity.result, quantity.value,
        quantity.value_max, unit, code, quantity.comparator, quantity.doubtful,
        quantity.approximate, attribute, name and name.label, entity_start, entity_end,
        how if name else None,
    )  # fmt: skip
