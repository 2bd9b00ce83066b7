"""`tcm_context`: the status and subject of whatever is in `doc.ents`."""

from spacy.tokens import Doc

from tcm_spacy.architectures.pipes import RulePipe
from tcm_spacy.clinical.context import ContextEngine
from tcm_spacy.clinical.cues import builtin_cues, cues_from_rows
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
            (start + self._cue_inside(known.folded[start:end]), end)
            if index not in apart and known.folded[start] in "无未"
            else (start, end)
            for index, (start, end) in enumerate(spans)
        ]
        write_assertions(doc, spans, self.engine.assess(known.text, cores, apart))
        return doc

    def _cue_inside(self, mention: str) -> int:
        """Others' spans may take the cue in. A known term that begins with one is a symptom."""
        return 0 if mention in builtin_lexicon().terms else self.engine.leading_denial(mention)
