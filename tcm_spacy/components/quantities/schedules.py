"""Read how often something is done: tid, q12h, 每日3次 (three times a day), 隔日一次."""

import re
from collections.abc import Iterator

from tcm_spacy.components.quantities.quantity import Quantity
from tcm_spacy.components.quantities.units import read_unit
from tcm_spacy.text.numerals import read_bounds

# Times, and the UCUM code of the period.
_LATIN = {
    "qd": (1, "d"), "qn": (1, "d"), "qm": (1, "d"), "qhs": (1, "d"), "bid": (2, "d"),
    "tid": (3, "d"), "qid": (4, "d"), "qod": (0.5, "d"), "qh": (24, "d"), "qw": (1, "wk"),
    "biw": (2, "wk"), "tiw": (3, "wk"), "qow": (0.5, "wk"),
}  # fmt: skip
# Orders are often typed without spaces, as in 1.5GBID and POQD.
_ABBREVIATION = re.compile(
    r"(?=[qbt])(?:(?<![a-z])|(?<=[gu])|(?<=po|iv|ih|im|ml))"
    r"(?:q(?P<count>[1-9][0-9]?) ?(?P<period>[hdw])|q(?:[dnmw]|o[dw]|hs?)|[btq]id|[bt]iw"
    r"|q\.d|[btq]\.i\.d)(?:(?![a-z])|(?=d[0-9]|po|iv|i[hm]|x[0-9]))"
)
_COUNT = "[0-9]{1,2}|[一二两三四五六七八九十半]{1,3}"
_PERIOD = "小时|h|天|日|d|周|星期|晚|夜|早|晨|月|年|分钟|分"
_TIME_OF_DAY = "早上|早晨|上午|中午|下午|晚上|晚间|睡前|[早中午晚]餐[前后时]?|[早中午晚晨]"
_PERIOD_BEFORE = re.compile(
    rf"(?:(?P<skips>每?隔)|(?P<each>每)|(?<![今昨前明次当翌是])(?=[0-9一二两三四五六七八九十半昼日夜]))"
    rf"(?: ?(?P<count>{_COUNT})(?: ?[-~至到] ?(?P<longest>{_COUNT}))? ?个?)?"
    rf"(?P<period>昼夜|{_PERIOD})(?P<verb>[^0-9,。;]{{0,4}})$"
)
_MOMENTS_BEFORE = re.compile(
    rf"(?:每[天日])?(?P<moments>(?:(?:{_TIME_OF_DAY})[、和及]?){{2,4}}|三餐[前后时]?)各[^0-9,。;]{{0,2}}$"
)
_MOMENT = re.compile(_TIME_OF_DAY)
_PER_PERIODS = re.compile(rf"次 ?/ ?({_COUNT}) ?({_PERIOD})")
_DAY_WORDS = {"晚": "d", "夜": "d", "早": "d", "晨": "d", "分": "min"}


def abbreviated_schedules(chars: str) -> Iterator[Quantity]:
    """Yield a frequency for each Latin abbreviation in folded text."""
    if "q" not in chars and "i" not in chars:
        return
    for match in _ABBREVIATION.finditer(chars):
        start, end = match.span()
        quantity = Quantity(start, end, "frequency", 1.0, None, start, end)
        if match["count"]:
            _set_rate(quantity, match["period"], int(match["count"]))
        else:
            times, period = _LATIN[match[0].replace(".", "")]
            quantity.value, quantity.unit_code = float(times), f"/{period}"
        yield quantity


def read_period(chars: str, times: Quantity, found: list[Quantity]) -> None:
    """Turn a number of times into a rate, if its period stands beside it.

    The period's own number (the 8 of 每8小时一次, "once every 8 hours") is taken out of `found`.
    """
    start, first = times.start, max(0, times.start - 16)
    if per := _PER_PERIODS.match(chars, times.unit_start):
        _set_rate(times, per[2], read_bounds(per[1])[0])
    elif times.unit_code != "1":
        return
    elif moments := _MOMENTS_BEFORE.search(chars, first, start):  # 早晚各一次: morning and evening
        count = 3 if "三餐" in moments[0] else len(_MOMENT.findall(moments["moments"]))
        times.start = moments.start()
        _set_rate(times, "d", 1 / count)
    elif (period := _PERIOD_BEFORE.search(chars, first, start)) and _is_period(period, found):
        length = read_bounds(period["count"] or "一")
        if period["longest"]:
            length = length[0], read_bounds(period["longest"])[0]
        # 隔日 and 隔一天 skip one day. 隔两天 is used both for every second and every third day.
        if period["skips"] and period["period"] not in ("小时", "h", "分钟"):
            length = (2, None) if length == (1, None) else (None, None)
        if found and found[-1].end > period.start():
            found.pop()
        if not period["verb"].strip():
            times.start = period.start()
        _set_rate(times, period["period"], *length)


def read_interval(quantity: Quantity) -> None:
    """Turn the time between two occasions, as in 2-3天/次 (every 2 to 3 days), into a rate."""
    length, longest = quantity.value, quantity.value_max
    quantity.kind, quantity.dimension = "frequency", "times"
    quantity.value, quantity.value_max = 1.0, None
    period = {"wk": "周", "mo": "月", "a": "年"}.get(quantity.unit_code or "", quantity.unit_code)
    if period in ("min", "s", "ms"):  # 30分钟/次 is how long each occasion lasts
        quantity.kind, quantity.value, quantity.value_max = "duration", length, longest
    else:
        _set_rate(quantity, period or "d", length if isinstance(length, float) else None, longest)


def _is_period(match: re.Match[str], found: list[Quantity]) -> bool:
    """Whether the words are a period, and not a date (5日一次) or a time ago (3天前吐一次)."""
    if match["skips"] or match["each"]:
        return True
    if not match["count"]:
        return not (found and found[-1].end > match.start()) and match["period"] in "昼夜日"
    counted = bool(found) and found[-1].end > match.start()
    once = match["count"] in "一1" and not match["verb"].startswith(("前", "后"))
    return once or (counted and not match["verb"].strip())


def _set_rate(
    times: Quantity, period: str, length: float | None, longest: float | None = None
) -> None:
    """Divide the times by the length of the period. A period of hours gives a daily rate."""
    code = _DAY_WORDS.get(period) or read_unit(period).code
    if not length or not isinstance(times.value, float):
        times.value, times.value_max, times.doubtful = None, None, True
        return
    is_interval = code == "h" and (length != 1 or longest is not None)
    scale = 24 if is_interval else 1
    low, high = times.value / (longest or length), (times.value_max or times.value) / length
    times.value = round(scale * min(low, high), 6)
    times.value_max = round(scale * max(low, high), 6) if high != low else None
    times.unit_code = "/d" if is_interval else f"/{code}"
    if code == "min" and length == 1:  # 每分钟80次 is a pulse
        times.kind, times.dimension = "measure", "rate"
