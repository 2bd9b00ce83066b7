"""Tell a known word that is only part of a longer name or word.

黄连 is a herb, but not in 患者黄连生，男 (the patient Huang Liansheng, male).
心痛 is chest pain, but not in 心痛定片 (nifedipine tablets).
"""

import re
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from tcm_spacy.text.analysis import Analysis, once_per_text
from tcm_spacy.text.folding import HAN
from tcm_spacy.text.jieba import jieba, word_bounds
from tcm_spacy.text.labels import labels_with
from tcm_spacy.text.lexicon import builtin_lexicon
from tcm_spacy.text.tables import DATA, data_rows, expand_choices

Entity = tuple[int, int, str, str]

_SEX = r"[男女]性?(?![^\s,;。)\d|])"
# "Took", and any remedies before this one. 一服痛定 is "after one dose the pain settled".
_TAKING = re.compile(
    rf"(?:(?<![一二两三四五数再连初])服|[用予吃注]|吃了|服过)(?:[{HAN}]{{2,8}}[、及和]){{0,6}}\Z"
)
_DOSED = re.compile(r"..? ?[0-9.]+ ?(?:[片粒袋支]|m[gl])")
_LONGEST_LIST = 60
_REACH = 6  # characters on each side that decide where a word ends
_COMPLAINTS = frozenset(labels_with("complaint"))
_SELDOM_NAMES = _COMPLAINTS | {"SYNDROME", "FORMULA"}


class _Patterns(NamedTuple):
    cue: re.Pattern[str]
    after_cue: dict[str, re.Pattern[str]]
    before_cue: re.Pattern[str]
    after_complaint: re.Pattern[str]
    relief: re.Pattern[str]
    after_herb: re.Pattern[str]
    edges: re.Pattern[str]  # any character of an ending, as a quick test


class _Person(NamedTuple):
    start: int
    end: int
    is_sure: bool  # False where a heading could stand too, as in 黄疸，男 (jaundice, male)


@cache
def _patterns() -> _Patterns:
    rows = {row[0]: row[1] for row in data_rows(DATA / "name_words.tsv")}
    field, role, title, form, relief, extract = (
        "|".join(sorted(expand_choices(rows[kind]), key=len, reverse=True))
        for kind in ("field", "role", "title", "form", "relief", "extract")
    )
    name = f"[{rows['surname']}][{HAN}]{{1,2}}"
    initials = "".join({word[0] for word in f"{field}|{title}|{role}".split("|")})
    cues = f"(?P<field>{field})|(?P<title>{title})|(?P<role>{role})|[ ,(](?:{_SEX}|[0-9]{{1,3}}岁)"
    stated = (
        rf"[ ,(]{{1,2}}(?:{_SEX}|\d+岁)|性别|年龄|因|于\d|[代主自]诉|来诊|查房|\(.?[子女父母妻夫]"
    )
    signed = rf"{stated}|[\n。;)]|$"
    listed = rf"{signed}|[ ,/(|](?![\d.]+ ?[g克])"
    return _Patterns(
        re.compile(f"(?=[ ,({initials}])(?:{cues})"),
        {
            kind: re.compile(f" ?{colon} ?({name})(?={following})")
            for kind, colon, following in (
                ("field", ":?", listed),
                ("title", ":", signed),
                ("role", ":?", stated),
            )
        },
        re.compile(rf"(?:(?<![{HAN}])|(?<=[请由经找遵随邀])){name}\Z"),
        re.compile(f"(?:{relief}){{0,2}}(?:{form})|[宁灵]"),
        re.compile(f"(?:{relief})(?![{HAN}](?<![后等及和治无]))"),
        re.compile(extract),
        re.compile(f"[{(form + relief + extract).replace('|', '')}]"),
    )


def _names_beside(chars: str, cue: re.Match[str]) -> Iterator[_Person]:
    patterns, kind = _patterns(), cue.lastgroup
    after = kind and patterns.after_cue[kind].match(chars, cue.end())
    if after:
        yield _Person(*after.span(1), is_sure=cue[0].endswith("名"))
    if kind != "role":
        before = patterns.before_cue.search(chars, max(cue.start() - 3, 0), cue.start())
        if before:
            yield _Person(*before.span(), is_sure=False)


@once_per_text
def _people(known: Analysis) -> dict[int, _Person]:
    """The person's name at each offset of the text that is part of one."""
    chars = known.reading.chars
    names = (name for cue in _patterns().cue.finditer(chars) for name in _names_beside(chars, cue))
    return {at: name for name in names for at in range(*known.reading.span(name.start, name.end))}


def outside_names(known: Analysis, entities: list[Entity]) -> list[Entity]:
    """Return the entities that are not part of a person's or a drug's name.

    Args:
        known: The text.
        entities: Each as its start and end in the text, its label and its normal form.
    """
    if not entities:
        return []
    people, folded, edges = _people(known), known.folded, _patterns().edges
    return [
        entity
        for entity in entities
        if not (
            (
                entity[0] in people
                or known.cleaning
                or edges.search(folded, entity[1] - 1, entity[1] + 2)
            )
            and _is_inside_name(known, people.get(entity[0]), *entity[:3])
        )
    ]


def _is_inside_name(
    known: Analysis, person: _Person | None, start: int, end: int, label: str
) -> bool:
    chars, index = known.reading.chars, known.reading.index
    start, end = index(start), index(end)
    if person and end <= person.end:
        return person.is_sure or label not in _SELDOM_NAMES or (start, end) != person[:2]
    if label != "HERB" and label not in _COMPLAINTS:
        return False
    patterns = _patterns()
    ending = patterns.after_herb if label == "HERB" else patterns.after_complaint
    if found := ending.match(chars, end):
        # 片 is a tablet, but 片刻 is a moment.
        return found.end() in word_bounds(chars, end, found.end() + _REACH)
    if label != "HERB" and patterns.relief.match(chars, end):
        is_taken = _TAKING.search(chars, max(start - _LONGEST_LIST, 0), start)
        return bool(is_taken or _DOSED.match(chars, end))
    # A model may have taken the ending into its span.
    found = ending.search(chars, start, end)
    if found is None or found.end() < end:
        return False
    stem = chars[start : found.start()]
    return stem in builtin_lexicon().terms if stem else end - start > 1


def cuts_a_word(known: Analysis, start: int, end: int) -> bool:
    """Whether an ordinary word crosses an edge of the span: 水泡 (blister) in 开水泡服 (steep)."""
    chars, index = known.reading.chars, known.reading.index
    start, end = index(start), index(end)
    if end - start == 2 and start and jieba().has_word(chars[start - 1 : start + 1]):
        return True
    return not {start, end} <= word_bounds(chars, max(start - _REACH, 0), end + _REACH)
