"""Find calendar dates in folded text, and write them in ISO 8601 as far as the text gives them.

General date parsers fill missing parts from today's date, and take a lunar date for a solar one.
Both would put a date into a table that the text does not state.
"""

import re
from collections.abc import Iterator
from datetime import date
from typing import NamedTuple, Self

from tcm_spacy.text.numerals import read_numeral

_YEAR = r"(?:1[89]|20)\d\d"
_SPELT_YEAR = r"[一二][八九〇○零0o][〇○零0o一二三四五六七八九]{2}"
_SPELT = re.compile(
    r"(?=[\d元一二三四五六七八九十])"  # or else it would match nothing at every character
    rf"(?<![\d一二三四五六七八九十])(?:(?P<year>{_YEAR}|{_SPELT_YEAR}|\d\d(?=\s*年\s*\d))\s*年\s*)?"
    r"(?:(?P<month>\d{1,2}|十[一二]?|[元一二三四五六七八九])\s*月份?"
    r"(?:\s*(?P<day>\d{1,2}|[二三]?十[一二三四五六七八九]?|[廿卅]?[一二三四五六七八九]|[廿卅])\s*[日号])?)?"
)
# A year and a month alone could be a decimal (2000.5ml), so no unit may follow them.
_NUMERIC = re.compile(
    rf"(?=[12])(?<![\d.])(?P<year>{_YEAR})\s?(?P<sign>[-./、])\s?(?P<month>\d{{1,2}})"
    r"(?:\s?(?:(?P=sign)|月)\s?(?P<day>\d{1,2})(?!\d)[日号]?"
    r"|月份?|(?!\d|\s?(?!ct|mr|pet|b超|x[线光])[a-z%]))"
)
_HAS_DATE = re.compile(r"[年月]|\d{4}\s?[-./、]")
# A year of the sixty-year cycle (甲子), a reign, or a word for the old calendar.
_LUNAR_BEFORE = re.compile(
    r"(?:[甲乙丙丁戊己庚辛壬癸][子丑寅卯辰巳午未申酉戌亥]年?|[农阴旧夏古]历|闰"
    r"|(?:乾隆|嘉庆|道光|咸丰|同治|光绪|宣统).{1,4}年)[\s,]?$"
)
_LUNAR_AFTER = re.compile(r"\s?初[一二三四五六七八九十]")
_YEAR_DIGITS = str.maketrans("〇○零o一二三四五六七八九", "0000123456789")


class Date(NamedTuple):
    """A date whose unknown parts are None."""

    year: int | None
    month: int | None
    day: int | None

    @property
    def iso(self) -> str:
        """2019-03-12, 2018-06, 2018, or --03-12 where the year is unknown."""
        rest = (f"-{part:02}" for part in (self.month, self.day) if part)
        return f"{self.year or '-'}{''.join(rest)}"

    def following(self, earlier: "Date | None") -> Self:
        """This date with a missing year taken from an earlier one: January follows December."""
        if self.year or not (earlier and earlier.year):
            return self
        turned = (self.month or 0) < (earlier.month or 0)
        completed = self._replace(year=earlier.year + turned)
        return completed if completed.exists else self

    @property
    def exists(self) -> bool:
        parts = (2000, 1, 1)  # a leap year, so that 29 February exists where the year is unknown
        try:
            date(*(d if p is None else p for p, d in zip(self, parts, strict=True)))
        except ValueError:
            return False
        return True


def find_dates(folded: str) -> list[tuple[int, int, Date]]:
    """The start, end and value of each solar date, in order. Lunar dates are left out.

    A bare month counts only with its year or its day, because 3月 also means three months.
    A year of two digits has no century, so it is unknown.
    """
    if not _HAS_DATE.search(folded):
        return []
    found = [
        (match.start(), match.start() + len(match[0].rstrip()), value)
        for match in _matches(folded)
        if (value := _value(match)).exists and (value.year or value.day)
    ]
    return sorted(found, key=lambda item: item[0])


def _matches(folded: str) -> Iterator[re.Match[str]]:
    numeric = {match.start("month"): match for match in _NUMERIC.finditer(folded)}
    yield from numeric.values()
    for match in _SPELT.finditer(folded):
        start, end = match.span()
        if (match["year"] or match["day"]) and not (
            start in numeric  # the second half of 2017-1月10日
            or _LUNAR_BEFORE.search(folded, max(0, start - 9), start)
            or _LUNAR_AFTER.match(folded, end)
            or (not match["month"] and folded.startswith(("农历", "阴历", "正月", "腊月"), end))
        ):
            yield match


def _value(match: re.Match[str]) -> Date:
    year = (match["year"] or "").translate(_YEAR_DIGITS)
    return Date(int(year) if len(year) == 4 else None, _part(match["month"]), _part(match["day"]))


def _part(numeral: str | None) -> int | None:
    if numeral is None:
        return None
    return int(numeral if numeral.isdigit() else read_numeral(numeral.replace("元", "一")) or 0)
