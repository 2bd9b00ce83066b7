"""Find each number with its unit, passing over dates, ordinals and numbers inside names."""

import re
from collections.abc import Iterator
from functools import cache, lru_cache
from typing import NamedTuple

from tcm_spacy.components.quantities.names import hide_numerals_in_names
from tcm_spacy.components.quantities.units import UNSIGNED_POWER, Unit, read_unit, unit_pattern
from tcm_spacy.text.folding import HAN
from tcm_spacy.text.numerals import CHINESE_NUMERALS, read_bounds, read_numeral


class Number(NamedTuple):
    """One number and its unit, before ranges and lists are joined. A damaged one has no value."""

    start: int
    end: int
    value: float | None
    value_max: float | None
    unit: Unit | None
    unit_start: int
    unit_end: int
    arabic: bool
    approximate: bool


_CN = f"[{CHINESE_NUMERALS}]"
_CN_BUT_TWO = f"[{CHINESE_NUMERALS.replace('两', '')}]"
_ANY = f"[0-9{CHINESE_NUMERALS}]"
_MONTH = "(?:1[0-2]|0?[1-9])"
_DAY = "(?:3[01]|[12][0-9]|0?[1-9])"
_MEASURED = (
    r"(?= ?(?:克(?!拉|林|霉|罗)|g(?![a-z])|钱|毫[克升米摩]|m[gl]|[mc]m|厘米|℃|度|%"
    r"|[uμ](?:mol|g|/)|kg|公斤|iu|[×x*]10))"
)

_NO_QUANTITY = "|".join([
    rf"(?:19|20)[0-9]{{2}} ?[-./年] ?{_MONTH} ?"
    rf"(?:[-./月] ?{_DAY}(?![0-9])[日号]?(?:[-~至]{_DAY}[日号])?"
    r"|月|(?![0-9]| ?[mg克毫%u]))",
    r"(?:1[89]|20)[0-9]{2} ?年",
    rf"(?:0[0-9]|[6-9][0-9])年(?:{_MONTH}月(?:{_DAY}[日号])?|(?<=0.年))",
    rf"{_MONTH} ?月 ?{_DAY} ?(?:[-~至、]{_DAY})?[日号]",
    rf"(?>[0-9]{{1,2}}(?:-{_DAY}-|\.{_DAY}\.|/{_DAY}/){_DAY})(?![0-9.])(?!{_MEASURED})",
    r"(?:[01]?[0-9]|2[0-4]):[0-5][0-9](?![0-9])(?<![^0-9]1:..)",
    r"[0-9]{10,}(?:\.[0-9]+)?",
    r"10(?:的[0-9二三四五六七八九]次?方|\^ ?[0-9]{1,2}|[⁰¹²³⁴⁵⁶⁷⁸⁹])",
    r"(?<=\()[0-9]{1,3}(?=aa)",
    r"(?<=第) ?[0-9一二三四五六七八九十]{1,5}(?:[-~、,至][0-9一二三四五六七八九十]{1,3}){0,4}",
    "[一二][九八〇零○0o][〇零○0o一二三四五六七八九]{2}年",
    f"{_CN_BUT_TWO}{{1,2}}月(?:初{_CN}日?|{_CN_BUT_TWO}{{1,3}}[日号]"
    f"|{_CN_BUT_TWO}{{2,3}}(?![^ ,。:]))",
    f"{_ANY}{{1,2}}月(?=[份间初底末]|[上中下]旬)",
    f"(?<=初){_CN_BUT_TWO}(?=[日 ,。:])",
    f"(?<=[数几])[十百千万]{_CN}{{0,8}}",
    f"(?!百分之){_CN_BUT_TWO}{{1,3}}分之{_ANY}{{1,12}}(?:[点.]{_ANY}{{1,4}})?",
    "(?<=过)半百",
])  # fmt: skip

