"""Read list items that need no model: a listed name, its quantity, and nothing else.

Most of a prescription or a laboratory report is written so: 黄芪30g，当归10g.
"""

import re
from functools import cache, lru_cache

from tcm_spacy.components.quantities.names import is_prose, look_up, words
from tcm_spacy.components.quantities.quantity import Mention, Quantity
from tcm_spacy.text.folding import HAN
from tcm_spacy.text.patterns import any_of

_LONGEST_ITEM, _LONGEST_LIST = 28, 96
_ITEM = re.compile(
    r'(?:.*[,、。;:)|\n “"])?([^,、。;:()|\n “"]+)(?: ?\([^()]{1,14}\))?[ :(]{0,2}', re.S
)
_LIST = re.compile(r"(?:.*[。;:|\n])?[, ]?([^()]+?) ?\(?各 ?", re.S)
_LISTED = re.compile("[^,、 ]+")
_CODE = re.compile("[a-z][a-z0-9/-]{1,11}")
# A value near one of these words may be a target, a reference range or a pack size.
_OTHER_KINDS = re.compile("目标|达标|正常[值范人]|参考|规格")
_PIECES_AFTER = re.compile(r"[ ,)]{0,2}(?:每次|一次|每晚)[0-9一二两三四半]{1,2}[片粒袋支丸]")
_WORD_BEFORE = re.compile(r"(?:[^\W\d]|%|[a-z][0-9])\s$")
# Where herbs run together, 酒炒 (wine-fried) after a comma belongs to the herb before it.
_MAY_BE_A_NOTE = re.compile(".{1,3}[炒炙拌洗]")


def plain_items(chars: str, quantities: list[Quantity]) -> dict[int, list[Mention]]:
    """The names of the quantities that stand in plain items, by where each quantity starts."""
    found = {}
    floor = 0
    has_other_kinds = bool(quantities and _OTHER_KINDS.search(chars))
    for quantity in quantities:
        start = quantity.start
        if floor < start and not quantity.is_time:
            is_list = "各" in chars[start - 2 : start]
            first = max(floor, start - (_LONGEST_LIST if is_list else _LONGEST_ITEM))
            names = (_herb_list if is_list else _item)(chars[first:start])
            if (
                names
                and (first == floor or names[0].start)
                and _fits(names[-1], quantity)
                and not (names[-1].label == "DRUG" and _PIECES_AFTER.match(chars, quantity.end))
                and not (has_other_kinds and _OTHER_KINDS.search(chars, max(0, start - 40), start))
            ):
                found[start] = [Mention(first + a, first + b, c, d) for a, b, c, d in names]
        floor = quantity.end
    return found


@lru_cache(maxsize=32768)
def _item(before: str) -> tuple[Mention, ...]:
    """The known name that makes up the last list item of this text, if there is one."""
    item = _ITEM.fullmatch(before)
    if item is None:
        return ()
    name, start = item[1], item.start(1)
    label, normal = look_up(name)
    if label == "HERB":
        is_plain = not (before[:start] == "," and _MAY_BE_A_NOTE.match(name))
    else:
        # After a blank, the name may be the last word of a longer one, as in HBV DNA.
        is_plain = not _WORD_BEFORE.search(before, 0, start)
    if is_plain and (label or _CODE.fullmatch(name)):
        return (Mention(*item.span(1), label, normal),)
    return ()


@lru_cache(maxsize=4096)
def _herb_list(before: str) -> tuple[Mention, ...]:
    """The herbs before 各 (each), if all of them are listed."""
    listed = _LIST.fullmatch(before)
    if listed is None:
        return ()
    herbs = tuple(
        Mention(*name.span(), *look_up(name[0]))
        for name in _LISTED.finditer(before, *listed.span(1))
    )
    return herbs if all(h.label == "HERB" and h.end - h.start > 1 for h in herbs) else ()


def item_between(chars: str, last: Quantity, quantity: Quantity) -> Mention | None:
    """The short word that stands alone between two doses of a list, whether listed or not."""
    in_list = last.is_dose and quantity.dimension in ("mass", "weight")
    item = _short_item().fullmatch(chars, last.end, quantity.start) if in_list else None
    if item is None or is_prose(item[1]) or item[1].endswith(words("note")):
        return None
    return Mention(*item.span(1), *look_up(item[1]))


@cache
def _short_item() -> re.Pattern[str]:
    no_name = any_of([*words("lead"), *(note for note in words("note") if note not in "炒炙煅")])
    return re.compile(rf"\)?[,、 ]?(?!{no_name})([{HAN}]{{2,5}}) ?\(?")


def _fits(name: Mention, quantity: Quantity) -> bool:
    if name.label in ("HERB", "FORMULA", "DRUG"):
        return quantity.dimension != "length" and quantity.dimension is not None
    if quantity.kind == "qualitative":
        return name.label in ("TEST", "")
    # A bound or a range of a test may be its target or its reference range.
    is_result = quantity.comparator is None and quantity.value_max is None
    has_unit = quantity.dimension is not None
    return name.label == "TEST" and is_result and (has_unit or name.end - name.start > 1)
