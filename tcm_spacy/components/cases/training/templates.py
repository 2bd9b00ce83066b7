"""Short clinic notes drawn from a grammar, for wordings that the labelled books seldom have."""

import random
import re
from pathlib import Path

from tcm_spacy.text.lexicon import builtin_lexicon
from tcm_spacy.text.tables import data_rows

_SLOT = re.compile("<([a-z ?]+)>")
_MARK = re.compile(r"\[([A-Z]+) ([^\]]*)\]")
_STANDARD_SHARE = 3  # standard names are drawn this many times as often as other spellings


class Templates:
    def __init__(self, rng: random.Random) -> None:
        self.rng = rng
        rows = data_rows(Path(__file__).parent.parent / "data/templates.tsv")
        self.wordings = {name: cell.replace("\\n", "\n").split("|") for name, cell in rows}
        terms = builtin_lexicon().terms.values()
        herbs = [term for term in terms if term.label == "HERB"]
        # A herb's standard name is drawn once for each of its spellings, so common ones prevail.
        self.wordings["herb"] = [t.normal for t in herbs] * _STANDARD_SHARE + [
            t.text for t in herbs
        ]
        self.wordings["formula"] = [term.text for term in terms if term.label == "FORMULA"]

    def _filled(self, wording: str) -> str:
        return _SLOT.sub(
            lambda slot: self._filled(self.rng.choice(self.wordings[slot[1]])), wording
        )

    def note(self) -> tuple[str, list[tuple[int, int, str]]]:
        """A text and its marks."""
        pieces = _MARK.split(self._filled("<note>"))
        text, marks = pieces[0], [(0, 0, "CASE")]
        for label, inside, after in zip(pieces[1::3], pieces[2::3], pieces[3::3], strict=True):
            marks.append((len(text), len(text) + len(inside), label))
            text += inside + after
        return text, marks
