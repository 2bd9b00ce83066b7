"""A quantity with the names that it might measure, as put to GATM."""

import re
from bisect import bisect_left
from operator import attrgetter
from typing import NamedTuple

from spacy.tokens import Doc
from spacy.training import Example

from tcm_spacy.components.quantities.candidates import Findings, quantities_in
from tcm_spacy.components.quantities.links import Link, link_by_grammar, open_links
from tcm_spacy.components.quantities.names import look_up
from tcm_spacy.components.quantities.networks.scoring import gold_of
from tcm_spacy.components.quantities.quantity import Mention, Quantity
from tcm_spacy.components.quantities.results import GOLD_NAMES
from tcm_spacy.core.analyses import analysis
from tcm_spacy.text.sentences import CLAUSE_ENDS

_CLAUSE_START = re.compile(f".*[{CLAUSE_ENDS}:]", re.DOTALL)
_CLAUSE_END = re.compile(f"[^{CLAUSE_ENDS}]*")
_REACH = 6
_START = attrgetter("start")


class Question(NamedTuple):
    """`start` and `end` bound the words that are read, which hold `names` and `quantities`."""

    doc: Doc
    chars: str
    quantity: Quantity
    candidates: list[Mention]
    start: int
    end: int
    names: list[Mention]
    quantities: list[Quantity]

    def wholes(self) -> list[tuple[int, int]]:
        """The spans that must each be one word, in order."""
        numbers = [(quantity.start, quantity.end) for quantity in self.quantities]
        return sorted([name[:2] for name in self.names] + numbers)


def ask(doc: Doc, found: Findings, quantity: Quantity, link: Link) -> Question:
    """The question for an open link. It reaches a few characters past its outermost names."""
    chars = found.chars
    start = min(quantity.start, link.candidates[0].start)
    end = max(quantity.end, link.candidates[-1].end)
    names = [name for name in link.near if start <= name.start and name.end <= end]
    taken = {at for name in names for at in range(name.start, name.end)}
    first, last = (bisect_left(found.quantities, at, key=_START) for at in (start, end))
    quantities = [
        other
        for other in found.quantities[first:last]
        if other is quantity
        or (
            other.end <= end
            and not other.needs_entity
            and taken.isdisjoint(range(other.start, other.end))
        )
    ]
    clause = _CLAUSE_START.match(chars, max(0, start - _REACH), start)
    start = clause.end() if clause else max(0, start - _REACH)
    rest = _CLAUSE_END.match(chars, end, end + _REACH)
    end = rest.end() if rest else end
    return Question(doc, chars, quantity, link.candidates, start, end, names, quantities)


def gold_questions(example: Example, *, every: bool = False) -> list[tuple[Question, list[bool]]]:
    """Make training questions from labelled and listed names, each with its right answers.

    Of the links that grammar settles in a passage, only one is included, unless `every` is set.
    """
    known, gold = analysis(example.predicted), gold_of(example)
    chars, index, quantities = known.reading.chars, known.reading.index, quantities_in(known)
    answers = {at: {(index(a), index(b)) for a, b in row.entities} for at, row in gold.items()}
    spans = {(index(a), index(b)) for a, b in GOLD_NAMES.read(example.reference)}
    spans = spans.union(*answers.values())
    names = [Mention(a, b, *look_up(chars[a:b])) for a, b in sorted(spans) if a < b]
    found = Findings(chars, quantities, {}, names, [], [], set(gold))
    asked: list[tuple[Question, list[bool]]] = []
    settled = asked.copy()
    for quantity, wide, link in zip(
        quantities, open_links(found), link_by_grammar(found), strict=True
    ):
        if quantity.start in gold and wide.candidates:
            question = ask(example.predicted, found, quantity, link if link.candidates else wide)
            right = [
                any(start < name.end and name.start < end for start, end in answers[quantity.start])
                for name in question.candidates
            ]
            (asked if every or link.candidates else settled).append((question, right))
    short = [item for item in settled if len(item[1]) <= 6]
    return asked + short[len(short) // 2 :][:1]
