"""Choose the stretches of a text that RPA-GRU has to read. Most texts have few, or none."""

import re

from tcm_spacy.components.quantities.candidates import plain_in, quantities_in, sentence_around
from tcm_spacy.components.quantities.quantity import Quantity
from tcm_spacy.text.analysis import Analysis, once_per_text
from tcm_spacy.text.reading import Span

# How many characters are read before and after a quantity.
_IN_A_LIST, _VAGUE, _FIRM, _SHARED = (4, 2), (8, 4), (32, 8), (80, 2)
_CLAUSE_START = re.compile(".*[,、;: ()]", re.DOTALL)
_CLAUSE_END = re.compile("[^,、;: 0-9]*")
_LONGEST_NAME = 14


@once_per_text
def stretches_in(known: Analysis) -> list[Span]:
    """The stretches around the quantities that are in no plain item, joined where they meet."""
    chars, plain = known.reading.chars, plain_in(known)
    stretches: list[Span] = []
    last = None
    for quantity in quantities_in(known):
        if quantity.is_time:
            continue
        if quantity.start not in plain and (reach := _reach(chars, quantity, last)):
            start, end = _whole_clauses(chars, quantity, *reach)
            while stretches and start <= stretches[-1][1]:
                earlier = stretches.pop()
                start, end = min(start, earlier[0]), max(end, earlier[1])
            stretches.append((start, end))
        last = quantity
    return stretches


def _reach(chars: str, quantity: Quantity, last: Quantity | None) -> tuple[int, int] | None:
    start = quantity.start
    gap = start - last.end if last else start + _LONGEST_NAME
    if "各" in chars[start - 3 : start]:
        return min(gap + 4, _SHARED[0]), _SHARED[1]
    if last and last.is_dose and quantity.dimension in ("mass", "weight", "count") and gap <= 8:
        return gap + _IN_A_LIST[0], _IN_A_LIST[1]
    if not quantity.needs_entity and quantity.kind != "qualitative":
        return _FIRM
    if quantity.dimension or gap <= 3 or isinstance(quantity.value, list):
        return _VAGUE
    # A number without a unit is worth reading only where a name could end just before it.
    before = chars[max(0, start - 3) : start].rstrip(" :=(\n")[-1:]
    return _VAGUE if before.isalnum() or before in ("%", "#", ")") else None


def _whole_clauses(chars: str, quantity: Quantity, before: int, after: int) -> Span:
    """Reach on to punctuation, so that no name is cut, but stay inside the sentence."""
    first, last = sentence_around(chars, quantity)
    start, end = max(first, quantity.start - before), min(last, quantity.end + after)
    floor = max(first, start - _LONGEST_NAME)
    clause = _CLAUSE_START.match(chars, floor, start)
    rest = _CLAUSE_END.match(chars, end, last)
    return clause.end() if clause else floor, min((rest.end() if rest else end) + 1, len(chars))
