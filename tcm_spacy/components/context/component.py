"""`tcm_context`: the status and subject of whatever is in `doc.ents`."""

from collections.abc import Iterable, Sequence
from statistics import fmean
from typing import Any

from spacy.tokens import Doc
from spacy.training import Example

from tcm_spacy.components.context.cues import builtin_cues, cues_from_rows
from tcm_spacy.components.context.engine import ContextEngine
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
from tcm_spacy.text.lexicon import builtin_lexicon
from tcm_spacy.text.terms import inner_denial

# Nobody lists these among denied findings.
_STAND_APART = frozenset(ENTITY_LABELS) - {*labels_with("complaint"), "SYNDROME"}


class Context(RulePipe):
    def __init__(self, name: str, cues: list[list[str]], span_getter: SpanGetter = None) -> None:
        super().__init__(name)
        self.engine = ContextEngine([*builtin_cues(), *cues_from_rows(cues)])
        self.span_getter = span_getter
        self.scorer = score_assertions

    def __call__(self, doc: Doc) -> Doc:
        assessed: dict[tuple[int, int], Assertion] = {}
        layers: list[Sequence[tuple]] = [*flat_layers(doc, self.span_getter), entity_spans(doc)]
        for spans in layers:
            assessed.update(self._assess(doc, spans))
        write_assertions(doc, assessed)
        return doc

    def _assess(self, doc: Doc, spans: Sequence[tuple]) -> dict[tuple[int, int], Assertion]:
        apart = {index for index, span in enumerate(spans) if span[2] in _STAND_APART}
        known, to_clean = analysis(doc).clean, analysis(doc).to_clean
        bounds = [(to_clean(start), to_clean(end)) for start, end, *_ in spans]
        cores = [
            (start + (0 if index in apart else self._past_own_cue(known.folded[start:end])), end)
            for index, (start, end) in enumerate(bounds)
        ]
        assertions = self.engine.assess(known.text, cores, apart)
        return {span[:2]: found for span, found in zip(spans, assertions, strict=True)}

    def _past_own_cue(self, mention: str) -> int:
        """A span may take its cue in. A known term that holds one (无汗) is a symptom as it is."""
        if cue := inner_denial(mention):
            return cue[1]
        if mention.startswith(("无", "未")) and mention not in builtin_lexicon().terms:
            return self.engine.leading_denial(mention)
        return 0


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
