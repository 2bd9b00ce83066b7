"""Tie quantities to names by rule, and say which links are in doubt."""

import re
from bisect import bisect_left, bisect_right
from dataclasses import dataclass, field

from tcm_spacy.clinical.quantities.gaps import MAX_GAP, in_note, is_filler
from tcm_spacy.clinical.quantities.grammar import Quantity
from tcm_spacy.clinical.quantities.mentions import DOSED, Mention, sentence_start, style_of


@dataclass(slots=True)
class Link:
    """The names that one quantity measures, and how that was decided.

    A link with `candidates` is in doubt: `names` is then only the nearest that fits.
    """

    names: list[Mention] = field(default_factory=list)
    how: str | None = None
    candidates: list[Mention] = field(default_factory=list)


MAX_CANDIDATES = 5
# Between these two probabilities the model is unsure, and the rule's nearest name stays.
_ACCEPTED, _REFUSED = 0.5, 0.05
_LISTED = re.compile(r"(?:\([^()]{0,20}\))?\s?(?:[、,和及与/.]|以及)?\s?")
_DISTRIBUTES = re.compile("各|均")
_IN_ORDER = re.compile("分别|依次")
_BEFORE_NOUN = re.compile(r"(?:大小|左右)?[的之]?[^,。;:、()|见及和与伴距于位至 ]{0,9}| ")
_BEFORE_SUBSTANCE = re.compile("[的之 ]?")
_CONTINUES = re.compile(
    r"(?:\([^()]{0,6}\))?[ (、,/~-]{0,2}(?:和|及|或|至|到|即|合|约|[增减加升降改]+[至到为]|逐渐[增减加升降]+[至到]|[早中午晚]{1,2}(?:餐前)?)?约?"
)
_DISTANCE = re.compile("(?:[距离][^,。;见处及]{0,12}|返折[上下]约?|[肛门齿缘][门齿缘口]约?)$")
_DENIED = re.compile("(?:未见|未及|无)[^,。;]{0,7}$")
# What lies in or beside a lesion is seldom the thing that is then measured.
_BESIDE = re.compile(
    "(?:(?:其内|[,分]内[见可示]|伴|邻近|周围|远端|边缘)[^,。;]{0,12}|与[^,。;]{0,6})$"
)
# 甘草,每服三钱 is a dose of the whole powder.
_DOSE_OF_THE_WHOLE = re.compile(r"[,\s]每")
_AMOUNT = re.compile("量[约为共]{0,2}$")
_FLUID = re.compile("[血便尿液水痰汁物]$")
_FITS = {
    "temperature": re.compile("[温热烧]|^t"),
    "pressure": re.compile("压|bp"),
    "rate": re.compile("[率搏跳脉吸速缓]"),
    "kg": re.compile("体重|消瘦"),
    "density": re.compile("ct"),
}


def link_by_rule(chars: str, quantities: list[Quantity], mentions: list[Mention]) -> list[Link]:
    """One link for each quantity. Both lists are in order, and the mentions do not overlap."""
    ends = [mention.end for mention in mentions]
    links: list[Link] = []
    waiting: list[Mention] = []  # the rest of a 分别 list
    boundary = 0
    for index, quantity in enumerate(quantities):
        at = bisect_right(ends, quantity.start) - 1
        name = mentions[at] if at >= 0 and mentions[at].start >= boundary else None
        gap = (
            chars[name.end : quantity.start]
            if name and quantity.start - name.end <= MAX_GAP
            else None
        )
        if (
            name
            and gap is not None
            and (not gap or is_filler(gap))
            and _may_measure(quantity, name, gap)
        ):
            link, waiting = Link([name], "adjacent"), []
            if _DISTRIBUTES.search(gap):
                link = Link(_list_ending_at(chars, mentions, at, boundary), "each")
            elif _IN_ORDER.search(gap):
                listed = _list_ending_at(chars, mentions, at, boundary)
                count = _series_length(chars, quantities, index, len(listed) + 1)
                if 1 < count <= len(listed):
                    link, waiting = Link([listed[-count]], "respective"), listed[-count + 1 :]
        elif waiting:
            link = Link([waiting.pop(0)], "respective")
        elif index and links[-1].how and _continues(chars, quantities[index - 1], quantity):
            link = Link(
                links[-1].names, "continued"
            )  # one list, so that it is settled with the last
        else:
            link = _link_at_a_distance(
                chars, quantity, mentions, at, quantities[index + 1 : index + 2]
            )
        aside = quantity.kind in ("duration", "frequency") and in_note(chars, quantity.start)
        if (link.names or not quantity.needs_entity) and not aside:
            boundary = quantity.end
        if link.how == "following":
            boundary = link.names[0].end
        links.append(link)
    return links


