"""Find the sections of a record by their headings and opening words."""

import re
from bisect import bisect_right
from functools import cache

from tcm_spacy.components.cases.results import Section, Visit
from tcm_spacy.text.tables import DATA, data_rows

_DOSE = re.compile(r"[\d一二两三四五六七八九十半] ?(?:g|克|钱|两|分)")


@cache
def _section_marks() -> tuple[re.Pattern[str], dict[str, str], dict[str, str]]:
    headings: dict[str, str] = {}
    openers: dict[str, str] = {}
    for name, heading_cell, *opener_cell in data_rows(DATA / "sections.tsv"):
        headings.update(dict.fromkeys(heading_cell.split("|"), name))
        openers.update(dict.fromkeys(filter(None, "".join(opener_cell).split("|")), name))
    marks = "|".join(sorted({*headings, *openers}, key=len, reverse=True))
    return re.compile(marks), headings, openers


_AFTER_HEADING = re.compile(r" ?[】\]〕)]? ?:| ?[】\]〕]")
_REST_OF_LINE = re.compile(r"[ \t]{0,8}(?:[\r\n]|$)")


def sections(
    folded: str, sentence_spans: list[tuple[int, int]], visit_list: list[Visit]
) -> list[Section]:
    """Named stretches in order. Text under no heading or opener belongs to none."""
    pattern, headings, openers = _section_marks()
    sentence_ends = [end for _, end in sentence_spans]
    # (start, name, end of an opener's reach); a heading or a new visit lasts until the next.
    events: list[tuple[int, str | None, int | None]] = [(v.start, None, None) for v in visit_list]
    for mark in pattern.finditer(folded):
        start, end = mark.span()
        before = folded[start - 1 : start]
        if before.isalpha() and before not in "克g剂":
            continue
        alone = before in "\r\n" and _REST_OF_LINE.match(folded, end)
        if mark[0] in headings and (alone or _AFTER_HEADING.match(folded, end)):
            events.append((start - (before in ("【", "[", "〔")), headings[mark[0]], None))
        elif mark[0] in openers:
            name = openers[mark[0]]
            events.append((start, name, _reach(folded, start, name, sentence_ends)))
    events.sort(key=lambda event: event[0])
    found: list[Section] = []
    heading = None
    limits = [event[0] for event in events[1:]] + [len(folded)]
    for (start, section, reach), limit in zip(events, limits, strict=False):
        if reach is None:
            heading, reach = section, limit
        elif heading == "按语":  # commentary quotes these words without changing the subject
            section, reach = heading, limit
        _extend(found, section, start, min(reach, limit))
        _extend(found, heading, reach, limit)
    return found


_LONGEST_PRESCRIPTION = 40  # sentences


def _reach(folded: str, start: int, name: str, sentence_ends: list[int]) -> int:
    """An opener's sentence; a prescription runs on for as long as sentences hold doses."""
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
