"""The grammar of a herb's dose: 10g, 3-6克, 一两二钱, 钱半, 三片."""

import re
from collections.abc import Iterator
from functools import cache, lru_cache
from typing import NamedTuple

from tcm_spacy.components.prescriptions.words import words
from tcm_spacy.text.folding import HAN
from tcm_spacy.text.numerals import read_bounds, read_numeral
from tcm_spacy.text.patterns import any_of
from tcm_spacy.text.weights import WEIGHT_STANDARDS

_METRIC = {
    "g": 1.0,
    "克": 1.0,
    "公克": 1.0,
    "gm": 1.0,
    "mg": 1e-3,
    "毫克": 1e-3,
    "kg": 1e3,
    "千克": 1e3,
}
_IN_LIANG = {"斤": 16.0, "两": 1.0, "钱": 0.1, "分": 0.01, "厘": 0.001}
_SPELT = "[一二两三四五六七八九十廿卅百壹贰叁肆伍陆柒捌玖拾]"
# 两 is both "two" and a weight: 一两片 is one or two slices, and 一两二钱 begins with one 两.
_NUMBER = (
    rf"(?:\d+(?:[./·] ?\d+)?|[一三]两(?=[片枚个粒只条根滴])"
    rf"|{_SPELT}(?:(?!两){_SPELT}){{0,3}}|[一二三四五六七八]、[二三四五六七八九]|半)"
)
_OLD_WEIGHT = re.compile(rf"({_NUMBER})? ?([斤两钱分厘])")
_RANGE = re.compile(
    rf"({_NUMBER})(?: ?[克g]? ?(?:[-~—–至到]{{1,2}}|(?<=\d)一(?=\d)) ?({_NUMBER}))?"
)


class Dose(NamedTuple):
    """`value` is None where the number is garbled, as scanned books have it: 4.克, 1o克."""

    value: float | None
    unit: str | None
    value_max: float | None = None


@cache
def _patterns() -> tuple[re.Pattern[str], re.Pattern[str]]:
    metric = any_of([*_METRIC, "ml", "毫升"])
    unit = f"(?:{metric}|{any_of(words('piece'))}|[斤两钱厘]|分(?!钟))"
    opening = re.compile(rf"(?<![\da-z])[\da-z]|{_SPELT}|[半钱数]|(?<=[{HAN}])克")
    return opening, re.compile(
        # 百合 is the lily bulb, and not a hundred 合.
        rf"(?!百合)(?P<amount>{_RANGE.pattern}|数{_SPELT}?)余?\s?(?P<unit>{unit})(?![a-z])"
        rf"|(?:[^{HAN}\s,、;()]{{1,5}}(?:\s[\d.]{{1,3}})?\s?|\d[{HAN}](?=克)|(?=克))(?P<garbled>{metric})"
        r"|(?P<bare>\d{1,3}(?:\.\d+)?)(?![\d.]| ?(?:次|小时|分钟|h|min|[剂帖付年月日天]))"
        rf"|(?P<one>[钱两])(?=半|五(?![{HAN}])|[一二三四五六七八]分)|(?<=各)(?P<spelt>{_SPELT}+)"
    )


def find_doses(chars: str) -> Iterator[tuple[int, int, Dose]]:
    """Every way to read a dose. They overlap, since 一钱半夏 can be cut after 钱 or after 半."""
    opening, pattern = _patterns()
    for first in opening.finditer(chars):
        if found := pattern.match(chars, first.start()):
            dose = _first_part(*found.group("amount", "bare", "spelt", "unit", "garbled", "one"))
            if not found["one"]:
                yield *found.span(), dose
            if dose.unit not in _METRIC:
                yield from _continued(chars, *found.span(), dose)


@lru_cache(maxsize=4096)
def _first_part(amount: str, bare: str, spelt: str, unit: str, garbled: str, one: str) -> Dose:
    """The arguments are the groups of a dose's pattern, most of which are None."""
    if garbled:
        return Dose(None, garbled)
    if one:  # 钱半 leaves out the "one" of one and a half 钱
        return Dose(1.0, one)
    amount = amount or bare or spelt
    bounds = _RANGE.fullmatch(amount)
    if bounds is None or amount[0] == "数":
        return Dose(None, unit)
    low, high = _bounds(bounds[1])
    high = _bounds(bounds[2])[0] if bounds[2] else high
    if not low or (high is not None and high <= low):
        return Dose(None, unit)
    return Dose(low, unit, high)


def _bounds(numeral: str) -> tuple[float | None, float | None]:
    above, slash, below = numeral.partition("/")
    if not slash:
        return read_bounds(numeral)
    part, whole = read_numeral(above), read_numeral(below.strip())
    return (part / whole if part and whole else None), None


def _continued(chars: str, start: int, end: int, dose: Dose) -> Iterator[tuple[int, int, Dose]]:
    """Add the smaller weights that follow, in the first unit typed: 一两二钱 is 1.2 两."""
    value, unit = dose.value, dose.unit
    if value is None or unit is None or dose.value_max:
        return
    size = last = _IN_LIANG.get(unit, 1.0)
    while unit in _IN_LIANG:
        more = _OLD_WEIGHT.match(chars, end + chars.startswith((" ", "\n", "|"), end))
        amount = read_numeral(more[1]) if more and more[1] else None
        if not (more and amount and amount < 16 and _IN_LIANG[more[2]] < last):
            break
        last, end = _IN_LIANG[more[2]], more.end()
        value += amount * last / size
        yield start, end, Dose(round(value, 6), unit)
    if chars.startswith("半", end):
        yield start, end + 1, Dose(round(value + 0.5 * last / size, 6), unit)
    elif unit in _IN_LIANG and re.match(rf"[一二三四五六七八九](?![{HAN}])", chars[end : end + 2]):
        tenths = read_numeral(chars[end]) or 0
        yield start, end + 1, Dose(round(value + 0.1 * tenths * last / size, 6), unit)


def grams(value: float | None, unit: str | None, standard: str) -> float | None:
    """A dose in grams under one of WEIGHT_STANDARDS. Pieces, packets and volumes have none."""
    if value is None or unit is None:
        return None
    per_liang, per_jin = WEIGHT_STANDARDS[standard]
    in_liang = per_jin if unit == "斤" else _IN_LIANG.get(unit)
    factor = in_liang * per_liang if in_liang else _METRIC.get(unit)
    return round(value * factor, 4) if factor else None
