"""Mark the changes, targets, reference ranges and pack sizes that the wording names outright.

RPA-GRU may give one of these kinds to any other quantity.
"""

import re
from functools import cache

from tcm_spacy.components.quantities.names import words
from tcm_spacy.components.quantities.quantity import Quantity
from tcm_spacy.text.patterns import any_of

_REACH = 24
_TIMES_SIGN = re.compile(" ?[×x*] ?")
_PER_PIECE = re.compile(r"/ ?[片粒支丸袋瓶盒包板贴]")
_BEFORE_RANGE = re.compile(r" ?[↑↓]? ?\(? ?")
_COMPARED = re.compile("[较比]|[每分]")
_ABOUT = "(?:约|近|分别| )*$"


def mark_kinds(chars: str, found: list[Quantity]) -> None:
    """Change the kind of each quantity whose wording says that it is no plain result or dose."""
    last = None
    has_cues = bool(found and _any_cue().search(chars))
    for quantity in found:
        if quantity.kind == "measure":
            floor = last.end if last else 0
            if has_cues and quantity.start - floor > 1:
                quantity.kind = _kind_by_cue(chars, quantity, max(floor, quantity.start - _REACH))
            if last and quantity.start - floor <= 4:
                _mark_pair(chars, last, quantity)
            is_quotient = quantity.dimension in ("dosage", "concentration")
            if is_quotient and _PER_PIECE.search(chars, quantity.unit_start, quantity.unit_end):
                quantity.kind = "pack"  # 0.25g/片
        last = quantity


def _mark_pair(chars: str, last: Quantity, quantity: Quantity) -> None:
    """Both halves of 100mg×30片 are a pack size, and a range after a result is its reference."""
    if last.is_dose and _TIMES_SIGN.fullmatch(chars, last.end, quantity.start):
        if quantity.dimension == "count" or _PER_PIECE.search(chars, quantity.start, quantity.end):
            last.kind = quantity.kind = "pack"
    elif (
        last.kind == "measure"
        and last.dimension == "concentration"
        and last.value_max is None
        and quantity.dimension in ("concentration", None)
        and (quantity.value_max or quantity.comparator)
        and _BEFORE_RANGE.fullmatch(chars, last.end, quantity.start)
    ):
        quantity.kind = "reference"


def _kind_by_cue(chars: str, quantity: Quantity, first: int) -> str:
    cue = _cue().search(chars, first, quantity.start)
    if cue is None:
        return "measure"
    if cue.lastgroup == "change":
        # 白细胞降低2.1 gives the low count itself, so a test's change needs a word of comparison.
        is_difference = quantity.dimension not in ("concentration", None) or cue[0].count("了")
        is_plain = cue[0].strip() in ("加", "增", "减", "升", "降")  # 加10g adds a herb
        compared = _COMPARED.search(chars, max(first, cue.start() - 7), cue.start())
        return "change" if compared or (is_difference and not is_plain) else "measure"
    if cue.lastgroup == "pack":
        return "pack" if quantity.is_dose else "measure"
    # A dose that is aimed at is still a dose, and 正常 before a single value is often a result.
    if cue.lastgroup == "target":
        return "measure" if quantity.is_dose and quantity.unit_code != "kg" else "target"
    is_interval = quantity.value_max or quantity.comparator or cue[0].startswith("参")
    return "reference" if is_interval else "measure"


@cache
def _any_cue() -> re.Pattern[str]:
    roles = ("fall", "rise", "target", "reference", "pack")
    return re.compile(any_of(word for role in roles for word in words(role)))


@cache
def _cue() -> re.Pattern[str]:
    rest = "[^,。;\n]{0,%d}$"
    return re.compile(
        f"(?P<target>{any_of(words('target'))}{rest % 14})"
        f"|(?P<reference>{any_of(words('reference'))}{rest % 10})"
        f"|(?P<pack>{any_of(words('pack'))}[:为 ]?$)"
        f"|(?P<change>{any_of([*words('fall'), *words('rise')])}了?{_ABOUT})"
    )
