"""Join numbers into quantities (compound weights, ranges, lists) and tell their kinds apart."""

import re
from collections.abc import Iterator

from tcm_spacy.components.quantities.kinds import mark_kinds
from tcm_spacy.components.quantities.numbers import Number, find_numbers
from tcm_spacy.components.quantities.quantity import KINDS, Quantity
from tcm_spacy.components.quantities.schedules import abbreviated_schedules
from tcm_spacy.components.quantities.surroundings import is_letter, read_surroundings

_SIGNS = {
    gap: sign
    for sign, spellings in {
        "-": ["-", "~", "—", "–", "―", "─", "一", "至", "到", "--", "——", "~~", "-~"],
        "x": ["×", "x", "*", "✕", "╳", "乘"],
        "/": ["/"],
        ",": ["、", ",", "和", "及"],
    }.items()
    for spelling in spellings
    for gap in (spelling, f" {spelling}", f"{spelling} ", f" {spelling} ")
}
_MAX_CHAIN = 8
# How many of the second unit make the first. A 斤 has held both 16 and 10 两.
_PARTS = {
    ("两", "钱"): 10, ("两", "分"): 100, ("两", "厘"): 1000, ("钱", "分"): 10, ("钱", "厘"): 100,
    ("两", "铢"): 24, ("分", "厘"): 10, ("斤", "两"): None, ("尺", "寸"): 10, ("寸", "分"): 10,
    ("年", "个月"): 12, ("年", "月"): 12, ("岁", "个月"): 12, ("岁", "月"): 12, ("周", "天"): 7,
    ("小时", "分"): 60, ("小时", "分钟"): 60, ("分", "秒"): 60, ("万", "千"): 10,
}  # fmt: skip
_RESULT_SIGNS = str.maketrans("十—一", "+--")
_ION = re.compile(r"(?<![a-z])(?:(?:na|k|ca2?|mg2?|fe[23])\+|(?:cl|hco3)-)$")
_PLUSES = r"(?:\+{1,4}|[1-4]\+|±|\+[-/]{1,2}|-|—)"
_RESULT = re.compile(
    rf"(?=[(+±\-阴阳弱强0-9])"
    rf"(?:\( ?(?P<bracketed>{_PLUSES}(?: ?[-~—至/] ?{_PLUSES})?|[弱强]?[阴阳]性|十{{1,4}}) ?\)"
    r"|\((?P<dash>一)\)|(?P<word>[弱强]?[阴阳]性)(?![率细])"
    r"|(?P<signs>\+{1,4}(?:[-~]\+{2,4})?|(?<![a-z0-9.-])[1-4]\+|±|(?<=[a-z0-9 ])-)(?=[,。;、) |]|$)"
    r"|(?<![0-9])(?P<titre>1:[0-9]{1,4}[0248]|1:[248])(?![0-9.]))"
)


def find_quantities(chars: str) -> list[Quantity]:
    """The quantities of folded text, in order."""
    found: list[Quantity] = []
    for numbers, signs in _chains(chars):
        for quantity in _read_chain(chars, numbers, signs) if signs else (_single(numbers[0]),):
            if read_surroundings(chars, quantity, numbers[0].arabic, found):
                found.append(quantity)
    mark_kinds(chars, found)
    results = [*_results(chars), *abbreviated_schedules(chars)]
    if not results:
        return found
    # The digits of (2+), 1:80 and q8h are no numbers of their own.
    taken = {offset for result in results for offset in range(result.start, result.end)}
    return sorted([q for q in found if q.start not in taken] + results, key=lambda q: q.start)


def _results(chars: str) -> Iterator[Quantity]:
    for match in _RESULT.finditer(chars):
        start, end = match.span()
        if match["signs"] and _ION.search(chars, max(0, start - 5), end):
            continue
        result = match[match.lastgroup or 0].translate(_RESULT_SIGNS)
        yield Quantity(
            start, end, "qualitative", needs_entity=not match["bracketed"], result=result
        )


def _chains(chars: str) -> Iterator[tuple[list[Number], str]]:
    """Yield numbers that belong together, as in 3-5g or 2×3cm, with the signs between them."""
    numbers: list[Number] = []
    signs = ""
    for number in find_numbers(chars):
        if numbers:
            last = numbers[-1]
            if number.start - last.end <= 3:
                gap = chars[last.end : number.start]
                if gap in ("", "零") and (whole := _compound(chars, last, number)):
                    numbers[-1] = whole
                    continue
                if gap == "+" and (whole := _weeks_and_days(last, number)):
                    numbers[-1] = whole
                    continue
                sign = _SIGNS.get(gap)
                if gap in ("和", "与") and chars.startswith(("之间", "间"), number.end):
                    sign = "-"
                if sign and len(numbers) < _MAX_CHAIN and _joins(last, sign, number):
                    numbers.append(number)
                    signs += sign
                    continue
            yield numbers, signs
        numbers, signs = [number], ""
    if numbers:
        yield numbers, signs


def _compound(chars: str, whole: Number, part: Number) -> Number | None:
    """Read a number in two units as one in the first: 2岁3个月 (2 years 3 months) is 2.25 岁."""
    first = chars[whole.unit_start : whole.unit_end]
    parts: float | None
    if part.unit is not None:
        pair = (first, chars[part.unit_start : part.unit_end])
        if pair not in _PARTS or chars[whole.end - 1] in (pair[1], "半"):
            return None
        parts = _PARTS[pair]
    else:
        ends = not chars[part.end : part.end + 1].isalpha() or first in ("度", "米")
        if (
            first not in ("两", "钱", "度", "米", "万", "千")
            or not ends
            or part.end - part.start > 1 + (first == "米")
        ):
            return None
        parts = 100 if part.value and part.value >= 10 else 10
    if whole.value is None or part.value is None or parts is None or whole.value_max is not None:
        return whole._replace(end=part.end, value=None, value_max=None)
    if part.value >= parts and part.unit is not None and part.unit.dimension != "weight":
        return None
    low, high = (
        None if value is None else round(whole.value + value / parts, 6)
        for value in (part.value, part.value_max)
    )
    return whole._replace(end=part.end, value=low, value_max=high)


