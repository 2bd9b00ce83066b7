"""Read one isolated numeral, Arabic or Chinese, in folded text."""

import re

_DIGITS = {char: value for value, chars in enumerate(
    ["零〇", "一壹", "二两贰俩", "三叁", "四肆", "五伍", "六陆", "七柒", "八捌", "九玖"]
) for char in chars}  # fmt: skip
_PLACES = {"十": 10, "拾": 10, "百": 100, "佰": 100, "千": 1000, "仟": 1000}
_MYRIADS = {"亿": 10**8, "万": 10**4}
_CONTRACTIONS = str.maketrans({"廿": "二十", "卅": "三十"})

CHINESE_NUMERALS = "".join([*_DIGITS, *_PLACES, *_MYRIADS, "廿卅"])

_ARABIC = re.compile(r"(?:[1-9][0-9]{0,2}(?:[, ][0-9]{3})+|0|[1-9][0-9]*)(?:[.·] ?[0-9]+)?")
_SCIENTIFIC = re.compile(r"[0-9]{1,3}(?:\.[0-9]+)?e[+-]?0?[0-9]{1,2}")
_NEIGHBOURS = re.compile(
    "一、?[二两]|[二两]、?三|三、?[四五两]|四、?五|五、?六|六、?七|七、?八|八、?九"
)


def read_numeral(numeral: str) -> float | None:
    """The value of 1,500, 3.8e+7, 8万, 半 or 三十八点五; None if it is not well formed.

    We avoid cn2an, which reads the herb 三七 as 37, and 二三 (two or three) as 23.
    """
    if numeral == "半":
        return 0.5
    if _ARABIC.fullmatch(numeral) or _SCIENTIFIC.fullmatch(numeral):
        return _tidy(float(numeral.replace(",", "").replace(" ", "").replace("·", ".")))
    scale = _MYRIADS.get(numeral[-1:])
    if scale and (numeral[0].isascii() or "点" in numeral):
        value = read_numeral(numeral[:-1])
        return None if value is None else _tidy(value * scale)
    whole, point, decimals = numeral.translate(_CONTRACTIONS).partition("点")
    value = _chinese_integer(whole)
    if value is None or not point:
        return None if value is None else float(value)
    if not decimals or not all(char in _DIGITS for char in decimals):
        return None
    return _tidy(float(f"{value}.{''.join(str(_DIGITS[char]) for char in decimals)}"))


def read_bounds(numeral: str) -> tuple[float | None, float | None]:
    """A value and no upper bound, or both ends of a range such as 两三, 十五六 or 二三十."""
    pair = _NEIGHBOURS.search(numeral)
    if pair is None:
        return read_numeral(numeral), None
    if "点" in numeral[: pair.start()]:
        return read_numeral(numeral), None
    before, after = numeral[: pair.start()], numeral[pair.end() :]
    first, second = (read_numeral(before + digit + after) for digit in (pair[0][0], pair[0][-1]))
    if first is None or second is None:
        return None, None
    return min(first, second), max(first, second)


def _tidy(value: float) -> float:
    return float(f"{value:.15g}")


def _chinese_integer(numeral: str) -> int | None:
    for char, scale in _MYRIADS.items():
        high, found, low = numeral.partition(char)
        if found:
            return _join(_chinese_integer(high), scale, low)
    for char in sorted(_PLACES, key=_PLACES.__getitem__, reverse=True):
        high, found, low = numeral.partition(char)
        if found:
            return _join(_DIGITS.get(high) if high else 1, _PLACES[char], low)
    return _DIGITS.get(numeral)


def _join(high: int | None, scale: int, low: str) -> int | None:
    rest = _chinese_integer(low.lstrip("零〇")) if low else 0
    if not high or rest is None or rest >= scale:
        return None
    if len(low) == 1 and low in _DIGITS:
        rest *= scale // 10  # 一百八 is 180
    return high * scale + rest
