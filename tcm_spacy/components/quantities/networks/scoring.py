"""Score measurement rows against a reference Doc's labels."""

from collections import Counter
from collections.abc import Iterable

from spacy.training import Example

from tcm_spacy.components.quantities.candidates import quantities_in
from tcm_spacy.components.quantities.results import (
    GOLD_QUANTITIES,
    MEASUREMENTS,
    UNANNOTATED,
    LabelledQuantity,
)
from tcm_spacy.core.analyses import analysis

# Where a quantity ends, its kind, and the name that it measures.
Key = tuple[int, str, str]
_SCORED_KINDS = ("measure", "change", "target", "pack", "reference")


def gold_of(example: Example) -> dict[int, LabelledQuantity]:
    """The labels, each under the start of the grammar's quantity that it overlaps."""
    known = analysis(example.predicted)
    index = known.reading.index
    rows = {
        at: row
        for row in GOLD_QUANTITIES.read(example.reference)
        for at in range(index(row.span[0]), index(row.span[1]))
    }
    return {
        quantity.start: rows[at]
        for quantity in quantities_in(known)
        for at in range(quantity.start, quantity.end)
        if at in rows and not quantity.is_time
    }


def row_keys(example: Example) -> tuple[Counter[Key], Counter[Key]]:
    """The gold and predicted rows that have a name. Results such as ++ are left out."""
    text = analysis(example.reference).text
    labels, rows = GOLD_QUANTITIES.read(example.reference), MEASUREMENTS.read(example.predicted)
    known = analysis(example.predicted)
    skipped = [known.reading.span(q.start, q.end) for q in quantities_in(known) if q.result]
    skipped += UNANNOTATED.read(example.reference)

    def key(start: int, end: int, kind: str, name: str) -> Key:
        ends = (row.span[1] for row in labels if row.span[0] < end and start < row.span[1])
        return next(ends, end), kind, "".join(name.split())

    def is_judged(end: int) -> bool:
        return not any(a < end <= b for a, b in skipped)

    gold = Counter(
        key(*row.span, row.kind, text[start:end])
        for row in labels
        for start, end in row.entities
        if is_judged(row.span[1])
    )
    predicted = Counter(
        key(row.start, row.end, row.kind, row.entity)
        for row in rows
        if row.entity and row.kind in _SCORED_KINDS and is_judged(row.end)
    )
    return gold, predicted


def count_errors(examples: Iterable[Example]) -> int:
    """How many quantities have a wrong or missing name, or the wrong kind."""
    pairs = map(row_keys, examples)
    return sum(len({key[0] for key in (gold - found) + (found - gold)}) for gold, found in pairs)


def precision_recall_f(prefix: str, pairs: Iterable[tuple[Counter, Counter]]) -> dict[str, float]:
    """Micro averages over (gold, predicted) multisets."""
    hits = wanted = found = 0
    for gold, predicted in pairs:
        hits += (gold & predicted).total()
        wanted += gold.total()
        found += predicted.total()
    return {
        f"{prefix}_p": hits / max(found, 1),
        f"{prefix}_r": hits / max(wanted, 1),
        f"{prefix}_f": 2 * hits / max(wanted + found, 1),
    }


def score_rows(examples: Iterable[Example]) -> dict[str, float]:
    """Whole rows, end to end: a gold link that was never a candidate counts as missed."""
    return precision_recall_f("measurements", map(row_keys, examples))
