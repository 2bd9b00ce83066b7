"""`tcm_medications`: a row for each drug, from the entities and measurements of a Doc."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence

from spacy.tokens import Doc

from tcm_spacy.components.context import assess
from tcm_spacy.components.medications.doses import Amount, Dosing, read_dosing
from tcm_spacy.components.medications.names import is_medication, whole_names
from tcm_spacy.components.medications.orders import Order, find_orders
from tcm_spacy.components.medications.results import MEDICATIONS, Medication
from tcm_spacy.components.medications.status import NO_DRUG, status_of, surroundings
from tcm_spacy.components.quantities.results import MEASUREMENTS
from tcm_spacy.core.analyses import analysis
from tcm_spacy.core.ent_arrays import entity_spans
from tcm_spacy.core.pipes import RulePipe
from tcm_spacy.text.analysis import Analysis
from tcm_spacy.text.drugs import standard_name
from tcm_spacy.text.lexicon import builtin_lexicon
from tcm_spacy.text.timeline import date_at

_LINE_START = re.compile(r"[\r\n]\s*$")


class MedicationReader(RulePipe):
    def __call__(self, doc: Doc) -> Doc:
        known = analysis(doc)
        mentions = list(_mentions(doc, known))
        MEDICATIONS.write(doc, list(_medications(doc, known, mentions)) if mentions else [])
        return doc


def _mentions(doc: Doc, known: Analysis) -> Iterator[tuple[int, int, str]]:
    """The start, end and normal form of each drug. Offsets are into `known.reading.chars`."""
    for start, end, label, normal, _ in entity_spans(doc):
        if label in ("DRUG", "FORMULA") and is_medication(label, name := known.mention(start, end)):
            normal = normal or standard_name(name, builtin_lexicon())
            if name:
                yield known.reading.index(start), known.reading.index(end), normal


def _medications(
    doc: Doc, known: Analysis, mentions: Sequence[tuple[int, int, str]]
) -> Iterator[Medication]:
    reading, chars = known.reading, known.reading.chars
    names = whole_names(chars, mentions)
    spans = [reading.span(name.start, name.end) for name in names]
    new_lines = {
        name.start
        for name, (start, _) in zip(names, spans, strict=True)
        if _LINE_START.search(known.text, max(0, start - 9), start)
    }
    orders = find_orders(chars, [(name.start, name.after) for name in names], new_lines)
    assertions = assess(known, spans, range(len(spans)))
    rows = zip(
        names, orders, spans, assertions, surroundings(chars, orders),
        _dosings(doc, known, orders), strict=True,
    )  # fmt: skip
    for name, order, (start, end), assertion, around, dosing in rows:
        if (status := status_of(around)) != NO_DRUG:
            yield Medication(
                known.text[start:end],
                start,
                end,
                name.normal,
                **dosing._asdict(),
                route=order.route,
                status=status,
                subject=assertion.subject,
                date=date_at(known, start),
            )


def _dosings(doc: Doc, known: Analysis, orders: Sequence[Order]) -> list[Dosing]:
    """A drug has the measurements in its order, and those elsewhere that are linked to it."""
    index, chars = known.reading.index, known.reading.chars
    starts = [order.start for order in orders]
    owned: list[dict[int, Amount]] = [{} for _ in orders]
    for row in MEASUREMENTS.read(doc):
        amount = Amount(index(row.start), index(row.end), row)
        before = bisect_right(starts, amount.start) - 1
        is_in_order = before >= 0 and orders[before].end <= amount.start < orders[before].stop
        # 各 (each) and 分别 (respectively) give amounts to earlier drugs, as only the linker knows.
        is_shared = is_in_order and row.kind == "measure" and _shares(chars, orders[before])
        if is_in_order and not is_shared:
            owned[before][amount.start] = amount
        elif row.entity_end is not None:
            named = bisect_left(starts, index(row.entity_end)) - 1
            is_drug = named >= 0 and index(row.entity_end) <= orders[named].end
            if is_drug and (is_shared or 0 <= orders[named].start - amount.end <= 1):
                owned[named][amount.start] = amount
        elif row.kind == "frequency" and _leads(amount, orders[before + 1 : before + 2]):
            owned[before + 1][amount.start] = amount
    dosings = [
        read_dosing(chars, order, list(amounts.values()))
        for order, amounts in zip(orders, owned, strict=True)
    ]
    for at in reversed(range(len(orders) - 1)):
        is_shared = bool(orders[at].mixed_with) or _shares(chars, orders[at + 1])
        if is_shared and dosings[at].per_day is None:
            after = dosings[at + 1]
            dosings[at] = dosings[at]._replace(per_day=after.per_day, per_day_max=after.per_day_max)
    return dosings


def _shares(chars: str, order: Order) -> bool:
    return chars.startswith(("各", "分别"), order.end) and order.joined_by is not None


def _leads(amount: Amount, following: Sequence[Order]) -> bool:
    """Whether a schedule stands just before the next drug: 每日两次口服… (twice a day, takes …)."""
    return any(one.lead <= amount.start and one.start - amount.end <= 4 for one in following)