def link_to_nearest(chars: str, quantities: list[Quantity], mentions: list[Mention]) -> list[Link]:
    """The baseline: each quantity takes the nearest name in its sentence, the earlier on a tie."""
    links = []
    for quantity in quantities:
        near = candidates_for(chars, quantity, mentions)
        near.sort(key=lambda m: max(quantity.start - m.end, m.start - quantity.end + 0.5))
        if near and quantity.needs_entity and not is_filler(chars[near[0].end : quantity.start]):
            near = []
        links.append(Link(near[:1], "nearest" if near else None))
    return links


def open_links(chars: str, quantities: list[Quantity], mentions: list[Mention]) -> list[Link]:
    """Every measure in doubt, as in the paper, unless its sentence has one name and one measure."""
    starts = [quantity.start for quantity in quantities if quantity.kind == "measure"]
    links = []
    for quantity in quantities:
        near = candidates_for(chars, quantity, mentions) if quantity.kind == "measure" else []
        first = bisect_left(starts, sentence_start(chars, quantity.start))
        rivals = [
            at for at in starts[first : first + 2] if sentence_start(chars, at) <= quantity.start
        ]
        links.append(Link(near, "sole") if len(near) == len(rivals) == 1 else Link(candidates=near))
    return links


def settle(link: Link, probabilities: list[float], *, several: bool = False) -> None:
    """Take the model's answer for a link in doubt: its best name, or `several` that it accepts."""
    best = max(probabilities)
    floor = _ACCEPTED if several else max(best, _ACCEPTED)
    chosen = [name for name, p in zip(link.candidates, probabilities, strict=True) if p >= floor]
    if chosen or best < _REFUSED:
        link.names[:], link.how = chosen, "gatm"


def candidates_for(
    chars: str, quantity: Quantity, mentions: list[Mention], before: int = 8
) -> list[Mention]:
    """The last names of the sentence before the quantity, and the one that closely follows it."""
    first = bisect_left(mentions, (sentence_start(chars, quantity.start),))
    after = bisect_left(mentions, (quantity.start,))
    following = [
        m
        for m in mentions[after : after + 1]
        if 0 <= m.start - quantity.end <= 12 and "。" not in chars[quantity.end : m.start]
    ]
    return [
        m for m in mentions[max(first, after - before) : after] if m.end <= quantity.start
    ] + following


def _may_measure(quantity: Quantity, name: Mention, gap: str) -> bool:
    if quantity.kind == "age" or (quantity.kind != "measure" and "," in gap):
        return False
    if quantity.kind in ("duration", "frequency", "course"):
        return name.sure or quantity.unit_code in ("s", "ms")
    if name.label == "HERB" and _DOSE_OF_THE_WHOLE.search(gap):
        return False
    if name.label == "LESION" and quantity.dimension == "count":
        return "," not in gap
    return name.label not in ("LESION", "ORGAN") or style_of(quantity) in ("size", "result")


def _list_ending_at(chars: str, mentions: list[Mention], at: int, boundary: int) -> list[Mention]:
    first = at
    while (
        first
        and mentions[first - 1].start >= boundary
        and _LISTED.fullmatch(chars, mentions[first - 1].end, mentions[first].start)
        and (mentions[first - 1].label in DOSED) == (mentions[at].label in DOSED)
    ):
        first -= 1
    return mentions[first : at + 1]


