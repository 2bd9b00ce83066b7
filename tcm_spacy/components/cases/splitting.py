"""Find where each case of a book begins."""

import re
from collections.abc import Iterator
from typing import Any

from tcm_spacy.components.cases.tagger import default_tagger
from tcm_spacy.core.nn.batching import windows
from tcm_spacy.text.analysis import Analysis

_BLOCK, _OVERLAP = 50_000, 500  # a book is read in blocks, so that memory does not grow with it
_LONGEST_TITLE = 40  # characters; more than that before a case is the heading of a chapter
_SHORTEST_CASE = 15
_HEADING = re.compile("<(?:篇名|目录)>")  # as the common digital editions of old books mark one


def case_starts(text: str, tagger: Any = None) -> list[int]:
    """The offsets at which cases begin, in order. A case begins with its title, if it has one."""
    starts: list[int] = []
    title, last_case = None, -_SHORTEST_CASE
    headings = ((heading.start(), "TITLE") for heading in _HEADING.finditer(text))
    for offset, label in sorted([*_marks(text, tagger or default_tagger()), *headings]):
        if label == "TITLE" and (title is None or _length(text, title, offset) > _LONGEST_TITLE):
            title = offset
        elif label == "CASE":
            has_title = title is not None and _length(text, title, offset) <= _LONGEST_TITLE
            # A label such as 例一 (case 1) and the patient's line under it begin one case.
            if offset - last_case >= _SHORTEST_CASE:
                starts.append(title if title is not None and has_title else offset)
            title, last_case = None, offset
    return starts


def _length(text: str, start: int, end: int) -> int:
    return len("".join(text[start : min(end, start + _OVERLAP)].split()))


def _marks(text: str, tagger: Any) -> Iterator[tuple[int, str]]:
    for block in windows(0, len(text), _BLOCK, _OVERLAP):
        known = Analysis(text[block.start : block.end])
        for mark in tagger.mark([known])[0]:
            offset = block.start + known.reading.span(mark.start, mark.start + 1)[0]
            if block.own_start <= offset < block.own_end:
                yield offset, mark.label
