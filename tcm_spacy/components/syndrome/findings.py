"""The words of a record that count as the patient's four examinations."""

import re
from bisect import bisect_left
from collections.abc import Iterator
from functools import lru_cache
from itertools import compress
from operator import itemgetter
from pathlib import Path
from typing import NamedTuple

from tcm_spacy.components.cases.results import layout_of
from tcm_spacy.components.context import assess, denials
from tcm_spacy.text.analysis import Analysis
from tcm_spacy.text.folding import HAN
from tcm_spacy.text.labels import labels_with
from tcm_spacy.text.lexicon import Match
from tcm_spacy.text.segmentation import word_cuts
from tcm_spacy.text.sentences import CLAUSE_ENDS
from tcm_spacy.text.word_lists import WORD_FILES, WordLists, installed

FINDING_LABELS = frozenset(labels_with("finding"))
FINDING_FILES = (*WORD_FILES, Path(__file__).parent / "data/syndrome_stop_words.tsv")
_UNREAD, _CONTEXT, _FINDING = range(3)
_ROLES = dict.fromkeys(FINDING_LABELS, _FINDING) | dict.fromkeys(
    labels_with("background"), _CONTEXT
)
# Read beside other findings, but no finding by themselves.
_HEALTHY = frozenset({"舌淡红", "舌正常", "苔薄白", "苔薄", "苔正常", "脉平", "脉平和", "脉和缓"})
# These hold the answer, or are about someone else.
_UNREAD_SECTIONS = frozenset({"诊断", "辨证", "治法", "处方", "医嘱", "按语", "家族史"})

# Prose farther than this from any term that is read would only thin the findings out.
_REACH = 20  # characters

_CLAUSE = re.compile(rf"[^{CLAUSE_ENDS}\n]+")
# Chinese, and more than a count of days or doses. Alone, 多 and 数 are qualities.
_IS_WORD = re.compile(
    f"[多数]|(?![一二两三四五六七八九十百半数余多年月周天日个次岁时钱克剂某]+$)[{HAN}]+"
).fullmatch


class Word(NamedTuple):
    form: str  # folded; a term's normal form
    start: int  # offsets into the text
    end: int


Clause = list[Word]
_FORM = itemgetter(0)


@lru_cache(maxsize=4)
def _stop_words(lists: WordLists) -> frozenset[str]:
    return frozenset(w for (line,) in lists.rows("syndrome_stop_words.tsv") for w in line.split())


def examination_clauses(known: Analysis, lists: WordLists | None = None) -> list[Clause]:
    """What is affirmed of the patient, each clause once; nothing if that holds no finding."""
    lists = lists or installed(FINDING_FILES)
    whole, known = known, known.under(lists)
    reading, terms = known.reading, known.terms_in_reading
    if not any(term.label in FINDING_LABELS for term in terms):
        return []
    roles = _roles(whole, known.terms)
    denied = denials(whole)
    chars = reading.chars
    cuts = word_cuts(chars, terms, lists) if reading.moves_offsets else known.cuts
    starts = [term.start for term in terms]
    anchors = list(compress(starts, roles))
    clauses: dict[tuple[str, ...], Clause] = {}
    has_finding = False
    for start, end in _clause_spans(whole):
        first, last = bisect_left(starts, start), bisect_left(starts, end)
        own = roles[first:last]
        if not own and bisect_left(anchors, start - _REACH) == bisect_left(anchors, end + _REACH):
            continue
        if _UNREAD not in own:
            # The words after a denial belong to it. Terms have each been judged by themselves.
            denial = bisect_left(denied, start)
            stop = min([end, *denied[denial : denial + 1]])
            words = _words(chars, cuts, start, stop, terms[first:last])
            own_starts = {term.start for term in terms[first:last]}
            words = [w for w in words if w.start in own_starts or w.form not in _stop_words(lists)]
        else:
            # Beside a herb or a denied term, the other words are doses or part of the denial.
            words = [Word(t.normal, t.start, t.end) for t in compress(terms[first:last], own)]
        if words:
            clauses.setdefault(tuple(map(_FORM, words)), words)
            has_finding = has_finding or _FINDING in own
    if not has_finding:
        return []
    if reading.moves_offsets:
        return [[Word(w.form, *reading.span(w.start, w.end)) for w in c] for c in clauses.values()]
    return list(clauses.values())


def _roles(known: Analysis, terms: list[Match]) -> list[int]:
    """What each term counts as. Only one that is affirmed of the patient is read."""
    apart = {at for at, term in enumerate(terms) if term.label not in labels_with("complaint")}
    assertions = assess(known, [term[:2] for term in terms], apart)
    return [
        (_CONTEXT if term.normal in _HEALTHY else _ROLES.get(term.label, _UNREAD))
        if said.status == "present" and said.subject == "patient"
        else _UNREAD
        for term, said in zip(terms, assertions, strict=True)
    ]


def _clause_spans(known: Analysis) -> Iterator[tuple[int, int]]:
    """Clauses of the reading, outside the sections that are not read."""
    reading = known.reading
    unread = (section for section in layout_of(known)[0] if section.name in _UNREAD_SECTIONS)
    bounds = [
        0,
        *(reading.index(at) for s in unread for at in (s.start, s.end)),
        len(reading.chars),
    ]
    for start, end in zip(bounds[::2], bounds[1::2], strict=True):
        yield from (clause.span() for clause in _CLAUSE.finditer(reading.chars, start, end))


def _words(chars: str, cuts: bytes, at: int, end: int, terms: list[Match]) -> Clause:
    """The terms, and the words between them as far as `end`."""
    words: Clause = []
    for start, stop, _, normal in terms:
        _add_plain_words(words, chars, cuts, at, min(start, end))
        words.append(Word(normal, start, stop))
        at = stop
    _add_plain_words(words, chars, cuts, at, end)
    return words


def _add_plain_words(words: Clause, chars: str, cuts: bytes, at: int, end: int) -> None:
    while at < end:
        cut = cuts.find(1, at + 1, end)
        # 不 joins the next word: 不渴 is not 渴.
        while cut > 0 and chars[cut - 1] in "不无未":
            cut = cuts.find(1, cut + 1, end)
        cut = end if cut < 0 else cut
        form = chars[at:cut]
        if _IS_WORD(form):
            words.append(Word(form, at, cut))
        at = cut
