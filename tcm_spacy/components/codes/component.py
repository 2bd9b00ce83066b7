"""`tcm_codes`: the standard codes of whatever is in `doc.ents`."""

from functools import cache
from typing import Any

from spacy.tokens import Doc

from tcm_spacy.components.codes.builtin import SYSTEMS, builtin_code, builtin_codes, coded_labels
from tcm_spacy.components.codes.ranking import CodeMatch, CodeTable
from tcm_spacy.components.codes.results import CODES
from tcm_spacy.core.analyses import analysis
from tcm_spacy.core.ent_arrays import entity_spans
from tcm_spacy.core.pipes import RulePipe
from tcm_spacy.text.folding import fold

_MOST_REMEMBERED = 50_000  # distinct entities


@cache
def _builtin_table(system: str) -> CodeTable:
    return CodeTable([(code, term) for (_, term), code in builtin_codes(system).items()])


class Coder(RulePipe):
    """Its state is the user's tables: for each system, its [code, name] rows."""

    def __init__(self, name: str) -> None:
        super().__init__(name, {})

    def set_state(self, state: Any) -> None:
        self.state = state
        self._tables = {system: CodeTable(rows) for system, rows in state.items()}
        self._remembered: dict[tuple[str, str, str], dict[str, CodeMatch]] = {}

    def table(self, system: str) -> CodeTable:
        """The user's table of this name, or else the built-in one."""
        if system in self._tables:
            return self._tables[system]
        if system not in SYSTEMS:
            names = ", ".join(sorted({*SYSTEMS, *self._tables}))
            raise ValueError(f"There are no codes named {system!r}, only {names}. See add_codes.")
        return _builtin_table(system)

    def __call__(self, doc: Doc) -> Doc:
        typed = analysis(doc).typed
        if len(self._remembered) > _MOST_REMEMBERED:
            self._remembered = {}
        found = []
        for start, end, label, normal, _ in entity_spans(doc):
            if not self._tables and label not in coded_labels():
                continue
            entity = label, typed(start, end), normal
            if (codes := self._remembered.get(entity)) is None:
                codes = self._remembered[entity] = self._codes(*entity)
            for system, match in codes.items():
                found.append({"start": start, "end": end, "system": system, **vars(match)})
        CODES.write_plain(doc, found)
        return doc

    def _codes(self, label: str, text: str, normal: str) -> dict[str, CodeMatch]:
        found = {}
        for system in SYSTEMS:
            if system not in self._tables and (term := builtin_code(system, label, text, normal)):
                found[system] = CodeMatch(*term, 1.0)
        for system, table in self._tables.items():
            # The ranking learnt from diagnoses, so only there is its precision known.
            find = table.sure if label == "DISEASE" else table.exact
            if match := find(text) or (normal not in ("", fold(text)) and find(normal)):
                found[system] = match
        return found
