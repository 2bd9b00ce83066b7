"""The structure of a record: its sentences, sections and visits."""

from spacy.language import Language
from spacy.pipeline import Pipe

from tcm_spacy.components.cases import results as results


@Language.factory(
    "tcm_sections", assigns=["token.is_sent_start", "doc.sents", "doc._.sections", "doc._.visits"]
)
def make_sections(nlp: Language, name: str) -> Pipe:
    from tcm_spacy.components.cases.component import Sectionizer

    return Sectionizer(name)