# Text from a PDF has a blank after the point. At the start of an item, "2. 5mg" may instead be
# the item's number and a dose.
_SPACED_DECIMAL = (
    rf"(?:(?<=[{HAN}])[0-9]{{1,2}}\. [0-9](?=[克g钱℃])"
    r"|(?:0|(?<=[^\n。;:0-9.])(?<![。;:] )[0-9]{1,3})\.\s[0-9]{1,3}"
    r"(?=\s?(?:[-~±%]|毫|[mμunk]?(?:g|mol|l)(?![a-z])|m?i?u(?![a-z])|[mc]m)))"
)
_FRACTIONS = {"½": 0.5, "¼": 0.25, "¾": 0.75, "⅓": 1 / 3, "⅔": 2 / 3}
# 1千5百 and 2万3千5百, where digits stand for Chinese numerals.
_MIXED = "(?:[1-9]万)?[1-9]千[1-9]百(?:[1-9]十)?|[1-9]百(?:[1-9]十?)?(?![0-9分])"
_SPELT_DIGITS = str.maketrans("123456789", "一二三四五六七八九")

_DAMAGED = "|".join([
    r"[0-9]{1,4}\.[0-9]{1,3}\.[0-9]{1,3}",
    r"(?<![a-z.])[0-9]{1,3}(?:。 ?|\. | \.|[.。,]{2})[0-9]{1,2}",
    r"(?<![a-z.])(?<![0-9][,、])(?:[0-9]{1,2},[0-9]{1,2}|[0-9]{1,2}、[0-9](?= ?[克g]))",
    r"(?<![a-z.])(?:[0-9] [0-9](?= ?[克g])|[34][0-9] [0-9](?=[℃度]))",
    r"[0-9]{1,4}[.。·]{1,2}(?= ?(?:[克g钱℃%]|毫|m[gl]|[mc]m))",
    r"(?<![a-z0-9)%])\.[0-9]{1,8}",
    r"(?<![a-z])(?:[0-9]{1,2}[olq]{1,2}[0-9]?|[li][0-9o]{1,2}|l(?=克)"
    r"|[lo]\.[0-9]|[0-9]\.[ol])(?= ?[克g])",
    r"[0-9]{1,2}[■□?#][0-9]?(?=[克g钱])",
])  # fmt: skip

_ARABIC = "|".join([
    rf"[0-9]{{1,3}}(?:\.[0-9]{{1,2}})?(?={UNSIGNED_POWER})",
    _SPACED_DECIMAL,
    f"[0-9]{{0,2}} ?[{''.join(_FRACTIONS)}]",
    _MIXED,
    r"[1-9][0-9]{0,2}(?:\.[0-9]{1,4})?e[+-]?0?[0-9]{1,2}(?![0-9]|/l)",
    r"(?<![a-z])(?<!分别[为是约])(?<![0-9][,、])"
    r"(?:[1-9][0-9]?(?:,[0-9]{3}){1,3}|[1-9][0-9]{2}(?:,[0-9]00){1,2})(?:\.[0-9]{1,4})?(?![0-9]|[.,][0-9])",
    r"(?<![a-z.])[1-9][0-9]? [0-9][05]0(?=\s?(?:[-~]|[mμ][gl]|毫|i?u|单位|kcal))",
    r"(?<![0-9]\.)[0-9]{1,9}(?:[.·][0-9]{1,8})?(?![0-9]|\.[0-9]|e[+-]?[0-9])",
])  # fmt: skip

_CHINESE = "|".join([
    "[一三]两(?=[日次个年月周剂帖付杯碗根支]|天(?![冬麻花门竺仙葵南虫])|小时|分钟)",
    rf"(?![万亿])(?:两|{_CN_BUT_TWO})(?:{_CN_BUT_TWO}|两(?=[百千万])){{0,12}}"
    rf"(?:、[二三四五六七八九][十百]?(?=[日天次剂帖年月个行岁钱分片枚]))?(?:点{_CN_BUT_TWO}{{1,4}}(?!分))?",
    "(?<![大过减夜])半",
])  # fmt: skip

_HALF = "半(?![枝边]莲|[硫贝]丸|夏(?!枯))(?<![天日月年周岁时]半(?=[夜身流个小]))"
# Without a unit, a Chinese numeral is nearly always part of a word.
_CHINESE_GOES_ON = re.compile(f"[-~—至到乘]{_ANY}")
_DASH_AS_ONE = re.compile("一(?<=[0-9]一)(?=[0-9])")
_OPENS_UNIT = r" ?\((?=[a-zμ×][^()]{0,7}/[a-zμ]{1,3}\))"  # 5.6(mmol/L)
_FLAG = " ?[↑↓] ?(?=[^ ,;]{1,6}/|%|fl|pg)"  # a pasted report: 98 ↓ g/L
_HALVED = ("weight", "time", "age", "count")


