"""What the characters around a quantity add to it: a comparator, a minus, a period, or doubt."""

import re

from tcm_spacy.components.quantities.quantity import KINDS, Quantity
from tcm_spacy.components.quantities.schedules import read_interval, read_period

_COMPARATORS = {
    spelling: sign
    for sign, spellings in {
        "<": "< 小于 低于 少于 不足 不到 未及 未达 未达到 不满 未满 ﹤ 〈 &lt;",
        ">": "> 大于 高于 多于 超过 超出 超 ﹥ 〉 &gt;",
        "≤": "≤ ≦ ⩽ <= 小于等于 小于或等于 不超过 未超过 不能超过 不宜超过 不要超过"
        " 不得超过 不应超过 不可超过 没有超过 不大于 不高于 不多于 至多 最多为",
        "≥": "≥ ≧ ⩾ >= 大于等于 大于或等于 不低于 不少于 不小于 不能低于 不要低于 不应低于 至少",
    }.items()
    for spelling in spellings.split()
}
_COMPARATOR = re.compile(f"({'|'.join(_COMPARATORS)})了? ?$")
_COMPARATOR_ENDS = frozenset(spelling[-1] for spelling in _COMPARATORS) | {"了"}
_COMPARATORS_AFTER = {"以上": "≥", "以下": "≤", "以内": "≤", "之内": "≤"}
_THE_ABOVE = re.compile("以[上下](?:[各诸药共方]|[0-9一二三四五六七八九十]{1,3}味)")
_NEGATIVE = re.compile(r"(?:零下|负|(?:\b|[^a-z])(?:s?be|碱剩余|剩余碱|[tz]值)[ :为约]{0,2}[-–])$")
_ANGLE = re.compile(
    "(?:角|弯|[屈曲伸展旋倾翻]|内收|抬高|抬举|上举|活动度?|卧位|[前后]凸)[^,。;温热烧]{0,6}$"
)
_NOT_A_LENGTH_OF_TIME = re.compile("(?:[年于在至自从到是春夏秋冬同本闰]|^|[。|( ])$")
_TIME_GOES_ON = re.compile("[余多前后来内许之未不]|左右|以")
_ORDINAL_AFTER = re.compile(
    r"[号诊级期型区组床段点时肋椎线楼名例位人种项味类代版#:]|[.、)](?![0-9])(?<![0-9.]{2}.)"
)
# The digits of CK7(+), HER-2, T2WI and pT3N1.
_MARKER_NUMBER = re.compile(r"[0-9](?![0-9.])|[0-9]{2,3}(?: ?[(+]|-(?![0-9])| ?[阴阳])")


def is_letter(char: str) -> bool:
    return "a" <= char <= "z"


def read_surroundings(chars: str, quantity: Quantity, arabic: bool, found: list[Quantity]) -> bool:
    """Settle what depends on the neighbouring characters. False if it is no quantity after all."""
    start, end, dimension = quantity.start, quantity.end, quantity.dimension
    before = chars[start - 1] if start else ""
    if dimension is None:
        if quantity.kind == "measure" and not _read_bare(chars, quantity, arabic):
            return False
    elif dimension == "interval":
        read_interval(quantity)
    elif dimension == "weight":
        quantity.needs_entity = chars[quantity.unit_start] in ("两分厘" if arabic else "分厘")
    elif dimension == "volume" and not arabic and chars[quantity.unit_start : end] == "升":
        quantity.unit_code = None  # the old 升 was a fraction of a litre
    elif dimension in KINDS:
        if is_letter(before) and chars[start - 2 : start] not in ("pt", "tt"):
            return False
        if not _read_time(chars, quantity, found):
            return False
    elif (
        dimension in ("count", "length")
        and is_letter(before)
        and _MARKER_NUMBER.match(chars, start)
    ):
        return False
    elif dimension == "temperature" and chars[end - 1] in "度°":
        if (
            _ANGLE.search(chars, max(0, start - 10), start)
            and not quantity.doubtful
            and (chars[end - 1] == "°" or quantity.value not in (1, 2, 3, 4))
        ):
            quantity.unit_code, quantity.dimension = "deg", "angle"
        elif not isinstance(quantity.value, float) or quantity.value <= 4:
            return quantity.doubtful and arabic  # a grade
        elif not 34 <= quantity.value <= 43:
            quantity.unit_code, quantity.needs_entity = None, True  # of a lens, or of spirits
    if quantity.doubtful and not arabic and dimension not in ("weight", "mass", "times"):
        return False
    if before in _COMPARATOR_ENDS or before == " ":
        if match := _COMPARATOR.search(chars, max(0, start - 7), start):
            quantity.comparator, quantity.start = _COMPARATORS[match[1]], match.start()
    elif before and before in "-–负下":
        _read_minus(chars, quantity, found)
    if chars[end : end + 2] in _COMPARATORS_AFTER and not (
        quantity.comparator or _THE_ABOVE.match(chars, end)
    ):
        quantity.comparator, quantity.end = _COMPARATORS_AFTER[chars[end : end + 2]], end + 2
    if (before and before in "约近") or chars.startswith(("左右", "余", "许"), end):
        quantity.approximate = True
    return True


def _read_bare(chars: str, quantity: Quantity, arabic: bool) -> bool:
    before = chars[max(0, quantity.start - 3) : quantity.start]
    if before.endswith(("年龄", "年龄:", "年近", "年逾", "年已", "年约", "年方", "年甫")) or (
        before.endswith("年") and not arabic and not before[-2:-1].isalnum()
    ):
        quantity.kind, quantity.unit_code, quantity.needs_entity = "age", "a", False
        return not quantity.doubtful
    if is_letter(before.rstrip("-")[-1:]):
        one_letter = is_letter(before[-1]) and not is_letter(before[-2:-1])  # T12, P53
        if _MARKER_NUMBER.match(chars, quantity.start) or (
            one_letter and chars[quantity.start : quantity.end].isdigit()
        ):
            return False
    return not quantity.doubtful and not _ORDINAL_AFTER.match(chars, quantity.end)


def _read_minus(chars: str, quantity: Quantity, found: list[Quantity]) -> None:
    """Take a dash for a minus only where values below zero exist. 黄芪-30g is a dose of 30 g."""
    start = quantity.start
    if found and found[-1].end >= start - 1:
        return
    signed = _NEGATIVE.search(chars, max(0, start - 8), start) or (
        quantity.dimension == "density" and chars[start - 1] in "-–"
    )
    if signed and isinstance(quantity.value, float):
        quantity.value = -quantity.value
        quantity.start -= 2 if chars[start - 1] == "下" else 1


def _read_time(chars: str, quantity: Quantity, found: list[Quantity]) -> bool:
    start, end = quantity.start, quantity.end
    spelling = chars[quantity.unit_start : quantity.unit_end]
    is_length = quantity.approximate or "半" in chars[start:end] or _TIME_GOES_ON.match(chars, end)
    if spelling in ("月", "日") and not is_length:
        dated = _NOT_A_LENGTH_OF_TIME.search(chars[max(0, start - 1) : start])
        if dated and (
            spelling == "月" or not chars[end : end + 1].isalnum() or chars[end] in "诊复"
        ):
            return False
    if spelling == "服" and chars[start - 1 : start] == "日":  # 日三服: taken three times a day
        quantity.kind, quantity.dimension, quantity.unit_code = "frequency", "times", "1"
    if quantity.unit_code is None and quantity.kind == "frequency":
        quantity.unit_code = "1"
    if quantity.kind == "frequency":
        read_period(chars, quantity, found)
    return True
