"""The formula and the herbs of each visit."""

from spacy.language import Language
from spacy.pipeline import Pipe

from tcm_spacy.components.prescriptions import results as results


@Language.factory(
    "tcm_prescriptions",
    assigns=["doc._.prescriptions", "doc._.visits"],
    default_config={"weights": "pharmacy"},
)
def make_prescriptions(nlp: Language, name: str, weights: str) -> Pipe:
    """Make the component that reads each visit's herbs, and works out the prescription in force.

    Args:
        nlp: The pipeline that the component joins.
        name: Its name there.
        weights: The standard by which 两, 钱 and 分 become grams. In "pharmacy", one 钱 is 3 g.
            The others are "qing", "market", "modern", "hong_kong" and "taiwan".
    """
    from tcm_spacy.components.prescriptions.component import PrescriptionReader

    return PrescriptionReader(name, weights)
