"""A quantity with the names that it might measure, as put to GATM."""

import re
from bisect import bisect_left
from operator import attrgetter
from typing import NamedTuple

from spacy.tokens import Doc
from spacy.training import Example

from tcm_spacy.components.quantities.candidates import mentions_in, quantities_in
from tcm_spacy.components.quantities.links import candidates_for, link_by_rule
from tcm_spacy.components.quantities.mentions import merge_mentions
from tcm_spacy.components.quantities.quantity import Mention, Quantity
from tcm_spacy.components.quantities.results import GOLD_QUANTITIES
from tcm_spacy.core.analyses import analysis
from tcm_spacy.text.sentences import CLAUSE_ENDS

_CLAUSE_START = re.compile(r".*[,。;:!?|\n]", re.DOTALL)
_CLAUSE_END = re.compile(rf"[^{CLAUSE_ENDS}\n]*")
_REACH = 12


class Context(NamedTuple):
    """The clauses from the first candidate to the last, and what stands in them."""

    chars: str
    start: int
    end: int
    names: list[Mention]
    quantities: list[Quantity]

    def wholes(self) -> list[tuple[int, int]]:
        """What the parser must see as single words: names, numbers and units."""
        spans = [name[:2] for name in self.names]
        for q in self.quantities:
            cut = q.unit_start if q.start < q.unit_start < q.end else q.end
            spans += [(q.start, cut), (cut, q.end)]
        return spans


class Question(NamedTuple):
    """`quantities` and `names` are all those of the doc, in order."""

    doc: Doc
    quantity: Quantity
    candidates: list[Mention]
    quantities: list[Quantity]
    names: list[Mention]

    def context(self) -> Context:
        chars = analysis(self.doc).reading.chars
        start = min(self.quantity.start, self.candidates[0].start)
        end = max(self.quantity.end, self.candidates[-1].end)
        clause = _CLAUSE_START.match(chars, max(0, start - _REACH), start)
        start = clause.end() if clause else max(0, start - _REACH)
        end = _CLAUSE_END.match(chars, end, end + _REACH).end()  # type: ignore[union-attr]
        key = attrgetter("start")
        names, quantities = self.names, self.quantities
        return Context(
            chars,
            start,
            end,
            names[bisect_left(names, start, key=key) : bisect_left(names, end, key=key)],
            quantities[
                bisect_left(quantities, start, key=key) : bisect_left(quantities, end, key=key)
            ],
        )


def gold_questions(example: Example, *, every: bool = False) -> list[tuple[Question, list[bool]]]:
    """Questions on the gold names and the rules' other candidates, each with its answers.

    Unless `every` is set, only a few of a passage's name-then-number links are kept.
    """
    known = analysis(example.predicted)
    chars, index, quantities = known.reading.chars, known.reading.index, quantities_in(known)
    gold = {
        index(row.span[1]): {(index(start), index(end)) for start, end in row.entities}
        for row in GOLD_QUANTITIES.read(example.reference)
    }
    labels = {name[:2]: name.label for name in mentions_in(known)}
    spans = sorted({span for spans in gold.values() for span in spans})
    names = merge_mentions(
        [Mention(*span, labels.get(span, "LESION")) for span in spans], mentions_in(known)
    )
    asked, plain = [], 0
    for quantity, link in zip(quantities, link_by_rule(chars, quantities, names), strict=True):
        if quantity.end not in gold:
            continue
        candidates = link.candidates or candidates_for(chars, quantity, names)
        if every:
            candidates = candidates_for(chars, quantity, names)
        elif link.how == "adjacent":
            plain += 1
            candidates = candidates[-4:] if plain in (1, 4) else []
        if candidates:
            question = Question(example.predicted, quantity, candidates, quantities, names)
            asked.append((question, [name[:2] in gold[quantity.end] for name in candidates]))
    return asked
