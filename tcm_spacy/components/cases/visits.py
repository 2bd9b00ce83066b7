"""Read each visit's number, date, outcome and packets from the words that the tagger marked."""

import re
from bisect import bisect_left
from dataclasses import replace
from itertools import pairwise

from tcm_spacy.components.cases.marks import OUTCOMES, TREATMENT, Mark
from tcm_spacy.components.cases.results import Visit
from tcm_spacy.text.analysis import Analysis
from tcm_spacy.text.dates import Date, find_dates
from tcm_spacy.text.numerals import read_numeral
from tcm_spacy.text.relative_dates import LAST, find_shifts
from tcm_spacy.text.sentences import SENTENCE_ENDS

# 二诊 is the second visit, 复诊 a return visit, and 又 (again) opens one in the old books.
_NAME = re.compile(
    r"(?:第?(?P<number>[一二三四五六七八九十廿]{1,3}|(?<![\d.-])\d{1,2})次?复?|[初首复覆再次])诊"
    r"|(?:又|复方|再复)(?=[ :。])"
)
# 四诊 is left to the tagger, because it also means the four examinations.
_HEADING = re.compile(r"[\n|](?=[【\[]?[二三五六七八九十复]{1,3}诊[:】\]])")
_FURTHER_LIST = re.compile("第[二三]方|方[二三]|另")  # a second prescription at the same visit
_NO_VISIT = ("出院", "随访", "追访")  # a discharge and a follow-up
_FIRST = ("初诊", "首诊", "一诊")
_NAME_WITHIN = 24  # characters from the start of the visit, which leaves room for a date
_COUNT = re.compile(
    r"(?<![\d一二两三四五六七八九十~-])(\d+|[一二两三四五六七八九十廿百]+) ?[剂帖付贴服副]"
)


def with_visit_headings(chars: str, marks: list[Mark]) -> list[Mark]:
    """A line that opens with a heading such as 二诊： is a visit, even if the tagger missed it."""
    marked = [mark.start for mark in marks if mark.label == "VISIT"]
    missed = [
        Mark(at, at, "VISIT")
        for at in (heading.end() for heading in _HEADING.finditer(chars))
        if bisect_left(marked, at - _NAME_WITHIN) == bisect_left(marked, at + 3)
    ]
    return sorted(marks + missed) if missed else marks


def visit_starts(chars: str, marks: list[Mark]) -> list[int]:
    """Where each visit begins. A second patient in one record begins a visit of their own."""
    starts, treated, in_commentary = [0], False, False
    pending = None  # a start that counts only if a treatment follows it
    result = None  # where the result of this visit's list is told
    list_end = None
    for mark in marks:
        start = None
        if mark.label == "VISIT" and not _FURTHER_LIST.match(chars, mark.start):
            opening = chars[mark.start : mark.start + _NAME_WITHIN]
            name = _NAME.search(opening)
            if in_commentary or not (name or find_dates(opening)):
                pending = mark.start if treated else None
            elif treated or not (name and name[0] in _FIRST):
                start = mark.start
        elif mark.label == "CASE" and treated:
            pending = mark.start
        elif mark.label in OUTCOMES and list_end and result is None:
            ends = (chars.rfind(sign, list_end, mark.start) + 1 for sign in SENTENCE_ENDS)
            result = max(list_end, *ends)
        elif mark.label == "COMMENTARY":
            pending, result, in_commentary = None, None, treated
        elif mark.label in TREATMENT:
            # A new list after the last one's result is a new visit, whatever marks it.
            start = pending or (result if mark.label == "PRESCRIBED" else None)
            treated = True
        if start and start > starts[-1]:
            starts.append(start)
            pending, result, list_end, in_commentary = None, None, None, False
        if mark.label == "PRESCRIBED":
            list_end = mark.end
    return starts


def read_visits(known: Analysis, bounds: list[int], marks: list[list[Mark]]) -> list[Visit]:
    """Visits that cover the text. `bounds` and `marks` count in `known.reading.chars`."""
    reading = known.reading
    offsets = [0, *(reading.span(at, at + 1)[0] for at in bounds[1:-1]), len(known.text)]
    visits: list[Visit] = []
    last_date = before = None  # the last date told, and that of the visit before
    for (start, end), span, ours in zip(pairwise(bounds), pairwise(offsets), marks, strict=False):
        number, name = _named(known, start, end, visits[-1].number if visits else 0)
        date = _date(reading.chars, ours)
        if date is None and visits:
            date = _days_later(reading.chars[start : min(end, start + _NAME_WITHIN)], before)
        date = before = date and date.following(last_date)
        last_date = date or last_date
        # What comes before the treatment reports on the time since the last visit.
        treated = next((i for i, mark in enumerate(ours) if mark.label in TREATMENT), len(ours))
        report, treatment = (ours[:treated], ours[treated:]) if visits else ([], ours)
        if visits and visits[-1].packets is None:
            visits[-1] = replace(visits[-1], packets=_packets(reading.chars, report))
        outcome = next((mark.label.lower() for mark in report if mark.label in OUTCOMES), None)
        packets = _packets(reading.chars, treatment)
        visits.append(Visit(number, name, *span, date.iso if date else None, outcome, packets))
    return visits


def _named(known: Analysis, start: int, end: int, last: int) -> tuple[int, str | None]:
    """A visit's number and its name as typed. Numbers only rise, but a book may skip some."""
    chars = known.reading.chars
    if last:
        name = _NAME.search(chars, start, min(end, start + _NAME_WITHIN))
    else:
        name = next((found for found in _NAME.finditer(chars, 0, end) if found[0] in _FIRST), None)
    if name is None:
        return last + 1, None
    stated = int(read_numeral(name["number"] or "0") or 0)
    return max(last + 1, stated), known.reading.typed(known.text, *name.span())


def _date(chars: str, marks: list[Mark]) -> Date | None:
    for mark in marks:
        if mark.label == "DATE":
            # The words around it can complete the date, or show it to be a lunar one.
            first = max(mark.start - 12, 0)
            for start, end, date in find_dates(chars[first : mark.end + 6]):
                is_marked = first + start < mark.end and mark.start < first + end
                if is_marked and not chars.startswith(_NO_VISIT, first + end):
                    return date
    return None


def _days_later(opening: str, before: Date | None) -> Date | None:
    """The date of a visit that opens with 次日 (the next day) or 7天后 (seven days later)."""
    for start, _, shift in find_shifts(opening):
        if start == 0 and shift.origin == LAST and shift.unit in ("日", "天", "周"):
            return shift.counted_from(before)
    return None


def _packets(chars: str, marks: list[Mark]) -> float | None:
    """The first exact count of 剂, the packets of one day's herbs."""
    for mark in marks:
        if mark.label == "PACKETS" and (count := _COUNT.search(chars, mark.start, mark.end + 1)):
            return read_numeral(count[1])
    return None
