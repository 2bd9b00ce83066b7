"""Say which date governs each place in a text.

A date in a story governs the rest of its sentence, up to the next word of time. The date that
heads a visit or a note governs all that follows, except where the text turns to another time.
"""

import re
from bisect import bisect_right
from collections.abc import Iterator
from operator import itemgetter
from typing import NamedTuple

from tcm_spacy.text.analysis import Analysis, once_per_text
from tcm_spacy.text.dates import Date, find_dates
from tcm_spacy.text.relative_dates import EVENTS, LAST, NOW, Shift, find_shifts
from tcm_spacy.text.sentences import CLAUSE_ENDS

_REACH = 40  # the most characters before or after a date in which its wording is looked for
_HEAD = "head"  # the last date that headed a visit, which outlasts a visit without a date
_VISIT = "[初首复覆再一二三四五六七八九十]{1,3}诊"
_HEAD_BEFORE = re.compile(rf"(?:(?:入院|就诊|记录|门诊|{_VISIT})(?:日期|时间)|{_VISIT})[\s:(,]*$")
_HEAD_AFTER = re.compile(rf"[\s,:(]*(?:{_VISIT}|查房|病程记录)(?![于时])")
_ENTRY_AFTER = re.compile(r" *(?::|\d\d?:\d\d|[\r\n])")
_ARRIVAL_AFTER = re.compile(r"(?:入院|就诊|来诊)[,。:]")
_CLAUSE = re.compile(rf"[^{CLAUSE_ENDS}:\n]*$")
_BRACKETED = re.compile(rf"[^{CLAUSE_ENDS}、\n(]*\([^()]{{0,12}}$")
_CLAUSE_END = re.compile(rf"\)?\s*(?:[{CLAUSE_ENDS}、]|$)")
_SERIES = re.compile(r"\s*[、,和及至到~-]+\s*")
_COMPARED = re.compile(r"(?:较|对比|比较|与)(?:前片|[外本我]院)?\(?$")
_WHEN = re.compile(rf"(?:^|[于在自从至到{CLAUSE_ENDS}、\s]|患者)$")
_EVENT = re.compile(f"({'|'.join(EVENTS)})(?![前后中第])")
_OPENING = rf"(?:^|(?<=[{CLAUSE_ENDS}\s:]))"
# Words that leave the last date without giving another.
_TURNS = re.compile(
    rf"(?P<visit>{_OPENING}{_VISIT}(?=[\s:,。(\d]))"
    rf"|(?P<present>{_OPENING}(?:患者)?(?:现(?!病史)|今|刻[下诊]|诊见|[本此]次)|目前)"
    r"|(?P<examined>(?<=[。\n|])(?:查体|体格检查|(?:中医|西医)?诊断|辨证|证属|治[法则宜以]|处方|方药|舌|脉))"
    rf"|(?P<vague>{_OPENING}(?:[此其之随]?后|近)|术后|出院后|既往|曾|病史|幼时|以前|平[素时]|长期|否认"
    r"|[\d十]余?年)"
)


class _Mark(NamedTuple):
    start: int
    end: int
    value: Date | Shift | str  # a string names a group of _TURNS, or is "sentence"


def date_at(known: Analysis, offset: int) -> str | None:
    """The date of what is told at an offset, in ISO 8601, or None where the text gives none.

    Args:
        known: The text.
        offset: Where an operation, a test, a drug or a measurement starts.
    """
    stretches = _stretches(known.clean)
    index = bisect_right(stretches, known.to_clean(offset), key=itemgetter(0))
    found = stretches[index - 1][1] if index else None
    return found.iso if found else None


@once_per_text
def _stretches(known: Analysis) -> list[tuple[int, Date | None]]:
    """Where each stretch of the text starts, with its date."""
    dates = find_dates(known.folded)
    if not dates:
        return []
    story = _Story(known.folded)
    for mark in _marks(known, dates):
        story.follow(mark)
    return story.stretches


def _marks(known: Analysis, dates: list[tuple[int, int, Date]]) -> Iterator[_Mark]:
    """All that bears on time, in order. Of two that overlap, the earlier one stays."""
    marks = [
        *(_Mark(start, start, "sentence") for start, _ in known.sentences),
        *map(_Mark._make, dates),
        *map(_Mark._make, find_shifts(known.folded)),
    ]
    taken = {at for start, end, _ in marks for at in range(start, end)}
    for turn in _TURNS.finditer(known.folded):
        if taken.isdisjoint(range(*turn.span())):
            marks.append(_Mark(*turn.span(), turn.lastgroup or ""))
    done = 0
    for mark in sorted(marks, key=itemgetter(0)):
        if mark.start >= done:
            done = mark.end
            yield mark


