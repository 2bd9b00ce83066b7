"""Tie quantities to names by rule, and say which links are in doubt."""

import re
from bisect import bisect_left, bisect_right
from dataclasses import dataclass, field
from itertools import pairwise

from tcm_spacy.components.quantities.gaps import LIST_GAP, MAX_GAP, is_aside, is_filler
from tcm_spacy.components.quantities.mentions import sentence_start
from tcm_spacy.components.quantities.quantity import DOSED, Mention, Quantity, style_of


@dataclass(slots=True)
class Link:
    """The names that one quantity measures, and how that was decided.

    A link with `candidates` is in doubt: `names` is then only the nearest that fits.
    """

    names: list[Mention] = field(default_factory=list)
    how: str | None = None
    candidates: list[Mention] = field(default_factory=list)


MAX_CANDIDATES = 5
# The model needs the first to replace the nearest name, and the second to link where rules do not.
_ACCEPTED, _UNAIDED = 0.5, 0.8
_HEADS = ("LESION", "ORGAN")
_LISTED = re.compile(LIST_GAP)
_DISTRIBUTES = re.compile("各|均")
_IN_ORDER = re.compile("分别|依次")
_BEFORE_NOUN = re.compile(r"(?:大小|左右)?[的之]?[^,。;:、()|见及和与伴距于位至 ]{0,12}| ")
_BEFORE_SUBSTANCE = re.compile("[的之 ]?(?:[淡暗鲜金]?[红黄绿褐]色)?(?:[血脓]性)?")
_CONTINUES = re.compile(
    r"(?:\([^()]{0,6}\))?[ (、,/~→-]{0,2}(?:[和及或至到即合]"
    r"|(?:[术药]后)?(?:复查)?(?:逐渐|[上下])?(?:[增减加升降改]+量?|调整)[至到为成]"
    r"|[早中午晚]{1,2}(?:餐前)?|[左右][眼侧]?|最[高低]达?|[上下]午)?(?:每[日天次])?约?"
)
_DISTANCE = re.compile("(?:[距离][^,。;见处及]{0,12}|返折[上下]约?|[肛门齿缘][门齿缘口]约?)$")
_DENIED = re.compile("(?:未见|未及|未触及|无(?!强化|回声))[^,。;]{0,7}$")
_IS_A_PLACE = re.compile("(?:位于|侵犯|侵及|累及|邻近)[^,。;]{0,4}$")
# What lies in or beside a lesion is seldom the thing that is then measured.
_BESIDE = re.compile(
    "(?:(?:其内|[,分]内[见可示]|伴|邻近|周围|远端|边缘)[^,。;]{0,12}|与[^,。;]{0,6})$"
)
# 甘草,每服三钱 is a dose of the whole powder.
_DOSE_OF_THE_WHOLE = re.compile(r"[,\s](?:每|[早午晚晨夜]{0,2}各?服)")
_AMOUNT = re.compile("量[约为共]{0,2}$|次,[共约]{1,2}$")
_AMOUNT_OF = re.compile("(?:[血便尿液水痰汁物量容]|体重|蛋白|色素)$")
_FITS = {
    "temperature": re.compile("[温热烧]|^t"),
    "pressure": re.compile("压|bp"),
    "rate": re.compile("[率律搏跳脉吸速缓]"),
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
        free = at >= 0 and mentions[at].start >= boundary
        if free and _stands_before(chars, mentions[at], quantity):
            link, waiting = Link([mentions[at]], "adjacent"), []
            if _DISTRIBUTES.search(chars, ends[at], quantity.start):
                link = Link(_list_ending_at(chars, mentions, at, boundary), "each")
            elif _IN_ORDER.search(chars, ends[at], quantity.start):
                listed = _list_ending_at(chars, mentions, at, boundary)
                count = _series_length(chars, quantities[index : index + len(listed) + 1])
                if 1 < count <= len(listed):
                    link, waiting = Link([listed[-count]], "respective"), listed[-count + 1 :]
        elif waiting:
            link = Link([waiting.pop(0)], "respective")
        elif index and links[-1].how and _continues(chars, quantities[index - 1], quantity):
            # The list is shared, so that both links are settled together.
            link = Link(links[-1].names, "continued")
        else:
            link = _link_at_a_distance(chars, quantity, mentions, quantities[index + 1 : index + 2])
        if link.how == "following":
            boundary = link.names[0].end
        elif (link.names or not quantity.needs_entity) and not is_aside(chars, quantity):
            boundary = quantity.end
        links.append(link)
    return links


def link_to_nearest(chars: str, quantities: list[Quantity], mentions: list[Mention]) -> list[Link]:
    """The baseline: each quantity takes the nearest name in its sentence, the earlier on a tie."""
    links = []
    for quantity in quantities:
        near = candidates_for(chars, quantity, mentions)
        near.sort(key=lambda m: max(quantity.start - m.end, m.start - quantity.end + 0.5))
        if near and quantity.needs_entity and not _stands_before(chars, near[0], quantity):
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
        rivals = sum(
            sentence_start(chars, at) <= quantity.start for at in starts[first : first + 2]
        )
        links.append(Link(near, "sole") if len(near) == rivals == 1 else Link(candidates=near))
    return links


def settle(link: Link, probabilities: list[float], *, several: bool = False) -> None:
    """Take the model's answer for a link in doubt: its best name, or `several` that it accepts."""
    floor = _ACCEPTED if several else max(*probabilities, _ACCEPTED if link.names else _UNAIDED)
    chosen = [name for name, p in zip(link.candidates, probabilities, strict=True) if p >= floor]
    if chosen:
        link.names[:], link.how = chosen, "gatm"


def candidates_for(
    chars: str, quantity: Quantity, mentions: list[Mention], before: int = 8
) -> list[Mention]:
    """The last names of the sentence before the quantity, and the one that closely follows it."""
    first = bisect_left(mentions, (sentence_start(chars, quantity.start),))
    after = bisect_left(mentions, (quantity.start,))
    near = [m for m in mentions[max(first, after - before) : after] if m.end <= quantity.start]
    for name in mentions[after : after + 1]:
        if 0 <= name.start - quantity.end <= 14 and "。" not in chars[quantity.end : name.start]:
            near.append(name)
    return near


def _stands_before(chars: str, name: Mention, quantity: Quantity) -> bool:
    """Whether only fillers part a name from a quantity of a kind that it can have."""
    if not 0 <= quantity.start - name.end <= MAX_GAP:
        return False
    gap = chars[name.end : quantity.start]
    if gap and not is_filler(gap):
        return False
    if quantity.kind not in ("measure", "pack"):
        named = name.sure or style_of(quantity) != "time"
        return named and quantity.kind != "age" and "," not in gap
    if name.label == "FINDING" and "的" in gap and quantity.dimension == "ratio":
        return False  # 占慢性乙肝的40%
    if name.label == "ORGAN" and _IS_A_PLACE.search(chars, max(0, name.start - 8), name.start):
        return False
    if name.label in _HEADS:
        counted = name.label == "LESION" and quantity.dimension == "count" and "," not in gap
        return counted or style_of(quantity) == "size"
    return not (gap and name.label in ("HERB", "SUBSTANCE") and _DOSE_OF_THE_WHOLE.search(gap))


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


def _series_length(chars: str, series: list[Quantity]) -> int:
    for count, (left, right) in enumerate(pairwise(series), 1):
        if not _CONTINUES.fullmatch(chars, left.end, right.start):
            return count
    return len(series)


def _continues(chars: str, last: Quantity, quantity: Quantity) -> bool:
    """A second value for the same name: 55、56HU, 一两(30g), 由10g增至15g."""
    if last.kind == quantity.kind == "pack" and quantity.start - last.end <= 3:
        return True
    if last.kind != quantity.kind or not _CONTINUES.fullmatch(chars, last.end, quantity.start):
        return False
    gap = chars[last.end : quantity.start]
    if quantity.needs_entity:
        return not (last.dimension or quantity.dimension) and gap != "" and "," not in gap
    restated = gap.strip() in ("(", "(约", "") and style_of(last) == style_of(quantity)
    return restated or last.dimension == quantity.dimension


def _link_at_a_distance(
    chars: str, quantity: Quantity, mentions: list[Mention], later: list[Quantity]
) -> Link:
    style = style_of(quantity)
    if style in ("time", "result") or (quantity.needs_entity and style not in ("size", "dose")):
        return Link()
    if style == "size" and _DISTANCE.search(chars, max(0, quantity.start - 14), quantity.start):
        return Link()
    near = [m for m in candidates_for(chars, quantity, mentions, 16) if _suits(chars, quantity, m)]
    if near and near[-1].start >= quantity.end:
        name = near.pop()
        if _follows(chars, quantity, name, later):
            return Link([name], "following")
    if quantity.needs_entity and style == "dose":
        return Link()
    organs = [m for m in near if m.label == "ORGAN" and ";" not in chars[m.end : quantity.start]]
    near = [m for m in near if m.label != "ORGAN" or m in organs[-2:]][-MAX_CANDIDATES:]
    if not near:
        return Link()
    likely = _likely(chars, quantity, near)
    lesions = [m for m in near if m.label == "LESION" and ";" not in chars[m.end : quantity.start]]
    if lesions and lesions == likely[-1:] == near[-1:]:
        return Link(lesions, "sole")
    return Link(likely[-1:], "nearest" if likely else None, near)


def _follows(chars: str, quantity: Quantity, name: Mention, later: list[Quantity]) -> bool:
    """3600 mL血浆 and 2cm的结节, unless that name has a quantity of its own."""
    style = style_of(quantity)
    between = _BEFORE_NOUN if style == "size" else _BEFORE_SUBSTANCE
    if name.label == "ORGAN" or not between.fullmatch(chars, quantity.end, name.start):
        return False
    for own in later:
        firm = own.kind == "measure" and not own.needs_entity
        if firm and _stands_before(chars, name, own) and "," not in chars[name.end : own.start]:
            return False
    dosed = style in ("size", "dose") or quantity.dimension == "amount"
    return dosed or name.label == "DRUG" or chars.startswith("狭窄", name.start)


def _suits(chars: str, quantity: Quantity, name: Mention) -> bool:
    style = style_of(quantity)
    if style == "size" or name.label in _HEADS:
        return style == "size" and name.label in _HEADS
    if fits := _FITS.get("kg" if quantity.unit_code == "kg" else quantity.dimension or ""):
        return bool(fits.search(chars[name.start : name.end]))
    if name.label in ("HERB", "SUBSTANCE") and _DOSE_OF_THE_WHOLE.search(
        chars, name.end, quantity.start
    ):
        return False
    if name.start >= quantity.end or name.label in DOSED:
        return name.sure and (
            style == "dose" or quantity.dimension == "amount" or name.label == "TEST"
        )
    if style == "dose":
        return bool(_AMOUNT_OF.search(chars, name.start, name.end))
    return name.label == "TEST" and quantity.dimension != "radiation"


def _likely(chars: str, quantity: Quantity, near: list[Mention]) -> list[Mention]:
    if style_of(quantity) == "size":
        near = [m for m in near if not _DENIED.search(chars, max(0, m.start - 10), m.start)]
        lesions = [m for m in near if m.label == "LESION"]
        main = [m for m in lesions if not _BESIDE.search(chars, max(0, m.start - 16), m.start)]
        return main or lesions or near
    if quantity.dimension in _FITS or quantity.unit_code == "kg":
        return near
    if _AMOUNT.search(chars, max(0, quantity.start - 4), quantity.start):  # 黑便,呈糊状,量约100g
        return [m for m in near if _AMOUNT_OF.search(chars, m.start, m.end)]
    close = [m for m in near if quantity.start - m.end <= 12 and quantity.dimension != "ratio"]
    return [name for name in close if _stands_before(chars, name, quantity)]
