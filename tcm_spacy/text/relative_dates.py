"""Find phrases that count from another date, such as 次日 (the next day) or 3天前 (3 days ago)."""

import re
from collections.abc import Iterator
from datetime import date, timedelta
from typing import NamedTuple

from tcm_spacy.text.dates import Date
from tcm_spacy.text.numerals import read_numeral
from tcm_spacy.text.patterns import any_of
from tcm_spacy.text.tables import DATA, data_rows

# What a phrase counts from, unless it names an event: the day of writing, or the last date told.
NOW, LAST = "now", "last"
EVENTS = ("术", "入院", "出院")  # an operation, the admission and the discharge

_DAYS = {"天": 1, "日": 1, "周": 7, "星期": 7}
_MONTHS = {"月": 1, "年": 12}


class Shift(NamedTuple):
    """A distance in time from another date."""

    origin: str  # NOW, LAST or one of EVENTS
    amount: float | None  # negative for the past, and None where the text is vague (数月前)
    unit: str
    month: int | None = None  # stated outright, as in 次年3月5日 (5 March of the next year)
    day: int | None = None

    def counted_from(self, origin: Date | None) -> Date | None:
        """The resulting date, no finer than the unit: three months after a day is a month."""
        if origin is None or self.amount is None or self.amount % 1:
            return None
        year, count = origin.year or 2001, int(self.amount)
        if self.unit == "年":
            found = Date(year + count, self.month, self.day)
        elif self.unit == "月" and origin.month:
            years, month = divmod(origin.month - 1 + count, 12)
            found = Date(year + years, month + 1, self.day)
        elif self.unit in _DAYS and origin.month and origin.day and origin.exists:
            if not origin.year and origin[1:] == (2, 29):
                year = 2000
            day = date(year, origin.month, origin.day) + timedelta(count * _DAYS[self.unit])
            found = Date(day.year, day.month, day.day)
        else:
            return None
        found = found if origin.year else found._replace(year=None)
        return found if found.exists and (found.year or found.day) else None


_WORDS = {
    word: Shift(origin, int(count), unit)
    for origin, count, unit, words in data_rows(DATA / "relative_dates.tsv")
    for word in words.split()
}
_DIGIT = "0-9一二两三四五六七八九十"
_SMALL = f"[{_DIGIT}]{{1,3}}"
_AMOUNT = (
    rf"(?<![{_DIGIT}.])(?P<amount>[{_DIGIT}半数几多][{_DIGIT}半余多几.+~-]{{0,4}})"
    rf"\s?个?(?P<more>[多半])?(?P<unit>{'|'.join([*_DAYS, *_MONTHS])})(?P<over>[余多半+])?"
)
_PHRASES = re.compile(
    rf"(?=[{_DIGIT}半数几多越{''.join({word[0] for word in (*_WORDS, *EVENTS)})}])(?:"
    rf"(?P<word>{any_of(_WORDS)})"
    rf"(?:(?P<month>{_SMALL})月份?)?(?:(?P<day>{_SMALL})[日号])?"
    rf"|(?<=于)(?P<day_alone>{_SMALL})[日号](?![前后内])"
    rf"|(?:(?P<event>{'|'.join(EVENTS)})(?:(?P<side>[前后])第?|(?P<nth>第))|(?P<past>越))?"
    rf"{_AMOUNT}(?:[以之]?(?P<way>[前后]))?)"
)


def find_shifts(folded: str) -> Iterator[tuple[int, int, Shift]]:
    """The start, end and value of each relative date, in order.

    The end of an absolute date can look like one (3月5日后), so prefer `find_dates` where the
    two overlap.
    """
    for match in _PHRASES.finditer(folded):
        if shift := _shift(match):
            yield match.start(), match.end(), shift


def _shift(match: re.Match[str]) -> Shift | None:
    if match["word"]:
        return _WORDS[match["word"]]._replace(
            month=_whole(match["month"]), day=_whole(match["day"])
        )
    if match["day_alone"]:
        return Shift(LAST, 0, "月", day=_whole(match["day_alone"]))
    way = match["side"] or match["way"]
    if not (way or match["nth"] or match["past"]):
        return None  # a duration
    count = None if match["more"] or match["over"] else read_numeral(match["amount"])
    unit = match["unit"]
    if count == 0.5 and unit == "年":
        count, unit = 6, "月"
    if count and match["nth"]:
        count -= 1  # 入院第1天 is the day of admission, but 术后第1天 is the day after surgery
    if count and count > 999:
        return None  # a calendar year, as in 2015年前
    origin = match["event"] or (NOW if way == "前" else LAST)
    return Shift(origin, count and (-count if way == "前" else count), unit)


def _whole(numeral: str | None) -> int | None:
    return int(read_numeral(numeral.lstrip("0")) or 0) if numeral else None
