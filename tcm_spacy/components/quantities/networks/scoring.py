"""Score measurement rows against a reference Doc's labels."""

from collections import Counter
from collections.abc import Iterable

from spacy.tokens import Doc
from spacy.training import Example

from tcm_spacy.components.quantities.results import GOLD_QUANTITIES, MEASUREMENTS
from tcm_spacy.core.analyses import analysis


def _key(
    entity: str, value: object, value_max: object, unit: str | None, comparator: str | None
) -> tuple:
    values = tuple(value) if isinstance(value, list) else value
    return "".join(entity.split()), values, value_max, "".join((unit or "").split()), comparator


def gold_rows(reference: Doc) -> Counter[tuple]:
    text = analysis(reference).text
    return Counter(
        _key(
            text[start:end],
            row.value,
            row.value_max,
            row.unit and text[slice(*row.unit)],
            row.comparator,
        )
        for row in GOLD_QUANTITIES.read(reference)
        for start, end in row.entities
    )


def predicted_rows(doc: Doc) -> Counter[tuple]:
    return Counter(
        _key(row.entity, row.value, row.value_max, row.unit, row.comparator)
        for row in MEASUREMENTS.read(doc)
        if row.kind == "measure" and row.entity
    )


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
    pairs = ((gold_rows(e.reference), predicted_rows(e.predicted)) for e in examples)
    return precision_recall_f("measurements", pairs)
