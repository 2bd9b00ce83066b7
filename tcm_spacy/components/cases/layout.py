"""Lay a record out into visits, commentary and sections, from the case tagger's marks."""

from bisect import bisect_left
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

from tcm_spacy.components.cases.marks import TREATMENT, Mark
from tcm_spacy.components.cases.results import Section, Visit
from tcm_spacy.components.cases.sections import sections
from tcm_spacy.components.cases.visits import read_visits, visit_starts, with_visit_headings
from tcm_spacy.text.analysis import Analysis, once_per_text

_COMMENTARY = "按语"


class Layout(NamedTuple):
    sections: list[Section]
    visits: list[Visit]
    marks: list[list[Mark]]  # for each visit, outside commentary


def marks_of(known: Analysis) -> list[Mark]:
    """What `tcm_cases` has marked, or else what the packaged tagger marks."""
    if Mark not in known.reading_memo:
        from tcm_spacy.components.cases.tagger import default_tagger

        [known.reading_memo[Mark]] = default_tagger().mark([known])
    return known.reading_memo[Mark]


@once_per_text
def layout(known: Analysis) -> Layout:
    reading = known.reading
    marks = with_visit_headings(reading.chars, marks_of(known))
    if known.text and not marks and "诊" not in reading.chars:  # most queries and posts
        visits = [Visit(1, None, 0, len(known.text))]
        return Layout(_headed(known, visits), visits, [[]])
    bounds = [*visit_starts(reading.chars, marks), len(reading.chars)] if known.text else []
    # Commentary is on a case that has been told. A note or a post without a treatment has none.
    first = next((mark.start for mark in marks if mark.label in TREATMENT), len(reading.chars))
    marks = [mark for mark in marks if mark.label != "COMMENTARY" or mark.start > first]
    places = [mark.start for mark in marks]
    told, commentary = [], []
    for start, end in pairwise(bounds):
        ours = marks[bisect_left(places, start) : bisect_left(places, end)]
        story, comments = _apart(ours, end)
        told.append(story)
        commentary += [(reading.span(a, b)[0], reading.bound(b)) for a, b in comments]
    visits = read_visits(known, bounds, told)
    return Layout(_with_commentary(_headed(known, visits), commentary), visits, told)


def _headed(known: Analysis, visits: list[Visit]) -> list[Section]:
    """The sections that headings open, which are looked for in the cleaned text."""
    if not known.cleaning:
        return sections(known.folded, known.sentences, visits)
    bound = known.cleaning.bound
    found = _headed(known.clean, [replace(v, start=known.to_clean(v.start)) for v in visits])
    return [replace(one, start=bound(one.start), end=bound(one.end)) for one in found]


def _with_commentary(headed: list[Section], commentary: list[tuple[int, int]]) -> list[Section]:
    """Commentary replaces the sections inside it, because it quotes their headings."""
    found = []
    waiting = headed[::-1]
    for start, end in commentary:
        while waiting and waiting[-1].start < end:
            section = waiting.pop()
            if section.name == _COMMENTARY and section.end > start:
                start = min(start, section.start)
            elif section.start < start:
                found.append(replace(section, end=min(section.end, start)))
            if section.end > end:
                waiting.append(replace(section, start=end))
        found.append(Section(_COMMENTARY, start, end))
    return found + waiting[::-1]


def _apart(marks: list[Mark], end: int) -> tuple[list[Mark], list[tuple[int, int]]]:
    """The marks of a visit's story, and the stretches of its commentary.

    Commentary lasts to the end of the visit, unless the visit's prescription only comes after it.
    """
    story: list[Mark] = []
    comments = []
    since, prescribed = None, False
    for mark in marks:
        if since is not None and mark.label == "PRESCRIBED" and not prescribed:
            comments.append((since, mark.start))
            since = None
        if since is None and mark.label == "COMMENTARY":
            since = mark.start
        elif since is None:
            story.append(mark)
            prescribed |= mark.label in ("PRESCRIBED", "REFERENCE")
    return story, comments + ([] if since is None else [(since, end)])
