"""Make the links that grammar settles, and leave the others open for GATM."""

import re
from dataclasses import dataclass, field
from functools import cache, lru_cache
from itertools import pairwise

from tcm_spacy.components.quantities.candidates import Findings, names_near
from tcm_spacy.components.quantities.items import item_between
from tcm_spacy.components.quantities.names import find_names, look_up, without_note, words
from tcm_spacy.components.quantities.quantity import Mention, Quantity
from tcm_spacy.text.patterns import any_of


@dataclass(slots=True)
class Link:
    """The names that one quantity measures, and how that was decided.

    A link with `candidates` is still open. `near` holds all the names of its sentence.
    """

    names: list[Mention] = field(default_factory=list)
    how: str | None = None
    candidates: list[Mention] = field(default_factory=list)
    near: list[Mention] = field(default_factory=list)


_CANDIDATES_BEFORE, _CANDIDATES_AFTER = 4, 2
# A number after a listed lesion or disease is often about something else: 距肿物5cm, 乙肝245.
_SELDOM_MEASURED = ("LESION", "FINDING")
_NOTE = r"\([^()]{0,24}\)"
_BETWEEN_LISTED = re.compile(rf"(?:{_NOTE})?\s?(?:[、,和及与/.]|以及)?\s?")
_BETWEEN_VALUES = re.compile(r"\s?(?:[、,/~→-]|[和及或至到])\s?")
_SAME_AGAIN = re.compile(r" ?(?:\( ?约?|[×x*] ?)?")
_OWN_DOSE = re.compile(r"[ (各]{0,3}[0-9.一二两三四五六七八九十]{1,4}[克g钱两分]")
_SENTENCE_GOES_ON = re.compile(r"[^。;|\n]{0,12}")


def link_by_grammar(found: Findings) -> list[Link]:
    """One link for each quantity. It is open unless the wording leaves no doubt."""
    chars, quantities = found.chars, found.quantities
    links: list[Link] = []
    waiting: list[Mention] = []  # the rest of a list of names before 分别 (respectively)
    last, last_link = None, Link()
    runs_together = False  # whether the herbs of this list have no punctuation between them
    for index, quantity in enumerate(quantities):
        if names := found.plain.get(quantity.start):
            is_each = "各" in chars[quantity.start - 2 : quantity.start]
            link = Link(names, "each" if is_each else "adjacent")
        elif quantity.is_time:
            link = _link_time(chars, quantity, last, last_link)
        elif last and last.result and last_link.how and _is_reading_of(chars, last, quantity):
            link = Link(last_link.names, "continued")
        elif not _may_have_name(found, quantity):
            link = _link_if_touching(found, quantity)
        elif waiting:
            link = Link([waiting.pop(0)], "respective")
        elif last and (last_link.how or last_link.candidates) and _continues(chars, last, quantity):
            # The list is shared, so that an open link settles both.
            link = Link(last_link.names, "continued")
        else:
            link, waiting = _link_in_sentence(found, index)
        if last and link.names and quantity.is_dose and link.how in ("adjacent", "each"):
            gap = chars[last.end : link.names[0].start]
            if runs_together and gap == ",":
                link.names = [without_note(chars, link.names[0]), *link.names[1:]]
            runs_together = last.is_dose and (not gap or (runs_together and gap[0] == ","))
        links.append(link)
        last, last_link = quantity, link
    return links


def _link_in_sentence(found: Findings, index: int) -> tuple[Link, list[Mention]]:
    """Link a quantity to the name or list just before it.

    The second result is the names of the list that have no value yet.
    """
    chars, quantity = found.chars, found.quantities[index]
    near = names_near(found, quantity)
    before = [name for name in near if name.end <= quantity.start]
    # The first name that joins is the one outside a bracket: 紫杉醇(安素泰)210mg.
    joined = next((n for n in before[-3:] if _joins(chars[n.end : quantity.start])), None)
    item = item_between(chars, found.quantities[index - 1], quantity) if index else None
    if item and _is_whole_name(item, joined, before) and joined not in found.own:
        return Link([item], "adjacent"), []
    if joined is None or (joined.label in _SELDOM_MEASURED and not found.vouches_for(joined)):
        return _open_link(found, quantity, near), []
    gap = chars[joined.end : quantity.start]
    earlier = (q for q in found.quantities[max(0, index - 4) : index] if q.kind == "measure")
    floor = max((q.end for q in earlier if not q.needs_entity and q.end <= joined.start), default=0)
    listed = _last_list(chars, [name for name in before if floor <= name.start <= joined.start])
    if "各" in gap or "均" in gap:
        return Link(listed, "each"), []
    if "分别" in gap or "依次" in gap:
        count = _series_length(chars, found.quantities[index : index + len(listed) + 1])
        if 1 < count <= len(listed):
            return Link([listed[-count]], "respective"), listed[1 - count :]
    return Link([joined], "adjacent"), []


def _is_whole_name(item: Mention, joined: Mention | None, before: list[Mention]) -> bool:
    """Whether a list item is the name, and the name that was found is only a piece of it."""
    if joined:
        return item.start < joined.start <= item.start + 2 and joined.label in (
            "HERB",
            "FORMULA",
            "",
        )
    return all(name.label == "HERB" for name in before if name.start >= item.start)


def open_links(found: Findings) -> list[Link]:
    """Leave every link to the model, as the paper does. Times are not linked."""
    return [
        _open_link(found, quantity, names_near(found, quantity), 3 * _CANDIDATES_BEFORE)
        if not quantity.is_time and _may_have_name(found, quantity)
        else Link()
        for quantity in found.quantities
    ]


