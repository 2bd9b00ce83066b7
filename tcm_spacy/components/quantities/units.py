"""Units as data: their spellings, dimensions and UCUM codes."""

import re
import unicodedata
from collections.abc import Iterable
from functools import cache, lru_cache
from pathlib import Path
from typing import NamedTuple

from tcm_spacy.text.tables import data_rows


class Unit(NamedTuple):
    dimension: str
    code: str | None
    pint: str | None


_SUPERSCRIPTS = str.maketrans("⁰¹²³⁴⁵⁶⁷⁸⁹二三四五六七八九", "012345678923456789")
_EXPONENT = (
    r"(?:[⁰¹²³⁴⁵⁶⁷⁸⁹]{1,2}|[\^`∧ˆ] ?[0-9]{1,2}|的?[0-9]{1,2}次方|的[0-9二三四五六七八九]次?方)"
)
# Typed without a raised sign, an exponent is one only before a volume: ×109/L, 10~9/L.
_PER_VOLUME = r"(?= ?个?/ ?[lm升]| ?(?:iu|cop|拷贝))"
UNSIGNED_POWER = rf"10(?:{_EXPONENT}|[~*e](?:9|12){_PER_VOLUME})"
_POWER = (
    rf"[×x*✕╳] ?10(?:{_EXPONENT}|e\+?[0-9]{{1,2}}|[~* -]?[0-9]{{0,2}}{_PER_VOLUME})"
    rf"|{UNSIGNED_POWER}|万|千(?![克米帕卡焦里年金斤层张])"
)
_DIVISOR = r"1\.73|100|[125][024]|[1-9]"
_INVERSE = r"(?: ?[-–—] ?1|⁻¹)"  # journals write mg/kg as mg·kg-1
_DIVIDES = ("time", "volume", "area", "field", "mass", "times")
# 80/5mg is the two strengths of one tablet, not 80 per 5 mg.
_SECOND_STRENGTH = " ?/ ?[0-9]{1,3}(?:[muμ]g|[毫微]克)"
# Orders are typed without spaces: 120MGD1, 1.5GBID.
_ORDER_WORD = r"d[0-9]|iv|po|[btq]id|q[dnmw0-9]|i[mh]|civ|x[0-9]|vd"
# Where herbs run together, 五分升麻 is no decilitre.
_NOT_BEFORE = {"分升": "(?!麻)", "分贝": "(?![母齿])", "分钟": "(?!乳)"}
# Words that begin with a unit's character.
_NOT_UNIT = (
    "分[之别泌布型期级化裂]|克(?:拉霉|林霉|罗恩)|周[围边身]|升[高至到]|头孢|指[肠标数状]|合[并剂]"
    "|[行服][^,。;、 )而即]|根据|对[症比]|支[气持]|包[括块]|节[段律]|回[声肠盲]|程度|月经|副作用"
    "|针对|天门?冬氨|l(?:[区组]|[、及][0-9右左双])"
)


@cache
def _table() -> dict[str, Unit]:
    return _read_table("units.tsv")


def is_listed_unit(spelling: str) -> bool:
    """Whether a folded spelling is in the table of units as it stands."""
    return spelling in _table()


def _read_table(name: str) -> dict[str, Unit]:
    table = {}
    for spellings, dimension, *names in data_rows(Path(__file__).parent / "data" / name):
        code, pint, *_ = *names, "", ""
        unit = Unit(dimension, code or None, pint or None)
        table.update(dict.fromkeys(spellings.split("|"), unit))
    return table


def _any_of(spellings: Iterable[str]) -> str:
    """A regular expression for the longest of some units.

    A one-letter unit must not be the start of another word.
    """
    ordered = sorted(spellings, key=len, reverse=True)
    letters = "".join(s for s in ordered if len(s) == 1 and s.isascii() and s.isalpha())
    signs = "".join(s for s in ordered if len(s) == 1 and s not in letters)
    words = "|".join(re.escape(s) + _NOT_BEFORE.get(s, "") for s in ordered if len(s) > 1)
    return rf"(?:{words}|[{signs}]|[{letters}](?=[^a-z]|$|{_ORDER_WORD})(?<![^gu](?=[0-9])))"


