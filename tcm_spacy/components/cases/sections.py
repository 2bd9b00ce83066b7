"""Find the sections of a record by their headings and opening words."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import NamedTuple

from tcm_spacy.components.cases.results import Section, Visit
from tcm_spacy.text.folding import HAN
from tcm_spacy.text.headings import listed_headings
from tcm_spacy.text.lexicon import builtin_lexicon
from tcm_spacy.text.patterns import any_of
from tcm_spacy.text.tables import DATA, data_rows

_DOSE = re.compile(r"[\d一二两三四五六七八九十半] ?(?:g|克|钱|两|分)")
_NUMERAL = r"(?:\d{1,2}|[一二三四五六七八九十]{1,2}|[Ⅰ-Ⅻ])"
# What may stand before a heading: a number or bullet, and then a bracket or Markdown's stars.
_NUMBER = (
    rf"(?:\({_NUMERAL}\)|第{_NUMERAL}(?:部分|[章节])|{_NUMERAL}(?:\.\d)?[.、) ]|[①-⒛#•●■◆]{{1,4}})"
)
_BEFORE_HEADING = re.compile(rf"(?:(?<![^\s。;]){_NUMBER}[ 、]?)?(?:[【\[〔]|\*\*)?\Z")
_AFTER_HEADING = re.compile(r"(?:\([^()\n]{1,12}\))?(?: ?[】\]〕)]? ?:| ?[】\]〕]|\*\*)")
_BLANK = re.compile(r"\s|$")
_REST_OF_LINE = re.compile(r"[ \t]{0,8}(?:[\r\n]|$)")
_ANY_HEADING = re.compile(
    rf"(?<![^\s。;])(?P<number>{_NUMBER}[ 、]?)?(?:(?P<bracket>[【〔])|\[|\*\*)?"
    rf"(?P<name>[{HAN}]{{2,10}}+)(?:(?P<close>{_AFTER_HEADING.pattern})|{_REST_OF_LINE.pattern})"
)
_LONGEST_MARK = 12  # characters before a heading's name


class _Event(NamedTuple):
    start: int
    name: str | None  # None where a visit or an unlisted heading starts
    reach: int | None = None  # where an opener's section ends; a heading's lasts until the next
    unlisted: re.Match[str] | None = None


@cache
def _section_marks() -> tuple[re.Pattern[str], dict[str, str], dict[str, str]]:
    headings = listed_headings()
    openers: dict[str, str] = {}
    for name, _, *opener_cell in data_rows(DATA / "sections.tsv"):
        openers.update(dict.fromkeys(filter(None, "".join(opener_cell).split("|")), name))
    marks = any_of({*headings, *openers})
    return re.compile(marks), headings, openers


@cache
def _heading_words() -> dict[str, tuple[str, ...]]:
    rows = data_rows(Path(__file__).with_name("data") / "heading_words.tsv")
    return {kind: tuple(words.split()) for kind, words in rows}


def sections(
    folded: str, sentence_spans: list[tuple[int, int]], visit_list: list[Visit]
) -> list[Section]:
    """Return the named stretches in order. Text under no heading or opener belongs to none."""
    events = list(_listed(folded, [end for _, end in sentence_spans]))
    if not events:
        return []
    if any(event.reach is None for event in events):
        events += _unlisted(folded, events[0].start)
    events = [*(_Event(visit.start, None) for visit in visit_list), *events]
    events.sort(key=lambda event: event.start)
    found: list[Section] = []
    heading = None
    events = list(_in_force(events))
    limits = [event.start for event in events[1:]] + [len(folded)]
    for (start, section, reach, _), limit in zip(events, limits, strict=True):
        if reach is None:
            heading, reach = section, limit
        elif heading == "按语":  # commentary quotes these words without changing the subject
            section, reach = heading, limit
        _extend(found, section, start, min(reach, limit))
        _extend(found, heading, reach, limit)
    return found


def _listed(folded: str, sentence_ends: list[int]) -> Iterator[_Event]:
    """The headings and openers of sections.tsv."""
    pattern, headings, openers = _section_marks()
    for mark in pattern.finditer(folded):
        start, end = mark.span()
        before = folded[start - 1 : start]
        if before.isalpha() and before not in "克g剂分章节":
            continue
        marks = _BEFORE_HEADING.search(folded, max(start - _LONGEST_MARK, 0), start)
        first = marks.start() if marks else start
        if first == start and before and before in "分章节":
            continue
        # One character, like 按 (comment), is a heading only with the line to itself.
        rest = _BLANK if end - start > 1 else _REST_OF_LINE
        opens_line = _opens_line(folded, first) and rest.match(folded, end)
        if mark[0] in headings and (opens_line or _AFTER_HEADING.match(folded, end)):
            yield _Event(first, headings[mark[0]])
        elif mark[0] in openers:
            name = openers[mark[0]]
            yield _Event(start, name, _reach(folded, start, name, sentence_ends))


def _opens_line(folded: str, start: int) -> bool:
    before = folded[max(start - _LONGEST_MARK, 0) : start].rstrip(" \t")
    return not before or before.endswith(("\r", "\n"))


def _unlisted(folded: str, start: int) -> Iterator[_Event]:
    """Whatever looks like a heading: a few characters that are set off, and are no finding."""
    _, headings, openers = _section_marks()
    for found in _ANY_HEADING.finditer(folded, start):
        name = found["name"]
        if name in headings or name.startswith(tuple(openers)):
            continue
        if name.endswith(_heading_words()["lead-in"]) and not name.endswith(
            _heading_words()["ending"]
        ):
            continue
        if not any(term[0] == 0 for term in builtin_lexicon().occurrences(name)):
            yield _Event(found.start(), None, unlisted=found)


def _in_force(events: list[_Event]) -> Iterator[_Event]:
    """The events without those unlisted headings that are only fields of the open section."""
    heading = None
    for event in events:
        if event.unlisted is None or (heading and _ends_section(event.unlisted, heading)):
            heading = event.name if event.reach is None else heading
            yield event


def _ends_section(found: re.Match[str], section: str) -> bool:
    words, name = _heading_words(), found["name"]
    if section == "家族史":
        if any(relative in name for relative in words["relative"]):
            return False
        if found["close"]:  # to run on would give the patient's findings to a relative
            return True
    opens_line = _opens_line(found.string, found.start())
    if name.endswith(words["ending"]):
        # Without a colon, 否认外伤史 (denies any injury) is a statement.
        is_title = opens_line and len(name) <= 6 and not name.endswith("史")
        return bool(found["close"]) or is_title
    is_numbered = (found["number"] or "").lstrip("(").startswith(tuple("一二三四五六七八九十第#"))
    is_title = (is_numbered or bool(found["close"])) and opens_line and len(name) <= 6
    return bool(found["bracket"] or (is_title and section not in words["fielded"]))


_LONGEST_PRESCRIPTION = 40  # sentences


def _reach(folded: str, start: int, name: str, sentence_ends: list[int]) -> int:
    """Where an opener's section ends: with its sentence, or for a prescription, with its doses."""
    at = bisect_right(sentence_ends, start)
    end = sentence_ends[at]
    if name == "处方":
        for following in sentence_ends[at + 1 : at + _LONGEST_PRESCRIPTION]:
            if not _DOSE.search(folded, end, min(following, end + 80)):
                break
            end = following
    return end


def _extend(found: list[Section], name: str | None, start: int, end: int) -> None:
    if name is None or start >= end:
        return
    if found and found[-1].name == name and found[-1].end == start:
        start = found.pop().start
    found.append(Section(name, start, end))