def _may_have_name(found: Findings, quantity: Quantity) -> bool:
    is_vague = quantity.kind == "duration" or (
        quantity.needs_entity and quantity.kind in ("measure", "qualitative")
    )
    return not is_vague or quantity.is_size or quantity.start in found.confirmed


def _link_if_touching(found: Findings, quantity: Quantity) -> Link:
    """A number that the tagger passed over still counts where a known name touches it."""
    is_decimal = quantity.dimension is None and "." in found.chars[quantity.start : quantity.end]
    if not (found.own or is_decimal or quantity.dimension == "count"):
        return Link()
    for name in names_near(found, quantity):
        is_counted = quantity.dimension == "count" and name.label in ("DRUG", "HERB", "FORMULA")
        if name.end <= quantity.start and (
            is_counted or name in found.own or (is_decimal and name.label in ("DRUG", "TEST"))
        ):
            if _joins(found.chars[name.end : quantity.start]):
                return Link([name], "adjacent")
        elif name.start == quantity.end and is_counted and name.label == "DRUG":
            return Link([name], "adjacent")
    return Link()


def _open_link(
    found: Findings, quantity: Quantity, near: list[Mention], most: int = _CANDIDATES_BEFORE
) -> Link:
    def is_free(name: Mention) -> bool:
        """Whether the name can take this quantity. A herb with a dose of its own cannot."""
        dose = name.label == "HERB" and _OWN_DOSE.match(found.chars, name.end)
        return not dose or name.end <= quantity.start < dose.end() + 4

    free = list(filter(is_free, near))
    if found.chars.endswith(("每服", "各服"), 0, quantity.start):  # a dose of the whole remedy
        free = [name for name in free if name.label in ("FORMULA", "DRUG")]
    if quantity.dimension is None and not (quantity.is_size or quantity.result):
        free = [name for name in free if name.label != "LESION"]  # a slice or a segment: 肝S2、4
    if quantity.is_drug_dose and any(name.label == "DRUG" for name in free):
        free = [name for name in free if name.label not in ("TEST", "FINDING")]
    before = [name for name in free if name.end <= quantity.start]
    after = free[len(before) :]
    return Link(candidates=before[-most:] + after[:_CANDIDATES_AFTER], near=near)


@lru_cache(maxsize=4096)
def _joins(gap: str) -> bool:
    """Whether only a bracketed note and words like 为 (is) part a name from a quantity."""
    return len(gap) <= 32 and bool(_joining().fullmatch(gap))


@cache
def _joining() -> re.Pattern[str]:
    notes, joins = any_of(words("note")), any_of(words("join"))
    return re.compile(rf"\s?(?:{_NOTE}|\(?{notes}{{1,3}},?)?(?:[\s:=(↑↓”\"]|{joins}){{0,6}}")


def _last_list(chars: str, names: list[Mention]) -> list[Mention]:
    first = len(names) - 1
    while first and _BETWEEN_LISTED.fullmatch(chars, names[first - 1].end, names[first].start):
        if names[first - 1].label in ("FINDING", "FORMULA") and chars[names[first - 1].end] != "、":
            break
        first -= 1
    return names[first:]


def _series_length(chars: str, series: list[Quantity]) -> int:
    for count, (left, right) in enumerate(pairwise(series), 1):
        if not _BETWEEN_VALUES.fullmatch(chars, left.end, right.start):
            return count
    return len(series)


def _continues(chars: str, last: Quantity, quantity: Quantity) -> bool:
    """Whether this is one more value of the same name: 55、56HU, 一两(30g) or 100mg×30片."""
    if last.is_time or quantity.start - last.end > 4:
        return False
    if quantity.kind == "reference" and last.kind == "measure":
        return chars[last.end] != ","
    if _SAME_AGAIN.fullmatch(chars, last.end, quantity.start):
        return (last.is_dose == quantity.is_dose and last.dimension != "count") or "pack" in (
            last.kind,
            quantity.kind,
        )
    is_series = last.dimension == quantity.dimension and chars[last.end] != ","
    return is_series and bool(_BETWEEN_VALUES.fullmatch(chars, last.end, quantity.start))


def _is_reading_of(chars: str, result: Quantity, quantity: Quantity) -> bool:
    """Whether a decimal number is the value behind a result, as in 阴性(0.13), "negative"."""
    is_decimal = "." in chars[quantity.start : quantity.end]
    return is_decimal and chars[result.end : quantity.start].strip() in ("", "(")


def _link_time(chars: str, quantity: Quantity, last: Quantity | None, last_link: Link) -> Link:
    """A duration or frequency belongs to the name that touches it, or else to the last dose's."""
    if quantity.kind == "age":
        return Link()
    first = max(last.end if last else 0, quantity.start - 24)
    if name := _name_ending(chars[first : quantity.start]):
        return Link([name._replace(start=first + name.start, end=first + name.end)], "adjacent")
    if (
        quantity.kind == "frequency"
        and last
        and (last.is_dose or last.kind == "frequency")
        and (last_link.how or last_link.candidates)
        and _SENTENCE_GOES_ON.fullmatch(chars, last.end, quantity.start)
    ):
        return Link(last_link.names, "continued")
    return Link()


@lru_cache(maxsize=4096)
def _name_ending(before: str) -> Mention | None:
    for start, end, label in list(find_names(before))[::-1][:2]:
        if label != "ACUPOINT" and _lasting().fullmatch(before, end):
            return Mention(start, end, *look_up(before[start:end]))
    return None


@cache
def _lasting() -> re.Pattern[str]:
    return re.compile(rf"(?:[ :(”\"]|{any_of([*words('lasting'), *words('form')])}){{0,4}}")