def _weeks_and_days(weeks: Number, days: Number) -> Number | None:
    """38+2周, 38周+2 and 38周+2天 are all 38 weeks and 2 days."""
    codes = tuple(number.unit.code or "" if number.unit else None for number in (weeks, days))
    if codes not in ((None, "wk"), ("wk", None), ("wk", "d")):
        return None
    if not weeks.value or days.value is None or days.value not in range(7):
        return None
    value = round(weeks.value + days.value / 7, 6)
    return (weeks if weeks.unit else days)._replace(start=weeks.start, end=days.end, value=value)


def _joins(left: Number, sign: str, right: Number) -> bool:
    ours, theirs = (number.unit and number.unit.dimension for number in (left, right))
    if sign == "x":
        return {ours, theirs} <= {None, "length", "area", "volume"} and ours != "volume"
    if sign == "/":
        return left.arabic and right.arabic and ours in (None, "pressure")
    if sign == ",":
        return ours is None and left.arabic and right.arabic and theirs not in KINDS
    return ours is None or left.unit == right.unit or (ours == "length" and theirs is None)


def _read_chain(chars: str, numbers: list[Number], signs: str) -> Iterator[Quantity]:
    # In 55、56、54HU and 3-5g the last unit serves all. After a comma it does so only in a series.
    series = (
        signs.count(",") > 1
        or chars[numbers[0].end] != ","
        or "分别" in chars[max(0, numbers[0].start - 5) : numbers[0].start]
    )
    lettered = is_letter(chars[numbers[0].start - 1 : numbers[0].start])
    for i in range(len(numbers) - 2, -1, -1):
        after = numbers[i + 1]
        if numbers[i].unit is None and (signs[i] != "," or (series and not (lettered and i == 0))):
            numbers[i] = numbers[i]._replace(
                unit=after.unit, unit_start=after.unit_start, unit_end=after.unit_end
            )
    yield from _read_parts(chars, numbers, signs)


def _read_parts(chars: str, numbers: list[Number], signs: str) -> Iterator[Quantity]:
    if not signs:
        yield _single(numbers[0])
    elif "," not in signs and signs == "-":
        yield _range(*numbers)
    elif signs == "/":
        yield _pair(chars, *numbers)
    elif set(signs) == {"x"}:
        yield _list(numbers)
    else:
        # 140-150/90-100 is two ranges; 140/90-160/100 and 1×2-3×4 are two lists.
        ranges_first = signs in ("-/-", "-/", "/-") or "-" not in signs
        cut = signs.index("," if "," in signs else "/" if ranges_first else "-")
        yield from _read_parts(chars, numbers[: cut + 1], signs[:cut])
        yield from _read_parts(chars, numbers[cut + 1 :], signs[cut + 1 :])


def _single(number: Number) -> Quantity:
    start, end, value, value_max, unit, unit_start, unit_end, arabic, approximate = number
    if unit is None:
        return Quantity(
            start, end, "measure", value, value_max, end, end, None, None, None, value is None,
            approximate, True,
        )  # fmt: skip
    dimension = unit.dimension
    vague = (dimension == "count" and not arabic) or dimension == "unknown"
    return Quantity(
        start, end, KINDS.get(dimension, "measure"), value, value_max, unit_start, unit_end,
        unit.code or None, dimension, None, value is None, approximate, vague,
    )  # fmt: skip


def _spanning(numbers: list[Number]) -> Quantity:
    quantity = _single(next((number for number in reversed(numbers) if number.unit), numbers[-1]))
    quantity.start, quantity.end = numbers[0].start, numbers[-1].end
    quantity.value = quantity.value_max = None
    quantity.doubtful = True
    return quantity


def _range(low: Number, high: Number) -> Quantity:
    quantity = _spanning([low, high])
    if low.value is not None and high.value is not None:
        values = [
            v for v in (low.value, low.value_max, high.value, high.value_max) if v is not None
        ]
        # Falling ranges are written too (39~38℃), but 15-2g has lost a digit.
        if low.value <= high.value or high.value >= 0.6 * low.value:
            quantity.value, quantity.value_max, quantity.doubtful = min(values), max(values), False
    return quantity


def _list(numbers: list[Number]) -> Quantity:
    quantity = _spanning(numbers)
    values = [
        number.value for number in numbers if number.value is not None and number.value_max is None
    ]
    if len(values) == len(numbers) and len({number.unit for number in numbers if number.unit}) <= 1:
        quantity.value, quantity.doubtful = values, False
    return quantity


def _pair(chars: str, top: Number, bottom: Number) -> Quantity:
    """Blood pressure, a fraction such as 1/2片, or a count out of a total such as 2/21."""
    quantity = _list([top, bottom])
    if top.value is None or bottom.value is None or quantity.dimension == "pressure":
        return quantity
    if quantity.dimension is None and top.value > bottom.value >= 20:
        return quantity
    if quantity.dimension and top.value < bottom.value <= 4 and chars[bottom.end - 1] not in "枚个":
        quantity.value = round(top.value / bottom.value, 6)
        return quantity
    if quantity.dimension not in (None, "count"):
        return quantity
    result = chars[top.start : bottom.unit_start if bottom.unit else bottom.end].strip()
    return Quantity(top.start, bottom.end, "qualitative", needs_entity=True, result=result)
