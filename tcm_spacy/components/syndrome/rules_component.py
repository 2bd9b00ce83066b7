"""`tcm_syndrome_rules`: the rule behind each element, and the forests' own verdict."""

import json
from dataclasses import asdict
from typing import Any

from spacy.tokens import Doc

from tcm_spacy.components.syndrome.attention import ATTENTION, Attention, affirmed_facts
from tcm_spacy.components.syndrome.findings import visit_findings
from tcm_spacy.components.syndrome.forest import FeatureLayout, Forests
from tcm_spacy.components.syndrome.results import VISIT_ELEMENTS, write_elements
from tcm_spacy.components.syndrome.rulebook import RuleBook
from tcm_spacy.components.syndrome.units import finding_units
from tcm_spacy.core.analyses import analysis
from tcm_spacy.core.pipes import RulePipe, not_trained
from tcm_spacy.core.saving import json_bytes
from tcm_spacy.core.storage import stored
from tcm_spacy.core.tables import Cells

# Below this score the visit's other findings cast doubt on the element, and a rule would mislead.
LEAST_SCORE_FOR_RULE = 0.6


class SyndromeRules(RulePipe):
    """`books[0]` is learnt from all records, and the others from one doctor or disease each."""

    def __init__(self, name: str, decide: bool | None) -> None:
        super().__init__(name)
        self.decide = decide
        self.books: list[RuleBook] = []

    def set_learnt(
        self,
        books: list[RuleBook],
        forests: Forests,
        layout: FeatureLayout,
        *,
        threshold: float,
        measured: dict[str, dict[str, float]],
    ) -> None:
        """`measured` holds the held-out scores of "saml" and "forest"."""
        self.books, self.forests, self.layout = books, forests, layout
        self.threshold, self.measured = threshold, measured

    @property
    def forest_decides(self) -> bool:
        if self.decide is not None:
            return self.decide
        return self.measured["forest"]["elements_f"] > self.measured["saml"]["elements_f"]

    def __call__(self, doc: Doc) -> Doc:
        if not self.books:
            raise not_trained(self.name)
        seen = ATTENTION.get(doc)
        if seen is None:  # the Doc was saved or copied after tcm_syndrome
            visits = VISIT_ELEMENTS.plain(doc)
            found = visit_findings(analysis(doc)) if visits else []
            units = {visit.number: finding_units(visit.findings) for visit in found}
        else:
            visits = stored(doc, VISIT_ELEMENTS.name) if seen else []
            units = {number: attention.units for number, attention in seen.items()}
        named = []
        for visit in visits:
            elements = visit["elements"]
            if seen and self.forest_decides:
                elements = self._verdict(analysis(doc).text, seen[visit["visit"]])
            facts = affirmed_facts(units.get(visit["visit"], ()))
            elements = [element | {"rule": self.rule_for(element, facts)} for element in elements]
            named.append(visit | {"elements": elements})
        if named:
            write_elements(doc, named)
        return doc

    def rule_for(self, element: Cells, facts: frozenset[str]) -> str | None:
        """The best rule that these affirmed findings meet, if the element is likely enough."""
        if element["score"] < LEAST_SCORE_FOR_RULE:
            return None
        rule = self.books[0].best_rule(element["name"], facts)
        return str(rule) if rule else None

    def _verdict(self, text: str, attention: Attention) -> list[Cells]:
        if self.layout.elements != list(attention.kinds):
            raise ValueError(
                f"The forests of {self.name} were grown on another tcm_syndrome model. "
                "Train them again on this one, or set decide = false."
            )
        features = self.layout.matrix([attention.by_word()])
        scores = self.forests.settle(features, self.threshold)[0]
        return attention.elements(text, scores, self.threshold)

    def files(self) -> dict[str, bytes]:
        if not self.books:
            return {}
        state = {
            "books": list(map(asdict, self.books)),
            "words": self.layout.words,
            "weighted": self.layout.weighted,
            "threshold": self.threshold,
            "measured": self.measured,
        }
        return {"state.json": json_bytes(state), "forests.npz": self.forests.to_bytes()}

    def restore(self, files: dict[str, bytes]) -> None:
        if files:
            state: dict[str, Any] = json.loads(files["state.json"])
            self.set_learnt(
                list(map(RuleBook.from_plain, state["books"])),
                Forests.from_bytes(files["forests.npz"]),
                FeatureLayout(state["words"], weighted=state["weighted"]),
                threshold=state["threshold"],
                measured=state["measured"],
            )
