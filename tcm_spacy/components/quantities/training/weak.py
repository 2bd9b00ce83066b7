"""Weak labels: what the grammar and the lexicon are sure of, and nothing else."""

from dataclasses import asdict

from tcm_spacy.components.quantities.candidates import mentions_in, quantities_in, unnamed_in
from tcm_spacy.components.quantities.links import link_by_rule
from tcm_spacy.components.quantities.results import LabelledQuantity
from tcm_spacy.components.quantities.training.labels import Labelled
from tcm_spacy.text.analysis import Analysis

_UNKNOWN_BEFORE, _UNKNOWN_AFTER = 16, 10


def weak_labels(text: str) -> Labelled:
    """Links that are in doubt are left out, and the text around them is marked unannotated."""
    known = Analysis(text)
    chars, span = known.reading.chars, known.reading.span
    quantities, unnamed = quantities_in(known), {q.start for q in unnamed_in(known)}
    rows, unannotated, floor = [], [], 0
    for quantity, link in zip(
        quantities, link_by_rule(chars, quantities, mentions_in(known)), strict=True
    ):
        if quantity.kind != "measure" or (
            quantity.needs_entity and not link.names and quantity.start not in unnamed
        ):
            continue
        in_doubt = link.candidates or not all(name.sure for name in link.names)
        if in_doubt or (not link.names and quantity.start in unnamed):
            start = min(
                [
                    max(floor, quantity.start - _UNKNOWN_BEFORE),
                    *(n.start for n in link.candidates + link.names),
                ]
            )
            end = min(len(chars), quantity.end + (0 if link.names else _UNKNOWN_AFTER))
            unannotated.append(span(start, end))
        else:
            has_unit = quantity.unit_start < quantity.unit_end
            row = LabelledQuantity(
                span(quantity.start, quantity.end),
                [span(name.start, name.end) for name in link.names],
                span(quantity.unit_start, quantity.unit_end) if has_unit else None,
                quantity.value,
                quantity.value_max,
                quantity.comparator,
            )
            rows.append(asdict(row))
        floor = quantity.end
    return {"text": text, "quantities": rows, "unannotated": unannotated}
