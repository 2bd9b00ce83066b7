"""Generated hard cases: unlisted names, 各, 分别, the quantity first, and rival head nouns."""

import re
from collections.abc import Iterator
from pathlib import Path
from random import Random

from tcm_spacy.components.quantities.names import known_names
from tcm_spacy.components.quantities.training.labels import Labelled
from tcm_spacy.text.tables import data_rows

# {slot} is filled at random, {slot:a} is the entity a, and {slot>ab} a quantity of a and b.
_SLOT = re.compile(r"\{(\w+)(?::(\w)|>(\w*))?\}")
_NUMBERS = {
    "dose": ["3", "6", "9", "10", "12", "15", "30", "4.5", "1.5"],
    "olddose": ["一", "二", "三", "四", "五", "八"],
    "amount": ["5", "20", "50", "100", "250", "400", "1500", "0.5"],
    "value": ["3.2", "45", "128", "7.85", "0.46", "216", "11.3"],
    "size": ["0.6", "1.2", "8", "15", "2.4×1.8", "35×21", "4*3*2", "1.1x0.7"],
    "temperature": ["37.8", "38.5", "39", "39.6"],
    "pressure": ["150/95", "180/110", "135/85"],
    "share": ["10", "35", "60", "85"],
}
_UNITS = {
    "dose": ["g", "克"],
    "olddose": ["钱", "钱", "两", "分"],
    "amount": ["mg", "ml", "mL", "g", "毫升", "毫克"],
    "value": ["U/L", "mmol/L", "ng/ml", "μmol/L", "g/L", "%", "×10^9/L", "", ""],
    "size": ["cm", "mm", "CM", "厘米"],
    "temperature": ["℃", "度"],
    "pressure": ["mmHg", "毫米汞柱"],
    "share": ["%"],
}


class Generator:
    def __init__(self, seed: int = 0) -> None:
        self.random = Random(seed)
        self.fillers: dict[str, list[str]] = {}
        for slot, cell in data_rows(Path(__file__).parent.parent / "data/quantity_templates.tsv"):
            self.fillers.setdefault(slot, []).extend(cell.split("|"))
        for name, label in known_names().items():
            if label in ("HERB", "DRUG", "TEST") and len(name) > 1:
                self.fillers.setdefault(label.lower(), []).append(name)

    def passages(self, count: int) -> Iterator[Labelled]:
        for _ in range(count):
            yield self._fill(self.random.choice(self.fillers["template"]))

    def unlisted(self, name: str, slot: str) -> str:
        """A name that no lexicon holds: the start of one and the end of another, or a misprint."""
        other = self.random.choice(self.fillers[slot])
        if name.isascii() or other.isascii():
            return name
        if self.random.random() < 0.5:
            return name[: self.random.randint(1, len(name))] + other[-self.random.randint(1, 2) :]
        at = self.random.randrange(len(name))
        return name[:at] + self.random.choice(other) + name[at + 1 :]

    def _word(self, slot: str) -> str:
        word = self.random.choice(self.fillers[slot])
        if slot in ("herb", "drug", "test") and self.random.random() < 0.5:
            return self.unlisted(word, slot)
        return _SLOT.sub(lambda inner: self._word(inner[1]), word)

    def _fill(self, template: str) -> Labelled:
        text, done = "", 0
        entities: dict[str, tuple[int, int]] = {}
        rows = []
        for match in _SLOT.finditer(template):
            slot, name, owners = match.groups()
            text, done = text + template[done : match.start()], match.end()
            start = len(text)
            if owners is None:
                text += self._word(slot)
                entities[name] = (start, len(text))
                continue
            unit = self.random.choice(_UNITS[slot])
            text += self.random.choice(_NUMBERS[slot]) + unit
            unit_span = (len(text) - len(unit), len(text)) if unit else None
            rows.append(({"span": (start, len(text)), "unit": unit_span}, owners))
        quantities = [{**row, "entities": [entities[o] for o in owners]} for row, owners in rows]
        return {"text": text + template[done:], "quantities": quantities}

    def with_unlisted_names(self, passage: Labelled) -> Labelled:
        """The passage with one character changed in half of its herbs, drugs and tests."""
        chars = list(passage["text"])
        for start, end in sorted(
            {tuple(span) for row in passage["quantities"] for span in row["entities"]}
        ):
            name = passage["text"][start:end]
            label = known_names().get(name) or known_names().get(name[1:])
            if (
                label in ("HERB", "DRUG", "TEST")
                and not name.isascii()
                and self.random.random() < 0.5
            ):
                char = self.random.choice(self.random.choice(self.fillers[label.lower()]))
                chars[self.random.randrange(start, end)] = char if char.isalpha() else name[0]
        return {**passage, "text": "".join(chars)}
