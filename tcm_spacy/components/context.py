"""`tcm_context`: the status and subject of whatever is in `doc.ents`."""

from spacy.tokens import Doc

from tcm_spacy.architectures.pipes import RulePipe
from tcm_spacy.clinical.context import ContextEngine
from tcm_spacy.clinical.cues import builtin_cues, cues_from_rows
from tcm_spacy.results.analyses import analysis
from tcm_spacy.results.assertions import write_assertions

# Nobody lists these among denied findings.
_STAND_APART = frozenset(
    {"TONGUE", "PULSE", "PRINCIPLE", "FORMULA", "HERB", "EFFICACY", "POPULATION"}
)


class Context(RulePipe):
    def __init__(self, name: str, cues: list[list[str]]) -> None:
        super().__init__(name)
        self.engine = ContextEngine([*builtin_cues(), *cues_from_rows(cues)])

    def __call__(self, doc: Doc) -> Doc:
        ents = doc.ents
        spans = [(ent.start_char, ent.end_char) for ent in ents]
        apart = {index for index, ent in enumerate(ents) if ent.label_ in _STAND_APART}
        write_assertions(doc, spans, self.engine.assess(analysis(doc).text, spans, apart))
        return doc
