"""Sentences with their labels written in, and the patterns that yield many of them.

- `[a二甲双胍]` is the name a. A bare `[a]` is a random drug for the letters a to f, and a random
  test for g to l.
- `{500 mg|ab}` is a quantity of the names a and b. A third part gives its kind: c for a change,
  t for a target, p for a pack size and r for a reference range.
- A capital letter in place of the quantity is a random one: see `random_quantity`.
- `<x|y>` is a random choice, and `@role` a random word of that role.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from random import Random

from tcm_spacy.components.quantities.names import known_names
from tcm_spacy.components.quantities.training.labels import Labelled
from tcm_spacy.text.patterns import any_of
from tcm_spacy.text.tables import data_rows

_MARK = re.compile(r"\[([a-z])([^\[\]]*)\]|\{([^{}|]+)\|([a-z]*)(?:\|([ctpr]))?\}")
_CHOICE = re.compile(r"<((?:\{[^{}<>]*\}|[^<>{}])*\|(?:\{[^{}<>]*\}|[^<>{}])*)>")
_OPTION = re.compile(r"\|(?![^{}]*\})")
_RUN_TOGETHER = re.compile(r"(?<=[0-9A-Za-z]\])(?=\{)|(?<=\})(?=\[[a-z][0-9A-Za-z])")
_KINDS = {"c": "change", "t": "target", "p": "pack", "r": "reference"}
_UNITS = {
    "D": "mg mg mg mg mg/d mg/d g g/d μg μg/d U IU U/d mg/次 毫克 万U ml IU/d mg/kg",
    "U": "U U u IU 单位 U/d U/kg U/h",
    "K": "mg/kg mg/kg U/kg μg/kg g/kg mg·kg-1·d-1 U·kg-1·h-1 mg/(kg·d) mU/min ml/kg mg/m2",
    "C": "mmol/L μmol/L nmol/L μg/ml ng/ml U/ml mg/L mol/L",
    "M": "ml mL 毫升",
    "N": "片 片 粒 袋 支 丸",
    "P": "%",
    "S": "秒 s % % ",
    "V": "mmol/L mmol/L μmol/L U/L g/L mg/L ng/ml pg/mL % mg/dl mIU/L ×10^9/L kg/m2 ml/min ",
}


def parse_written(sentence: str) -> Labelled:
    """The text and labels of a sentence that has nothing left to choose."""
    text, done = "", 0
    names: list[tuple[str, tuple[int, int]]] = []
    marks = []
    for mark in _MARK.finditer(sentence):
        letter, name, quantity, owners, kind = mark.groups()
        text, done = text + sentence[done : mark.start()], mark.end()
        span = len(text), len(text) + len(name or quantity)
        text += name or quantity
        if letter:
            names.append((letter, span))
        else:
            marks.append((span, owners, _KINDS.get(kind, "measure")))

    def nearest(letter: str, start: int) -> tuple[int, int]:
        spans = [span for other, span in names if other == letter]
        return max((span for span in spans if span[0] < start), default=spans[0])

    rows = [
        {"span": span, "entities": [nearest(letter, span[0]) for letter in owners], "kind": kind}
        for span, owners, kind in marks
    ]
    drugs = [span for letter, span in names if letter <= "f"]
    return {"text": text + sentence[done:], "quantities": rows, "names": drugs, "genre": "written"}


class Writer:
    """Fills the patterns of data/quantity_sentences.tsv.

    Args:
        more_words: Further words for some roles, such as drug names from a corpus.
    """

    def __init__(self, more_words: Mapping[str, Sequence[str]] | None = None) -> None:
        self.random = Random(0)
        self.words: dict[str, list[str]] = {}
        for role, cell in data_rows(Path(__file__).parent.parent / "data/quantity_sentences.tsv"):
            self.words.setdefault(role, []).extend(
                [cell] if role == "sentence" else cell.split("|")
            )
        self._role = re.compile(f"@({any_of(self.words)})")
        self.others = {role: list(found) for role, found in (more_words or {}).items()}
        for name, label in known_names().items():
            if len(name) > 1:
                self.others.setdefault(label.lower(), []).append(name)

    def passages(self, count: int) -> Iterator[Labelled]:
        for _ in range(count):
            sentence = _MARK.sub(self._filled, self._chosen("@sentence"))
            yield parse_written(_RUN_TOGETHER.sub(" ", sentence))

    def word(self, role: str) -> str:
        """A word of this role: as often one of ours as one from the lexicon or a corpus."""
        pools = [pool for pool in (self.words.get(role), self.others.get(role)) if pool]
        return self.random.choice(self.random.choice(pools))

    def name(self, role: str) -> str:
        """A drug, test or herb. Many are in no list, so that names are learnt from context."""
        name, other, chance = self.word(role), self.word(role), self.random.random()
        if role == "drug" and chance < 0.3:
            return (
                self.word("code")
                if chance < 0.08
                else self.word("brand")
                if chance < 0.13
                else name + self.word("form")
            )
        if role == "test" and chance < 0.35 and not name.isascii():
            return self.word("modifier") + name if chance < 0.27 else name + self.word("ending")
        if chance > 0.7 and (name + other).isalpha() and not (name[0].isascii() or other.isascii()):
            return (
                name[: self.random.randint(1, 3)]
                + other[-self.random.randint(1, 3 - (role == "herb")) :]
            )
        return name

    def random_quantity(self, sort: str) -> str:
        """A dose (D; U in units, K by weight, M of fluid, N in pieces), a concentration (C), a
        share (P), or a test's value (V; S in seconds or bare, R as a range, B as a bound)."""
        choice = self.random.choice
        low = choice(
            [1, 2, 3, 10]
            if sort == "N"
            else [0.25, 0.5, 1.2, 2.5, 5, 7.8, 10, 20, 45, 100, 500, 1500]
        )
        is_range = sort == "R" or (sort in "DUKP" and self.random.random() < 0.15)
        number = f"{low}{choice(['-', '~', '～'])}{2 * low:g}" if is_range else str(low)
        bound = choice(["<", "<", ">", "≥", "≤", "低于", "小于"]) if sort == "B" else ""
        return bound + number + choice(_UNITS.get(sort, _UNITS["V"]).split(" "))

    def _chosen(self, pattern: str) -> str:
        while True:
            chosen = self._role.sub(lambda role: self.word(role[1]), pattern)
            chosen = _CHOICE.sub(lambda m: self.random.choice(_OPTION.split(m[1])), chosen)
            if chosen == pattern:
                return chosen
            pattern = chosen

    def _filled(self, mark: re.Match[str]) -> str:
        letter, name, quantity = mark.group(1, 2, 3)
        if letter and not name:
            return f"[{letter}{self.name('drug' if letter <= 'f' else 'test')}]"
        if quantity and len(quantity) == 1 and quantity.isupper():
            return "{" + self.random_quantity(quantity) + mark[0][2:]
        return mark[0]
