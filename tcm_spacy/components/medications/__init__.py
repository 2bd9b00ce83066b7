"""The drugs of a record, each with its dose, schedule, route and status."""

from spacy.language import Language
from spacy.pipeline import Pipe

from tcm_spacy.components.medications import results as results


@Language.factory("tcm_medications", requires=["doc.ents"], assigns=["doc._.medications"])
def make_medications(nlp: Language, name: str) -> Pipe:
    """Make the component that lists medications. Put it after the entities and measurements."""
    from tcm_spacy.components.medications.component import MedicationReader

    return MedicationReader(name)
