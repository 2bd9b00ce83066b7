"""What the report counts over all the records."""

import json
from collections import Counter, defaultdict
from itertools import combinations
from pathlib import Path
from tempfile import TemporaryFile
from typing import Any

from tcm_spacy.components.context.results import is_affirmed
from tcm_spacy.components.prescriptions.results import given_herbs
from tcm_spacy.core.tables import DECLARED, Extracted
from tcm_spacy.io.matrix import commonest, terms_of
from tcm_spacy.io.tables import Batch, context
from tcm_spacy.text.folding import fold

MOST_LISTED = 500  # doubtful quantities, and bad rows
_GRAMS = ("克", "公克", "gm")


class Corpus:
    def __init__(self, folder: Path) -> None:
        self.records = self.characters = self.entities = self.prescriptions = 0
        self.terms: dict[str, Counter[str]] = {
            k: Counter() for k in (*DECLARED.term_kinds, "depression")
        }
        self.doses: defaultdict[tuple[str, str], Counter[float]] = defaultdict(Counter)
        self.doubtful: list[dict[str, Any]] = []
        self.bad_rows: list[Any] = []
        self.doubtful_count = self.bad_row_count = 0
        # Pairs are counted at the end, for the commonest herbs only: all pairs are too many.
        self._herb_lists = TemporaryFile("w+", encoding="utf-8", dir=folder)  # noqa: SIM115

    def add(self, batch: Batch) -> None:
        self.bad_row_count += len(batch.bad_rows)
        self.bad_rows += batch.bad_rows[: MOST_LISTED - len(self.bad_rows)]
        for record in batch.records:
            found = record.found
            self.records += 1
            self.characters += len(found["text"])
            self.entities += len(found["entities"])
            for kind, term in terms_of(record):
                self.terms[kind][term] += 1
            phrases = filter(is_affirmed, found["depression"]["symptoms"])
            self.terms["depression"].update({phrase["category"] for phrase in phrases})
            for prescription in found["prescriptions"]:
                self._add_herbs(given_herbs(prescription))
            self._add_doubtful(record)

    def _add_herbs(self, herbs: list[dict[str, Any]]) -> None:
        if not herbs:
            return
        self.prescriptions += 1
        print(json.dumps([herb["normal"] for herb in herbs]), file=self._herb_lists)
        for herb in herbs:
            # The dose of a reduced herb is what is taken away.
            is_plain = not (herb["doubtful"] or herb["dose_max"] or herb["change"] == "reduced")
            if herb["dose"] and herb["unit"] and is_plain:
                unit = fold(herb["unit"])
                self.doses[herb["normal"], "g" if unit in _GRAMS else unit][herb["dose"]] += 1

    def _add_doubtful(self, record: Extracted) -> None:
        for row in record.found["measurements"]:
            self.doubtful_count += row["doubtful"]
            if row["doubtful"] and len(self.doubtful) < MOST_LISTED:
                around = context(record.found["text"], row["start"], row["end"])
                self.doubtful.append({**row, "record": record.number, "id": record.id})
                self.doubtful[-1]["context"] = around

    def herb_pairs(self, among: int) -> Counter[tuple[str, str]]:
        """In how many prescriptions each pair of the commonest herbs is."""
        common = {name for name, _ in commonest(self.terms["herb"])[:among]}
        pairs: Counter[tuple[str, str]] = Counter()
        self._herb_lists.seek(0)
        for names in map(json.loads, self._herb_lists):
            pairs.update(combinations(sorted(common.intersection(names)), 2))
        return pairs

    def close(self) -> None:
        self._herb_lists.close()
