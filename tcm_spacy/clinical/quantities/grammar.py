"""Join numbers into quantities (compound weights, ranges, lists) and tell their kinds apart."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from tcm_spacy.clinical.quantities.atoms import Atom, find_atoms
from tcm_spacy.clinical.quantities.units import Unit, read_unit


@dataclass(slots=True)
class Quantity:
    """A quantity in the offsets of the characters that were read.

    One that `needs_entity` (a bare number, 十分, 一个) counts only if something is measured by it.
    """

    start: int
    end: int
    kind: str = "measure"
    value: float | list[float] | None = None
    value_max: float | None = None
    unit_start: int = 0
    unit_end: int = 0
    unit_code: str | None = None
    dimension: str | None = None
    comparator: str | None = None
    doubtful: bool = False
    approximate: bool = False
    needs_entity: bool = False
    result: str | None = None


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
    ("分", "厘"): 10, ("斤", "两"): None, ("尺", "寸"): 10, ("寸", "分"): 10,
    ("年", "个月"): 12, ("年", "月"): 12, ("岁", "个月"): 12, ("岁", "月"): 12, ("周", "天"): 7,
    ("小时", "分"): 60, ("小时", "分钟"): 60, ("分", "秒"): 60,
}  # fmt: skip
_KINDS = {"time": "duration", "age": "age", "times": "frequency", "course": "course"}
_COMPARATORS = {
    spelling: sign
    for sign, spellings in {
        "<": "< 小于 低于 少于 不足 不到 未及 不满 未满 ﹤ 〈 &lt;",
        ">": "> 大于 高于 多于 超过 超出 超 ﹥ 〉 &gt;",
        "≤": "≤ ≦ ⩽ <= 小于等于 小于或等于 不超过 未超过 不能超过 不宜超过 不要超过 不得超过 不应超过"
        " 不可超过 没有超过 不大于 不高于 不多于 至多",
        "≥": "≥ ≧ ⩾ >= 大于等于 大于或等于 不低于 不少于 不小于 不能低于 不要低于 不应低于 至少",
    }.items()
    for spelling in spellings.split()
}
_COMPARATOR = re.compile(f"({'|'.join(_COMPARATORS)})了? ?$")
_COMPARATOR_ENDS = frozenset(spelling[-1] for spelling in _COMPARATORS) | {"了"}
_COMPARATORS_AFTER = {"以上": "≥", "以下": "≤", "以内": "≤", "之内": "≤"}
_THE_ABOVE = re.compile("以[上下](?:[各诸药共方]|[0-9一二三四五六七八九十]{1,3}味)")
_NEGATIVE = re.compile(r"(?:零下|负|(?:\b|[^a-z])(?:s?be|碱剩余|剩余碱|[tz]值)[ :为约]{0,2}[-–])$")
_PERIOD = re.compile(
    r"(?:(?:每|[一1])(?P<a>天|日|周|晚|夜|月|年|小时|分钟|分)|(?P<b>昼夜|日|夜))[^0-9,。;]{0,3}$"
)
_NOT_A_LENGTH_OF_TIME = re.compile("(?:[年于在至自从到是春夏秋冬同本闰]|^|[。|( ])$")
_TIME_GOES_ON = re.compile("[余多前后来内许之未不]|左右|以")
_ORDINAL_AFTER = re.compile(
    r"[号诊级期型区组床段点时肋椎线楼名例位人种项味类代版#:]|[.、)](?![0-9])(?<![0-9.]{2}.)"
)
# The digits of CK7(+), HER-2, T2WI and pT3N1.
_MARKER_NUMBER = re.compile(r"[0-9](?![0-9.])|[0-9]{2,3}(?: ?[(+]|-(?![0-9])| ?[阴阳])")
_SCHEDULES = {"qd": 1.0, "qn": 1.0, "bid": 2.0, "tid": 3.0, "qid": 4.0}
_PLUSES = r"(?:\+{1,4}|[1-4]\+|±|\+[-/]{1,2}|-|—)"
_RESULT = re.compile(
    rf"(?=[(+±\-阴阳弱强1-9qbt0])(?:\( ?(?P<bracketed>{_PLUSES}(?: ?[-~—至/] ?{_PLUSES})?|[弱强]?[阴阳]性|十{{1,4}}) ?\)"
    r"|\((?P<dash>一)\)|(?P<word>[弱强]?[阴阳]性)(?![率细])"
    r"|(?P<signs>\+{1,4}(?:[-~]\+{2,4})?|(?<![a-z0-9.-])[1-4]\+|±|(?<=[a-z0-9 ])-)(?=[,。;、) |]|$)"
    r"|(?<![0-9])(?P<titre>1:[0-9]{1,4}[0248]|1:[248])(?![0-9.])"
    r"|(?:(?<![a-z])|(?<=g)|(?<=po))(?P<schedule>q[dn]|[btq]id)(?![a-ce-oq-z]))"
)


def find_quantities(chars: str) -> list[Quantity]:
    """The quantities of folded text, in order."""
    found: list[Quantity] = []
    for atoms, signs in _chains(chars):
        for quantity in _read_chain(chars, atoms, signs) if signs else (_single(atoms[0]),):
            if _read_context(chars, quantity, atoms[0].arabic, found):
                found.append(quantity)
    results = list(_results(chars))
    if not results:
        return found
    # The digits of (2+) and 1:80 are no numbers of their own.
    taken = {offset for result in results for offset in range(result.start, result.end)}
    return sorted([q for q in found if q.start not in taken] + results, key=lambda q: q.start)


def _results(chars: str) -> Iterator[Quantity]:
    for match in _RESULT.finditer(chars):
        start, end = match.span()
        if match["schedule"]:
            yield Quantity(start, end, "frequency", _SCHEDULES[match[0]], None, start, end, "/d")
        else:
            result = (
                match[match.lastgroup or 0].replace("十", "+").replace("—", "-").replace("一", "-")
            )
            yield Quantity(
                start, end, "qualitative", needs_entity=not match["bracketed"], result=result
            )


def _chains(chars: str) -> Iterator[tuple[list[Atom], str]]:
    """Atoms that belong together, and the signs between them."""
    atoms: list[Atom] = []
    signs = ""
    for atom in find_atoms(chars):
        if atoms:
            last = atoms[-1]
            if atom.start - last.end <= 3:
                gap = chars[last.end : atom.start]
                if gap in ("", "零") and (whole := _compound(chars, last, atom)):
                    atoms[-1] = whole
                    continue
                sign = _SIGNS.get(gap)
                if sign and len(atoms) < _MAX_CHAIN and _joins(last, sign, atom):
                    atoms.append(atom)
                    signs += sign
                    continue
            yield atoms, signs
        atoms, signs = [atom], ""
    if atoms:
        yield atoms, signs


def _compound(chars: str, whole: Atom, part: Atom) -> Atom | None:
    """一两二钱, 2岁3个月 or 38度5 as one number in the first unit."""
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
            first not in ("两", "钱", "度", "米")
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


def _joins(left: Atom, sign: str, right: Atom) -> bool:
    ours, theirs = (atom.unit and atom.unit.dimension for atom in (left, right))
    if sign == "x":
        return {ours, theirs} <= {None, "length", "area", "volume"} and ours != "volume"
    if sign == "/":
        return left.arabic and right.arabic and ours in (None, "pressure")
    if sign == ",":
        return ours is None and left.arabic and right.arabic and theirs not in _KINDS
    return ours is None or left.unit == right.unit or (ours == "length" and theirs is None)


def _read_chain(chars: str, atoms: list[Atom], signs: str) -> Iterator[Quantity]:
    # In 55、56、54HU and 3-5g the last unit serves all. After a comma it does so only in a series.
    series = (
        signs.count(",") > 1
        or chars[atoms[0].end] != ","
        or "分别" in chars[max(0, atoms[0].start - 5) : atoms[0].start]
    )
    lettered = _is_letter(chars[atoms[0].start - 1 : atoms[0].start])
    for i in range(len(atoms) - 2, -1, -1):
        after = atoms[i + 1]
        if atoms[i].unit is None and (signs[i] != "," or (series and not (lettered and i == 0))):
            atoms[i] = atoms[i]._replace(
                unit=after.unit, unit_start=after.unit_start, unit_end=after.unit_end
            )
    yield from _read_parts(chars, atoms, signs)


def _read_parts(chars: str, atoms: list[Atom], signs: str) -> Iterator[Quantity]:
    if not signs:
        yield _single(atoms[0])
    elif "," not in signs and signs == "-":
        yield _range(*atoms)
    elif signs == "/":
        yield _pair(chars, *atoms)
    elif set(signs) == {"x"}:
        yield _list(atoms)
    else:
        # 140-150/90-100 is two ranges; 140/90-160/100 and 1×2-3×4 are two lists.
        ranges_first = signs in ("-/-", "-/", "/-") or "-" not in signs
        cut = signs.index("," if "," in signs else "/" if ranges_first else "-")
        yield from _read_parts(chars, atoms[: cut + 1], signs[:cut])
        yield from _read_parts(chars, atoms[cut + 1 :], signs[cut + 1 :])


def _single(atom: Atom) -> Quantity:
    start, end, value, value_max, unit, unit_start, unit_end, arabic, approximate = atom
    if unit is None:
        return Quantity(
            start, end, "measure", value, value_max, end, end, None, None, None, value is None,
            approximate, True,
        )  # fmt: skip
    dimension = unit.dimension
    vague = (dimension == "count" and not arabic) or dimension == "unknown"
    return Quantity(
        start, end, _KINDS.get(dimension, "measure"), value, value_max, unit_start, unit_end,
        unit.code or None, dimension, None, value is None, approximate, vague,
    )  # fmt: skip


def _spanning(atoms: list[Atom]) -> Quantity:
    quantity = _single(next((atom for atom in reversed(atoms) if atom.unit), atoms[-1]))
    quantity.start, quantity.end = atoms[0].start, atoms[-1].end
    quantity.value = quantity.value_max = None
    quantity.doubtful = True
    return quantity


def _range(low: Atom, high: Atom) -> Quantity:
    quantity = _spanning([low, high])
    if low.value is not None and high.value is not None:
        values = [
            v for v in (low.value, low.value_max, high.value, high.value_max) if v is not None
        ]
        # Falling ranges are written too (39~38℃), but 15-2g has lost a digit.
        if low.value <= high.value or high.value >= 0.6 * low.value:
            quantity.value, quantity.value_max, quantity.doubtful = min(values), max(values), False
    return quantity


def _list(atoms: list[Atom]) -> Quantity:
    quantity = _spanning(atoms)
    values = [atom.value for atom in atoms if atom.value is not None and atom.value_max is None]
    if len(values) == len(atoms) and len({atom.unit for atom in atoms if atom.unit}) <= 1:
        quantity.value, quantity.doubtful = values, False
    return quantity


def _pair(chars: str, top: Atom, bottom: Atom) -> Quantity:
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


def _is_letter(char: str) -> bool:
    return "a" <= char <= "z"


def _read_context(chars: str, quantity: Quantity, arabic: bool, found: list[Quantity]) -> bool:
    """Settle what depends on the neighbouring characters. False if it is no quantity after all."""
    start, end, dimension = quantity.start, quantity.end, quantity.dimension
    before = chars[start - 1] if start else ""
    if dimension is None:
        if quantity.kind == "measure" and not _read_bare(chars, quantity, arabic):
            return False
    elif dimension == "weight":
        quantity.needs_entity = arabic or chars[quantity.unit_start] in "分厘"
    elif dimension in _KINDS:
        if _is_letter(before) and chars[start - 2 : start] not in ("pt", "tt"):
            return False
        if not _read_time(chars, quantity, found):
            return False
    elif (
        dimension in ("count", "length")
        and _is_letter(before)
        and _MARKER_NUMBER.match(chars, start)
    ):
        return False
    elif dimension == "temperature" and chars[end - 1] in "度°":
        if not isinstance(quantity.value, float) or quantity.value <= 4:
            return quantity.doubtful and arabic  # a grade
        if not 30 <= quantity.value <= 45:
            quantity.unit_code, quantity.needs_entity = None, True  # an angle, or strength
    if quantity.doubtful and not arabic and dimension not in ("weight", "mass"):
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
    if _is_letter(before.rstrip("-")[-1:]):
        one_letter = _is_letter(before[-1]) and not _is_letter(before[-2:-1])  # T12, P53
        if _MARKER_NUMBER.match(chars, quantity.start) or (
            one_letter and chars[quantity.start : quantity.end].isdigit()
        ):
            return False
    return not quantity.doubtful and not _ORDINAL_AFTER.match(chars, quantity.end)


def _read_minus(chars: str, quantity: Quantity, found: list[Quantity]) -> None:
    """A dash is a minus only where values below zero exist: 黄芪-30g is 30."""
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
    if (
        spelling in ("月", "日")
        and not quantity.approximate
        and not _TIME_GOES_ON.match(chars, end)
    ):
        dated = _NOT_A_LENGTH_OF_TIME.search(chars[max(0, start - 1) : start])
        if dated and (
            spelling == "月" or not chars[end : end + 1].isalnum() or chars[end] in "诊复"
        ):
            return False
    if quantity.unit_code is None and quantity.kind == "frequency":
        quantity.unit_code = "1"
    if quantity.unit_code == "1" and (period := _PERIOD.search(chars, max(0, start - 6), start)):
        name = period["a"] or period["b"]
        last = found[-1] if found and found[-1].end > period.start() else None
        if last and last.value != 1:
            return True  # 三日两次 has no rate of one day
        if last:
            found.pop()
        rate: Unit = read_unit(f"次/{name}")
        quantity.unit_code = rate.code
        if period.end("a" if period["a"] else "b") == start:
            quantity.start = period.start()
        if rate.dimension == "rate":
            quantity.kind, quantity.dimension = "measure", "rate"
    return True
