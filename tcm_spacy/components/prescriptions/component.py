"""`tcm_prescriptions`: what each visit writes, and the whole prescription that results."""

from bisect import bisect_left
from typing import Any

from spacy.tokens import Doc

from tcm_spacy.components.cases.results import VISITS, Visit, layout_of, marks_by_visit, write_case
from tcm_spacy.components.entities.results import proposed_by
from tcm_spacy.components.prescriptions.in_force import History
from tcm_spacy.components.prescriptions.results import PRESCRIPTIONS, Prescription
from tcm_spacy.components.prescriptions.written import read_treatment
from tcm_spacy.core.analyses import analysis
from tcm_spacy.core.pipes import RulePipe
from tcm_spacy.text.weights import WEIGHT_STANDARDS


class PrescriptionReader(RulePipe):
    def __init__(self, name: str, weights: str) -> None:
        if weights not in WEIGHT_STANDARDS:
            raise ValueError(f"weights must be one of {', '.join(WEIGHT_STANDARDS)}: {weights!r}")
        super().__init__(name)
        self.weights = weights

    def __call__(self, doc: Doc) -> Doc:
        known = analysis(doc)
        write_case(doc)
        if not any(marks_by_visit(known)):
            PRESCRIPTIONS.write_plain(doc, [])
            return doc
        index = known.reading.index
        own = sorted(
            ((index(start), index(end)), normal)
            for start, end, label, normal in proposed_by(doc, "user")
            if label in ("HERB", "FORMULA")
        )
        history = History(self.weights)
        prescriptions, visits = [], []
        for visit, marks in zip(layout_of(known)[1], marks_by_visit(known), strict=True):
            span = index(visit.start), index(visit.end)
            first, last = (bisect_left(own, at, key=lambda term: term[0][0]) for at in span)
            treatment = read_treatment(known, marks, span, dict(own[first:last]))
            visits.append(history.add(visit, treatment))
            if treatment.span:
                formula = "合".join(treatment.formulas) or None
                herbs = [row.herb for row in treatment.herbs]
                prescriptions.append(
                    Prescription(visit.number, formula, herbs, visit.packets, *treatment.span)
                )
        PRESCRIPTIONS.write_plain(doc, list(map(_plain, prescriptions)))
        VISITS.write_plain(doc, list(map(_plain, visits)))
        return doc


def _plain(row: Prescription | Visit) -> dict[str, Any]:
    return {**vars(row), "herbs": [vars(herb) for herb in row.herbs]}
