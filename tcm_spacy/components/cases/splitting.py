"""Find where each case of a book begins."""

import re
from bisect import bisect_left
from collections.abc import Iterator
from typing import Any

from tcm_spacy.components.cases.marks import Mark
from tcm_spacy.components.cases.tagger import default_tagger
from tcm_spacy.core.nn.batching import windows
from tcm_spacy.text.analysis import Analysis

_BLOCK, _OVERLAP = 50_000, 500  # a book is read in blocks, so that memory does not grow with it
_LONGEST_TITLE = 40  # characters; more than that before a case is the heading of a chapter
_SHORTEST_CASE = 15
_PATIENT_WITHIN, _USUAL_SHARE, _CERTAIN = 60, 0.6, 0.98
_HEADING = re.compile("<(?:篇名|目录)>")  # as the common digital editions of old books mark one


def case_starts(text: str, tagger: Any = None) -> list[int]:
    """The offsets at which cases begin, in order. A case begins with its title, if it has one."""
    headings = (Mark(found.start(), found.start(), "TITLE") for found in _HEADING.finditer(text))
    marks = sorted([*_marks(text, tagger or default_tagger()), *headings])
    patients = [mark.start for mark in marks if mark.label in ("MALE", "FEMALE", "AGE")]

    def names_a_patient(start: int) -> bool:
        return bisect_left(patients, start) < bisect_left(patients, start + _PATIENT_WITHIN)

    # Where cases open with their patient, a paragraph that does not is mostly the story going on.
    named = [names_a_patient(mark.start) for mark in marks if mark.label == "CASE"]
    is_usual = len(named) > 3 and sum(named) >= _USUAL_SHARE * len(named)
    starts: list[int] = []
    title, last_case = None, -_SHORTEST_CASE
    for offset, _, label, score in marks:
        if title is not None and _length(text, title, offset) > _LONGEST_TITLE:
            title = None
        if label == "TITLE" and title is None:
            title = offset
        elif label == "CASE":
            if is_usual and title is None and score < _CERTAIN and not names_a_patient(offset):
                continue
            # A label such as 例一 (case 1) and the patient's line under it begin one case.
            if offset - last_case >= _SHORTEST_CASE:
                starts.append(offset if title is None else title)
            title, last_case = None, offset
    return starts


def _length(text: str, start: int, end: int) -> int:
    return len("".join(text[start : min(end, start + _OVERLAP)].split()))


def _marks(text: str, tagger: Any) -> Iterator[Mark]:
    for block in windows(0, len(text), _BLOCK, _OVERLAP):
        known = Analysis(text[block.start : block.end])
        for mark in tagger.mark([known])[0]:
            offset = block.start + known.reading.span(mark.start, mark.start + 1)[0]
            if block.own_start <= offset < block.own_end:
                yield mark._replace(start=offset, end=offset)