@cache
def unit_pattern() -> str:
    """A regular expression, without groups, for any unit in folded text."""
    base = _any_of(_table())
    divisors = [s for s, unit in _table().items() if unit.dimension in _DIVIDES]
    divisor = _any_of([*divisors, "分", "晚", "夜"])
    sign = r"(?:\s?/\s?(?:\( ?)?|每(?=[升分毫立小])|(?<=kg) ?[·.*] ?)"
    per = (
        rf"(?:\s?[·•]\s?{divisor}{_INVERSE}"
        rf"|{sign}(?:(?:(?:{_DIVISOR}) ?|第?一)?{divisor}|[片粒支丸袋瓶盒板])"
        r"(?:(?<=[·.* ][dh])\))?)"
    )
    return (
        rf"(?=[^,。、;)])(?!{_SECOND_STRENGTH})"
        rf"(?:(?:{_POWER}) ?)?(?:(?!{_NOT_UNIT}){base})?(?:{per}){{0,3}}(?<! )"
    )


@lru_cache(maxsize=2048)
def read_unit(spelling: str) -> Unit:
    """The unit that a folded spelling stands for. Its code is None where UCUM has none."""
    table = _table()
    if spelling in table:
        return table[spelling]
    power = re.match(_POWER, spelling)
    rest = "".join(spelling[power.end() if power else 0 :].split())
    rest = re.sub(f"[·•]([^·•]+?){_INVERSE}", r"/\1", rest)
    top, *divisors = (
        [rest] if rest in table else re.split(r"/\(?|每|(?<=kg)[·.*]", rest.rstrip(")"))
    )
    head = table.get(top, Unit("unknown", None, None)) if top else Unit("count", "", "1")
    if not top and not power and divisors[:1] and _divisor(divisors[0]).dimension == "time":
        head = table["次"]  # 3/日, 80/分
    if head.dimension == "times" or top == "个":
        head = Unit(head.dimension, "", "1")
    if power:
        head = _scaled(head, power[0])
    below = [_divisor(part) for part in divisors]
    dimension = "concentration"
    if not below:
        dimension = "concentration" if head.dimension == "count" else head.dimension
    elif below[0].code in ("min", "s") and head.dimension == "times":
        dimension = "rate"
    elif head.dimension == "time" and below[0].dimension == "times":
        return Unit("interval", head.code, None)
    elif below[0].dimension not in ("volume", "field") and head.dimension != "length":
        dimension = head.dimension if head.dimension in ("times", "course") else "dosage"
    parts = [head, *below]
    codes, names = [part.code for part in parts], [part.pint for part in parts]
    return Unit(
        dimension,
        None if None in codes else "/".join(map(str, codes)),
        None if None in names else "/".join(f"({name})" for name in names),
    )


def read_cased_unit(typed: str) -> Unit | None:
    """The unit of a spelling whose capitals change its meaning, such as mM; otherwise None."""
    top, *divisors = "".join(unicodedata.normalize("NFKC", typed).split()).split("/")
    unit = _cased_table().get(top)
    if unit is None or not divisors:
        return unit
    whole = read_unit("/".join([top, *divisors]).lower())
    # Notes typed in capitals write a hormone level as MIU/ML, and a rate as MM/H.
    if unit.dimension != "amount" or whole.dimension != "dosage" or not whole.code:
        return None
    return Unit("dosage", f"{unit.code}/{whole.code.partition('/')[2]}", None)


@cache
def _cased_table() -> dict[str, Unit]:
    return _read_table("cased_units.tsv")


def _scaled(unit: Unit, power: str) -> Unit:
    digits = {"万": "4", "千": "3"}.get(power) or power.translate(_SUPERSCRIPTS).split("10", 1)[1]
    exponent = re.sub("[^0-9]", "", digits).lstrip("0")
    if not exponent or unit.code is None:  # ×10/L has lost its exponent
        return Unit(unit.dimension, None, None)
    code = f"10*{exponent}" + (f".{unit.code}" if unit.code else "")
    return Unit(unit.dimension, code, unit.pint and f"1e{exponent}*{unit.pint}")


def _divisor(spelling: str) -> Unit:
    spelling = spelling.lstrip("第一")
    factor = re.match(rf"(?:{_DIVISOR})?", spelling)
    number = factor[0] if factor else ""
    name = spelling[len(number) :]
    unit = _table().get({"分": "min", "晚": "d", "夜": "d"}.get(name, name))
    if unit is None:
        return Unit("unknown", None, None)
    if unit.dimension == "times":
        return Unit("times", "{dose}", None)
    if not number:
        return unit
    code = "{1.73_m2}" if number == "1.73" else unit.code and f"({number}.{unit.code})"
    return Unit(unit.dimension, code, unit.pint and f"{number}*{unit.pint}")