class _Story:
    """Follows the marks of one text, and keeps the dates that later ones count from."""

    def __init__(self, folded: str) -> None:
        self.folded = folded
        self.stretches: list[tuple[int, Date | None]] = []
        self.origins: dict[str, Date | None] = {}
        self.ambient: Date | None = None  # the date of a sentence that gives none itself
        self.sentence_start = 0
        self.dated_to = -1  # where the last date ended

    def follow(self, mark: _Mark) -> None:
        start, end, value = mark
        if not isinstance(value, str):
            # A date that a result is compared with (较2019-12-10) is not the result's own.
            if not _COMPARED.search(self.folded, max(0, start - 6), start):
                self._date(start, end, value)
        elif value == "sentence":
            self.sentence_start = start
            self._begin(start, self.ambient)
        elif value == "visit":
            if start >= self.dated_to:
                self.origins[NOW] = self.ambient = None
                self._begin(start, None)
        elif (clause := self._reaching_back(_CLAUSE, start)) > self.dated_to:
            self.ambient = None if value == "vague" else self.origins.get(NOW)
            self._begin(clause, self.ambient)

    def _date(self, start: int, end: int, value: Date | Shift) -> None:
        is_head = self._is_head(start, end, value)
        if isinstance(value, Shift):
            origin = NOW if is_head and value.origin == LAST else value.origin
            found = value.counted_from(self.origins.get(origin))
        else:
            found = self._with_year(value, is_head)
        goes_on = self.dated_to > 0 and _SERIES.fullmatch(self.folded, self.dated_to, start)
        if goes_on and not is_head and isinstance(value, Date) and self.stretches[-1][1]:
            self.origins[LAST], self.dated_to = found, end  # the first of a series governs
            return
        bracketed = _BRACKETED.search(self.folded, max(0, start - _REACH), start)
        closing = _CLAUSE_END.match(self.folded, end)
        # A date in brackets, or at the end of its clause, speaks of what stands before it.
        first = bracketed.start() if bracketed else start
        if is_head or (closing and not bracketed):
            first = self._reaching_back(_CLAUSE, start - self.folded.endswith(":", 0, start))
        first = max(first, self.dated_to)
        self._begin(first, found)
        for event in _EVENT.findall(self._clauses_around(first, end)):
            self.origins[event] = found
        self.origins[LAST], self.dated_to = found, end
        if is_head:
            self.origins[NOW] = self.origins[_HEAD] = found
            if visit := _HEAD_AFTER.match(self.folded, end):
                self.dated_to = visit.end()
        self.ambient = found if found == self.origins.get(NOW) else None
        # 末次月经2019-6-23, (last period on that day) says nothing of the next clause.
        is_label = not _WHEN.search(self.folded[max(0, start - 2) : start])
        if closing and not is_head and (bracketed or (is_label and "、" not in closing[0])):
            self._begin(closing.end(), self.ambient)

    def _is_head(self, start: int, end: int, value: Date | Shift) -> bool:
        """Whether this is the date of a visit or of the note, and not one within its story."""
        folded = self.folded
        if isinstance(value, Shift):  # 3天后复诊。 may only be advice, but 3天后复诊: is a visit
            visit = _HEAD_AFTER.match(folded, end)
            return bool(visit and folded.startswith((":", ","), visit.end()))
        return bool(
            _HEAD_BEFORE.search(folded, max(self.dated_to, start - _REACH), start)
            or _HEAD_AFTER.match(folded, end)
            or (start == self.sentence_start and _ENTRY_AFTER.match(folded, end))
            or (self.dated_to < 0 and _ARRIVAL_AFTER.match(folded, end))
        )

    def _with_year(self, value: Date, is_head: bool) -> Date:
        head, last = self.origins.get(_HEAD), self.origins.get(LAST)
        if value.year or is_head or not (head and head.year and head.month and last == head):
            return value.following(head if is_head and head else last)
        # The first date within a visit may look back or ahead, so the nearest year is taken.
        years = round((head.month - (value.month or 0) - 3) / 12)
        nearest = value._replace(year=head.year + years)
        return nearest if nearest.exists else value

    def _clauses_around(self, first: int, end: int) -> str:
        """What a date is the date of: from where it governs to the end of the sentence."""
        return re.split("[。;\n]|术后|出院后", self.folded[first : end + _REACH])[0]

    def _reaching_back(self, pattern: re.Pattern[str], offset: int) -> int:
        found = pattern.search(self.folded, max(0, offset - _REACH), offset)
        return max(found.start() if found else offset, self.sentence_start)

    def _begin(self, start: int, found: Date | None) -> None:
        while self.stretches and self.stretches[-1][0] >= start:
            self.stretches.pop()
        self.stretches.append((start, found))
