"""`tcm_context`: the status, subject, time and trend of whatever is in `doc.ents`."""

from collections.abc import Iterable, Sequence
from statistics import fmean
from typing import Any

from spacy.tokens import Doc
from spacy.training import Example

from tcm_spacy.components.context import assess
from tcm_spacy.components.context.cues import cues_from_rows
from tcm_spacy.components.context.engine import engine_with, use_engine
from tcm_spacy.components.context.results import (
    Assertion,
    assertion_at,
    write_assertions,
)
from tcm_spacy.core.analyses import analysis
from tcm_spacy.core.ent_arrays import entity_spans
from tcm_spacy.core.pipes import RulePipe
from tcm_spacy.core.span_getters import SpanGetter, flat_layers
from tcm_spacy.text.labels import ENTITY_LABELS, labels_with

# Nobody lists these among denied findings.
_STAND_APART = frozenset(ENTITY_LABELS) - {*labels_with("complaint"), "SYNDROME"}


class Context(RulePipe):
    def __init__(self, name: str, cues: list[list[str]], span_getter: SpanGetter = None) -> None:
        super().__init__(name)
        self.engine = engine_with(cues_from_rows(cues))
        self.span_getter = span_getter
        self.scorer = score_assertions

    def __call__(self, doc: Doc) -> Doc:
        known = analysis(doc)
        use_engine(known, self.engine)
        assessed: dict[tuple[int, int], Assertion] = {}
        layers: list[Sequence[tuple]] = [*flat_layers(doc, self.span_getter), entity_spans(doc)]
        for layer in layers:
            spans = [span[:2] for span in layer]
            apart = {index for index, span in enumerate(layer) if span[2] in _STAND_APART}
            assessed.update(zip(spans, assess(known, spans, apart), strict=True))
        write_assertions(doc, assessed)
        return doc


def score_assertions(examples: Iterable[Example], **settings: Any) -> dict[str, Any]:
    """The share of the reference's entities whose status, and whose subject, is predicted right.

    An entity of the reference that was never assessed is not scored.
    """
    pairs = [
        (expected, assertion_at(example.predicted, *span[:2]))
        for example in examples
        for span in entity_spans(example.reference)
        if (expected := assertion_at(example.reference, *span[:2]))
    ]
    return {
        f"{name}_accuracy": fmean(getattr(a, name) == getattr(b, name, None) for a, b in pairs)
        if pairs
        else None
        for name in ("status", "subject")
    }
