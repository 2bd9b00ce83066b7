"""The formula and the herbs of each visit."""

from spacy.language import Language
from spacy.pipeline import Pipe

from tcm_spacy.components.prescriptions import results as results


@Language.factory("tcm_prescriptions", assigns=["doc._.prescriptions"])
def make_prescriptions(nlp: Language, name: str) -> Pipe:
    from tcm_spacy.components.prescriptions.component import PrescriptionReader

    return PrescriptionReader(name)
