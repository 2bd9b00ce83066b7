"""`tcm_context`: the status and subject of whatever is in `doc.ents`."""

from spacy.tokens import Doc

from tcm_spacy.architectures.pipes import RulePipe
from tcm_spacy.clinical.context import ContextEngine
from tcm_spacy.clinical.cues import builtin_cues, cues_from_rows, inner_denial
from tcm_spacy.results.analyses import analysis
from tcm_spacy.results.assertions import write_assertions
from tcm_spacy.results.ent_arrays import entity_spans
from tcm_spacy.text.lexicon import builtin_lexicon

# Nobody lists these among denied findings.
_STAND_APART = frozenset(
    {"TONGUE", "PULSE", "PRINCIPLE", "FORMULA", "HERB", "EFFICACY", "POPULATION"}
)


class Context(RulePipe):
    def __init__(self, name: str, cues: list[list[str]]) -> None:
        super().__init__(name)
        self.engine = ContextEngine([*builtin_cues(), *cues_from_rows(cues)])

    def __call__(self, doc: Doc) -> Doc:
        ents = entity_spans(doc)
        spans = [ent[:2] for ent in ents]
        apart = {index for index, ent in enumerate(ents) if ent[2] in _STAND_APART}
        known = analysis(doc)
        cores = [
            (start + (0 if index in apart else self._past_own_cue(known.folded[start:end])), end)
            for index, (start, end) in enumerate(spans)
        ]
        write_assertions(doc, spans, self.engine.assess(known.text, cores, apart))
        return doc

    def _past_own_cue(self, mention: str) -> int:
        """A span may take its cue in. A known term that holds one (无汗) is a symptom as it is."""
        if cue := inner_denial(mention):
            return cue[1]
        if mention[0] in "无未" and mention not in builtin_lexicon().terms:
            return self.engine.leading_denial(mention)
        return 0
