"""The command line's choice of how the old weights become grams."""

from dataclasses import dataclass

from spacy.language import Language

from tcm_spacy.components.prescriptions.component import PrescriptionReader
from tcm_spacy.core.pipes import own_copy


@dataclass(frozen=True)
class WeightChoice:
    """A change to a loaded pipeline, which is cheap to send to a worker process."""

    standard: str

    def __call__(self, nlp: Language) -> None:
        for name, pipe in nlp.pipeline:
            if isinstance(pipe, PrescriptionReader):
                own_copy(nlp, name).weights = PrescriptionReader(name, self.standard).weights
