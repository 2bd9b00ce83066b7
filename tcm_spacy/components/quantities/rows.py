"""Turn linked quantities into rows, in the offsets and spelling of the input."""

import re
from bisect import bisect_left
from functools import cache
from typing import Any

from spacy.tokens import Doc

from tcm_spacy.components.context import assess
from tcm_spacy.components.quantities.links import Link
from tcm_spacy.components.quantities.names import TYPES, words
from tcm_spacy.components.quantities.quantity import Mention, Quantity
from tcm_spacy.core.analyses import analysis
from tcm_spacy.core.ent_arrays import entity_spans
from tcm_spacy.text.analysis import Analysis, once_per_text
from tcm_spacy.text.patterns import any_of
from tcm_spacy.text.timeline import date_at

# The fields of a Measurement. Those left out have their defaults.
Row = dict[str, Any]

_RATE = re.compile("[率律搏跳脉吸]|^(?:P|R|HR|RR)$")
_CELLS = re.compile("细胞|血小板|WBC|PLT")
_REACH = 14
_MIRRORED = {"<": ">", ">": "<", "≤": "≥", "≥": "≤"}


def measurement_rows(doc: Doc, quantities: list[Quantity], links: list[Link]) -> list[Row]:
    """One row for each name of each quantity, with its subject and date."""
    known = analysis(doc)
    rows: list[Row] = []
    last_end = 0
    linked = [pair for pair in zip(quantities, links, strict=True) if _is_kept(*pair)]
    if not linked:
        return rows
    own_rows = [_row(known, quantity) for quantity, _ in linked]
    spans = [(row["start"], row["end"]) for row in own_rows]
    assertions = assess(known, spans, range(len(spans)))
    for (quantity, link), own, assertion in zip(linked, own_rows, assertions, strict=True):
        row = own | {"subject": assertion.subject, "date": date_at(known, own["start"])}
        if quantity.kind == "reference":
            _share_reference(row, rows, link, known, quantity.start - last_end)
        rows += [row | _named(known, quantity, row, name, link.how) for name in link.names] or [row]
        last_end = quantity.end
    _widen_to_entities(doc, rows)
    return rows


def _is_kept(quantity: Quantity, link: Link) -> bool:
    return bool(link.names) or not quantity.needs_entity


def unlinked_rows(known: Analysis, quantities: list[Quantity]) -> list[Row]:
    """The rows of a pipeline without the linker."""
    return [_row(known, quantity) for quantity in quantities if not quantity.needs_entity]


def _typed(known: Analysis, start: int, end: int) -> str:
    if not known.reading.moves_offsets:
        return known.text[start:end]
    return known.reading.typed(known.text, start, end)


def _row(known: Analysis, quantity: Quantity) -> Row:
    """What a row says of the quantity itself. The tagger and the linker both need it."""
    rows, key = _rows_made(known), (quantity.start, quantity.kind)
    if key not in rows:
        rows[key] = _new_row(known, quantity)
    return rows[key]


@once_per_text
def _rows_made(known: Analysis) -> dict[tuple[int, str], Row]:
    return {}


def _new_row(known: Analysis, quantity: Quantity) -> Row:
    start, end = known.reading.span(quantity.start, quantity.end)
    has_unit = quantity.unit_end > quantity.unit_start
    row: Row = {
        "kind": quantity.kind,
        "entity": None,
        "start": start,
        "end": end,
        "text": known.text[start:end],
        "result": quantity.result,
        "value": quantity.value,
        "value_max": quantity.value_max,
        "unit": _typed(known, quantity.unit_start, quantity.unit_end) if has_unit else None,
        "unit_code": quantity.unit_code,
        "comparator": quantity.comparator,
        "doubtful": quantity.doubtful,
        "approximate": quantity.approximate,
    }
    if quantity.kind == "change" or quantity.is_size:
        first = max(0, quantity.start - _REACH)
        pattern = _verb_of_change() if quantity.kind == "change" else _attribute()
        if word := pattern.match(known.reading.chars, first, quantity.start):
            row["attribute"] = _typed(known, *word.span(word.lastindex or 0))
            if word.lastgroup == "fall":
                _negate(row)
        elif quantity.kind == "change":  # without a verb it has no sign, so it is a level
            row["kind"] = "measure"
    return row


