"""`tcm_prescriptions`: the formula and herbs of each visit."""

from spacy.tokens import Doc

from tcm_spacy.components.entities.results import proposed_by
from tcm_spacy.components.prescriptions.finding import find_prescriptions
from tcm_spacy.components.prescriptions.results import PRESCRIPTIONS
from tcm_spacy.components.quantities.candidates import found_so_far
from tcm_spacy.components.quantities.links import link_by_rule
from tcm_spacy.components.quantities.results import MEASUREMENTS
from tcm_spacy.components.quantities.rows import measurement_rows
from tcm_spacy.core.analyses import analysis
from tcm_spacy.core.pipes import RulePipe
from tcm_spacy.text.lexicon import Match


class PrescriptionReader(RulePipe):
    def __call__(self, doc: Doc) -> Doc:
        known = analysis(doc)
        rows = MEASUREMENTS.read(doc)
        if not any(row.link for row in rows):  # no linker has run, or it found nothing
            quantities, names = found_so_far(doc)
            links = link_by_rule(known.reading.chars, quantities, names)
            rows = measurement_rows(known.text, known.reading, quantities, links)
        own = [Match(*term) for term in proposed_by(doc, "user") if term[2] in ("HERB", "FORMULA")]
        PRESCRIPTIONS.write(doc, find_prescriptions(known, rows, own))
        return doc
