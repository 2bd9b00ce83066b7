"""The layout of a record: sentences, sections and visits."""

import re
from dataclasses import replace

from tcm_spacy.components.cases.results import Section, Visit
from tcm_spacy.components.cases.sections import sections
from tcm_spacy.text.analysis import Analysis, once_per_text

_ORDINALS = "一二三四五六七八九"
_VISIT = re.compile(
    rf"(?:^|(?<=[\s。!?|,;:日克钱剂付帖)【\[(]))(?:第?(?P<number>[{_ORDINALS}十]{{1,3}}|\d{{1,2}})次?|[初首复再次])诊"
    r"(?=$|[\s:,。(\d】\])])"
    r"|(?<=[\n|])(?:又|复方|再复)(?=[ :。])"  # the old books open a return visit so
)


@once_per_text
def layout(known: Analysis) -> tuple[list[Section], list[Visit]]:
    if known.cleaning:
        bound = known.cleaning.bound
        clean_sections, clean_visits = layout(known.clean)
        return (
            [replace(s, start=bound(s.start), end=bound(s.end)) for s in clean_sections],
            [replace(v, start=bound(v.start), end=bound(v.end)) for v in clean_visits],
        )
    found = visits(known.text, known.folded)
    return sections(known.folded, known.sentences, found), found


def visits(text: str, folded: str) -> list[Visit]:
    """Visits that cover the text; one without marks is a single first visit."""
    marks: list[tuple[int, str | None, int]] = [(1, None, 0)]
    for mark in _VISIT.finditer(folded):
        last = marks[-1][0]
        name = text[mark.start() : mark.end()]
        number = _ordinal(mark["number"]) if mark["number"] else None
        if mark[0][0] in "初首" or number == 1:
            if len(marks) == 1 and marks[0][1] is None:
                marks[0] = (1, name, 0)
        elif number is None:
            marks.append((last + 1, name, mark.start()))
        # 四诊 is also the four examinations, and a comment may look back at an earlier visit.
        elif number > last and (mark[0] != "四诊" or last == 3):
            marks.append((number, name, mark.start()))
    ends = [start for *_, start in marks[1:]] + [len(text)]
    return [Visit(*mark, end) for mark, end in zip(marks, ends, strict=True) if mark[2] < end]


def _ordinal(numeral: str) -> int:
    if numeral.isdigit():
        return int(numeral)
    tens, ten, units = numeral.rpartition("十")
    value = _ORDINALS.find(units) + 1 if units else 0
    return value + (10 * (_ORDINALS.find(tens) + 1) if ten else 0)