@cache
def _attribute() -> re.Pattern[str]:
    return re.compile(f".*?({any_of(words('attribute'))})[约为达是在均分别可仍 :]{{0,4}}$", re.S)


@cache
def _verb_of_change() -> re.Pattern[str]:
    """A pattern for a clause's last verb of rising or falling.

    It does not match a verb that leads to a level, as 降至 (fell to) does.
    """
    fall, rise = any_of(words("fall")), any_of(words("rise"))
    return re.compile(
        rf".*?(?:(?P<fall>(?>{fall}))|(?P<rise>(?>{rise})))(?:(?![,。;至到]|{fall}|{rise}).)*$",
        re.S,
    )


def _negate(row: Row) -> None:
    """A fall of 3 to 5 kg is a change of -5 to -3 kg, and one of over 5 kg is under -5 kg."""
    value, top = row["value"], row["value_max"]
    if isinstance(value, list):
        row["value"] = [-side for side in value]
    elif value is not None:
        row["value"], row["value_max"] = (-top, -value) if top else (-abs(value), None)
    row["comparator"] = _MIRRORED.get(row["comparator"])


def _share_reference(row: Row, rows: list[Row], link: Link, known: Analysis, gap: int) -> None:
    """Write a reference range as [low, high], also on the result that it follows."""
    value, sign = row["value"], row["comparator"]
    if not isinstance(value, float) or not (sign or row["value_max"]):
        return
    row["reference"] = [None, value] if sign in ("<", "≤") else [value, row["value_max"]]
    if rows and rows[-1]["kind"] == "measure" and gap <= _REACH:
        starts = [known.reading.span(name.start, name.end)[0] for name in link.names]
        if starts in ([], [rows[-1].get("entity_start")]):
            rows[-1]["reference"] = row["reference"]


def _named(known: Analysis, quantity: Quantity, row: Row, name: Mention, how: str | None) -> Row:
    entity = _typed(known, name.start, name.end)
    start, end = known.reading.span(name.start, name.end)
    label = name.label
    if quantity.dimension == "concentration" and label in ("DRUG", "HERB"):
        label = "TEST"  # the level of glucose or of a drug, and not its dose
    elif not label:
        label = "SUBSTANCE" if quantity.is_dose else "LESION" if quantity.is_size else "TEST"
    fields = {
        "entity": entity,
        "entity_type": label,
        "entity_start": start,
        "entity_end": end,
        "link": how,
        "normal": name.normal if name.label != "DRUG" or label == "DRUG" else None,
    }
    if label == "TEST":
        code = quantity.unit_code
        if row["unit"] == "G/L" and _CELLS.search(entity):
            fields["unit_code"] = "10*9/L"  # giga, not gram
        elif quantity.kind == "duration" and code in ("s", "ms", "min"):
            fields["kind"] = "measure"  # a clotting time
        elif quantity.kind == "frequency" and code == "1" and _RATE.search(entity):
            fields["kind"], fields["unit_code"] = "measure", None  # 心率80次, a pulse of 80
    return fields


def _widen_to_entities(doc: Doc, rows: list[Row]) -> None:
    """Give a duration the whole of its disease, where `doc.ents` has a longer name for it."""
    lasting = [row for row in rows if row["kind"] == "duration" and row["entity"]]
    if not lasting:
        return
    entities, text = entity_spans(doc), analysis(doc).text
    ends = [entity[1] for entity in entities]
    for row in lasting:
        at = bisect_left(ends, row["entity_end"])
        for start, end, label, normal, _ in entities[at : at + 1]:
            is_longer = end - start > row["entity_end"] - row["entity_start"]
            if (
                label in TYPES
                and start <= row["entity_start"]
                and end <= row["start"]
                and is_longer
            ):
                row["entity"], row["normal"] = text[start:end], normal or None
                row["entity_start"], row["entity_end"] = start, end
