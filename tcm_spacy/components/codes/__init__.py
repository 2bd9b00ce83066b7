"""Standard codes for entities: built in for our own terms, or from a user's table."""

from spacy.language import Language
from spacy.pipeline import Pipe

from tcm_spacy.components.codes import results as results


@Language.factory("tcm_codes", requires=["doc.ents"], assigns=["doc._.codes"])
def make_codes(nlp: Language, name: str) -> Pipe:
    """Make the component that gives entities their codes. `add_codes` gives it more tables."""
    from tcm_spacy.components.codes.component import Coder

    return Coder(name)