@cache
def _pattern() -> re.Pattern[str]:
    return re.compile(
        rf"(?=[.0-9½¼¾⅓⅔lio半钱寸分斤{CHINESE_NUMERALS}])(?<![0-9])(?:(?P<skip>{_NO_QUANTITY})"
        rf"|百分之(?P<share>{_ARABIC}|{_CHINESE})(?:[-~至到](?P<upto>{_ARABIC}|{_CHINESE}))?"
        rf"|(?P<one>[钱两寸斤分])(?<![部成充水马].)(?:{_HALF}|(?<=钱)(?=[二五]分))"
        rf"|(?:(?!{_SPACED_DECIMAL})(?P<damaged>{_DAMAGED}){_MEASURED}|(?P<arabic>{_ARABIC})|(?P<chinese>{_CHINESE}))"
        r"(?P<more>个半(?=月|小时|钟头)|个?[余多来数几](?=[^0-9])|\+(?=[年月天周岁斤]|个月|小时))?"
        rf"(?:(?:{_FLAG}|[\s|]|\)(?=[×x*]10)|{_OPENS_UNIT})?"
        rf"(?P<unit>{unit_pattern()}))?(?P<half>{_HALF})?)"
    )


def find_numbers(chars: str) -> Iterator[Number]:
    """The numbers of folded text, in order."""
    hidden = _DASH_AS_ONE.sub("-", hide_numerals_in_names(chars))
    search, position, last_end = _pattern().search, 0, -2
    while match := search(hidden, position):
        start, position = match.span()
        skip, share, upto, one, damaged, arabic, chinese, more, spelling, half = match.groups()
        if skip:
            continue
        if share:
            value, value_max = _bounds(share)
            value_max = _bounds(upto)[0] if upto else value_max
            yield Number(
                start, position, value, value_max, read_unit("%"), start, start + 3, True, False
            )
            continue
        if one:
            whole = 1.5 if position > start + 1 else 1.0  # 钱半, or the first part of 钱五分
            yield Number(
                start, position, whole, None, read_unit(one), start, start + 1, False, False
            )
            continue
        numeral = damaged or arabic or chinese
        if not spelling or (spelling == "日" and "." in numeral):  # 1.5日二次 is a dose
            position = start + len(numeral)
            joined = start - last_end in (0, 1) or chars[start - 1 : start] in ("年", "之")
            if chinese and not (
                joined or len(chinese) > 2 or _CHINESE_GOES_ON.match(hidden, position)
            ):
                continue
            if damaged:
                yield Number(start, position, None, None, None, position, position, True, False)
                continue
            value, value_max = _bounds(numeral)
            last_end = position
            yield Number(
                start, position, value, value_max, None, position, position, not chinese, bool(more)
            )
            continue
        unit, (unit_start, unit_end) = read_unit(spelling), match.span("unit")
        value, value_max = (None, None) if damaged else _bounds(numeral)
        halved = more == "个半" or bool(half and unit.dimension in _HALVED)
        if not halved:
            position = unit_end + (chars[unit_start - 1] == "(" and chars[unit_end] == ")")
        elif value is not None:
            value, value_max = (value + 0.5, None) if value_max is None else (None, None)
        last_end = position
        approximate = bool(more) and more != "个半"
        yield Number(
            start, position, value, value_max, unit, unit_start, unit_end, not chinese, approximate
        )


@lru_cache(maxsize=4096)
def _bounds(numeral: str) -> tuple[float | None, float | None]:
    if numeral[-1] in _FRACTIONS:
        return round(float(numeral[:-1].strip() or 0) + _FRACTIONS[numeral[-1]], 6), None
    if not numeral[0].isascii():
        return read_bounds(numeral)
    if "百" in numeral:
        return read_numeral(numeral.translate(_SPELT_DIGITS)), None
    return read_numeral(numeral.replace("\n", " ")), None