def _series_length(chars: str, quantities: list[Quantity], index: int, most: int) -> int:
    series = quantities[index : index + most]
    for count, (left, right) in enumerate(zip(series, series[1:], strict=False), 1):
        if not _CONTINUES.fullmatch(chars, left.end, right.start):
            return count
    return len(series)


def _continues(chars: str, last: Quantity, quantity: Quantity) -> bool:
    """A second value for the same name: 55、56HU, 一两(30g), 由10g增至15g."""
    if last.kind != quantity.kind or not _CONTINUES.fullmatch(chars, last.end, quantity.start):
        return False
    if quantity.needs_entity:
        return (
            last.dimension is None
            and quantity.dimension is None
            and quantity.start > last.end
            and "," not in chars[last.end : quantity.start]
        )
    restated = chars[last.end : quantity.start] in ("(", " ", "", " (") and style_of(
        last
    ) == style_of(quantity)
    return restated or last.dimension == quantity.dimension


def _link_at_a_distance(
    chars: str, quantity: Quantity, mentions: list[Mention], at: int, following: list[Quantity]
) -> Link:
    style = style_of(quantity)
    if style in ("time", "result") or (quantity.needs_entity and style != "size"):
        return Link()
    if style == "size" and _DISTANCE.search(chars, max(0, quantity.start - 14), quantity.start):
        return Link()
    near = [
        m
        for m in candidates_for(chars, quantity, mentions, 12)
        if _suits(chars, quantity, style, m)
    ]
    if near and near[-1].start >= quantity.end:
        name = near.pop()
        between = _BEFORE_NOUN if style == "size" else _BEFORE_SUBSTANCE
        has_its_own = (
            following
            and following[0].kind == "measure"
            and not following[0].needs_entity
            and _is_tight(chars[name.end : min(following[0].start, name.end + MAX_GAP)])
        )
        if (
            between.fullmatch(chars, quantity.end, name.start)
            and not has_its_own
            and name.label != "ORGAN"
            and (
                style in ("size", "dose")
                or name.label == "DRUG"
                or chars.startswith("狭窄", name.start)
            )
        ):
            return Link([name], "following")
    near = near[-MAX_CANDIDATES:]
    if not near:
        return Link()
    likely = _likely(chars, quantity, style, near)
    lesions = [
        name
        for name in near
        if name.label == "LESION" and ";" not in chars[name.end : quantity.start]
    ]
    if lesions and lesions == likely[-1:] == near[-1:]:
        return Link(lesions, "sole")
    return Link(likely[-1:], "nearest" if likely else None, near)


def _is_tight(gap: str) -> bool:
    return "," not in gap and is_filler(gap)


def _suits(chars: str, quantity: Quantity, style: str, name: Mention) -> bool:
    if style == "size":
        return name.label in ("LESION", "ORGAN")
    if fits := _FITS.get("kg" if quantity.unit_code == "kg" else quantity.dimension or ""):
        return bool(fits.search(chars[name.start : name.end]))
    return name.sure and (name.label == "TEST" or style == "dose" or quantity.dimension == "amount")


def _likely(chars: str, quantity: Quantity, style: str, near: list[Mention]) -> list[Mention]:
    if style == "size":
        near = [m for m in near if not _DENIED.search(chars, max(0, m.start - 10), m.start)]
        lesions = [m for m in near if m.label == "LESION"]
        main = [m for m in lesions if not _BESIDE.search(chars, max(0, m.start - 16), m.start)]
        return main or lesions or near
    if quantity.dimension in _FITS or quantity.unit_code == "kg":
        return near
    close = [m for m in near if quantity.start - m.end <= 12 and quantity.dimension != "ratio"]
    if _AMOUNT.search(chars, max(0, quantity.start - 4), quantity.start):  # 黑便,呈糊状,量约100g
        return [m for m in near if _FLUID.search(chars, m.start, m.end)]
    return [
        m
        for m in close
        if is_filler(gap := chars[m.end : quantity.start]) and _may_measure(quantity, m, gap)
    ]
