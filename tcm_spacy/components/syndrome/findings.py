"""The findings of each visit: what the four examinations say of the patient, one by one."""

import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterable, Iterator
from enum import IntEnum
from functools import lru_cache
from itertools import chain, starmap
from operator import add
from pathlib import Path
from typing import NamedTuple

from tcm_spacy.components.cases.results import layout_of
from tcm_spacy.components.context import assess, denials
from tcm_spacy.text.analysis import Analysis
from tcm_spacy.text.edits import Span
from tcm_spacy.text.folding import HAN
from tcm_spacy.text.labels import labels_with
from tcm_spacy.text.lexicon import Match
from tcm_spacy.text.sentences import CLAUSE_ENDS
from tcm_spacy.text.terms import finder_from
from tcm_spacy.text.word_lists import WORD_FILES, WordLists, installed

FINDING_LABELS = frozenset(labels_with("finding"))
FINDING_FILES = (*WORD_FILES, Path(__file__).parent / "data/syndrome_stop_words.tsv")
_BACKGROUND_LABELS = frozenset(labels_with("background"))
_COMPLAINT_LABELS = frozenset(labels_with("complaint"))
# The tongue and pulse of a healthy person.
_HEALTHY = frozenset({"舌淡红", "舌正常", "苔薄白", "苔薄", "苔正常", "脉平", "脉平和", "脉和缓"})
# These hold the answer, or are about someone else.
_UNREAD_SECTIONS = frozenset({"诊断", "辨证", "治法", "处方", "医嘱", "按语", "家族史"})
_CLAUSE = re.compile(rf"[^{CLAUSE_ENDS}、:\n]+")
_NAMES_SOMEONE = re.compile("某|[x×*]{2}|姓名|先生|女士")
_NAME_BEFORE_SEX = re.compile(rf"(?:患[者儿])?[{HAN}]{{2,4}}, ?[男女]性?[,。 ]")
_DURATION = "[一二两三四五六七八九十百半数]+[余多个来]*[年月周天日岁载次]|多[年日]"
_FEWEST_USES = 2  # in the lexicon's findings, for a character to be part of their wording
_LONGEST_PHRASE = 16  # a longer clause without a term is narrative
_REACH = 20  # characters: prose farther than this from any term would only thin the findings out
_MOST_ADDED = 6  # characters that a symptom's own wording may add to either side of its term


class Kind(IntEnum):
    """What a stretch of text counts as. The last two can be evidence."""

    DENIED = 0  # a finding that the patient does not have, or no longer has
    BACKGROUND = 1  # a disease, the sex, a healthy tongue, or wording of no known kind
    PHRASE = 2  # a clause that is worded like a finding but holds no term of the lexicon
    TERM = 3  # an affirmed symptom, tongue or pulse of the lexicon, with the words around it


class Finding(NamedTuple):
    """One piece of a clause. `start` and `end` bound the finding itself, in the input text."""

    kind: Kind
    chars: str  # the whole piece, folded
    term: Match | None  # with offsets into `chars`
    start: int
    end: int
    mentions: int = 1  # how often the visit has this wording


class VisitFindings(NamedTuple):
    number: int
    start: int
    end: int
    findings: list[Finding]  # each wording once

    @property
    def strength(self) -> int:
        """How many different findings are affirmed. Two phrases count as one, beside a term."""
        affirmed, kinds = Kind.TERM, [finding.kind for finding in self.findings]
        terms = {f.term.normal for f in self.findings if f.kind is affirmed and f.term}
        phrases = kinds.count(Kind.PHRASE)
        return len(terms) + phrases // 2 if terms else 0


class _Wording(NamedTuple):
    """The characters, and the pairs of them, that the lexicon writes findings with."""

    chars: frozenset[str]
    pairs: frozenset[str]
    breaks: re.Pattern[str]  # what is never part of a finding: 患者 (patient), 三天 (three days)

    def share(self, chars: str) -> float:
        """The share of these characters that findings are written with."""
        return sum(map(self.chars.__contains__, chars)) / max(len(chars), 1)

    def finding_in(self, clause: str) -> str:
        """The part of a clause without terms that is worded like a finding, or nothing."""
        if len(clause) > _LONGEST_PHRASE or not self._has_pair(clause):
            return ""
        core = max(self.breaks.split(clause), key=len)
        return core if (core == clause or self._has_pair(core)) and self.share(core) > 0.7 else ""

    def _has_pair(self, chars: str) -> bool:
        return not self.pairs.isdisjoint(map(add, chars, chars[1:]))


@lru_cache(maxsize=4)
def stop_words(lists: WordLists) -> frozenset[str]:
    return frozenset(w for (line,) in lists.rows("syndrome_stop_words.tsv") for w in line.split())


@lru_cache(maxsize=4)
def _wording(lists: WordLists) -> _Wording:
    terms = finder_from(lists).builtin.terms
    spellings = [text for text, term in terms.items() if term.label in FINDING_LABELS]
    uses = Counter(char for text in spellings for char in set(text))
    longer = sorted((w for w in stop_words(lists) if len(w) > 1), key=lambda w: (-len(w), w))
    # Most characters open no stop word, and one test then spares trying them all.
    stops = f"(?=[{''.join(word[0] for word in longer)}])(?:{'|'.join(longer)})"
    return _Wording(
        frozenset(c for c, count in uses.items() if count >= _FEWEST_USES) - stop_words(lists),
        frozenset(pair for text in spellings for pair in map(add, text, text[1:])),
        re.compile("|".join([stops, _DURATION, f"[^{HAN}]|[某伴及和与或并且的了]"])),
    )


def visit_findings(
    known: Analysis, lists: WordLists | None = None, fewest: int = 1
) -> list[VisitFindings]:
    """The findings of each visit that affirms enough of them.

    Args:
        known: The text.
        lists: The word lists that a model was trained with; by default the installed ones.
        fewest: How many findings a visit must affirm.
    """
    if len(known.text) < 2 * fewest:
        return []
    lists = lists or installed(FINDING_FILES)
    seen = known.under(lists)
    terms = seen.terms_in_reading
    count = sum(term.label in FINDING_LABELS for term in terms)
    # Each further finding needs a term or two clauses, which a short query does not have.
    if not count or (count < fewest and count + len(_CLAUSE.findall(known.folded)) // 2 < fewest):
        return []
    sections, visits = layout_of(known)
    index = known.reading.index
    unread = [index(at) for s in sections if s.name in _UNREAD_SECTIONS for at in (s.start, s.end)]
    stretches = [list(_outside(unread, index(v.start), index(v.end))) for v in visits]
    reader = _Reader(known, seen, _wording(lists), chain.from_iterable(stretches))
    found = []
    for visit, own in zip(visits, stretches, strict=True):
        if not any(starmap(reader.affirms_term, own)):
            continue
        distinct: dict[tuple, Finding] = {}
        for finding in chain.from_iterable(starmap(reader.between, own)):
            first = distinct.setdefault(finding[:2], finding)
            if first is not finding:
                distinct[first[:2]] = first._replace(mentions=first.mentions + 1)
        one = VisitFindings(visit.number, visit.start, visit.end, list(distinct.values()))
        if one.strength >= max(fewest, 1):
            found.append(one)
    return found


def _outside(bounds: list[int], start: int, end: int) -> Iterator[tuple[int, int]]:
    """The parts of start..end that lie in none of the stretches that `bounds` opens and closes."""
    first, last = bisect_left(bounds, start + 1), bisect_left(bounds, end)
    points = [start, *bounds[first:last], end][first % 2 :]
    return zip(points[::2], points[1::2], strict=False)


class _Reader:
    """Cuts the clauses of one text into findings. Its offsets are into `reading.chars`."""

    def __init__(
        self, known: Analysis, seen: Analysis, wording: _Wording, stretches: Iterable[Span]
    ) -> None:
        self._chars, self._span, self._wording = known.reading.chars, known.reading.span, wording
        terms, in_text = seen.terms_in_reading, seen.terms
        starts = [term.start for term in terms]
        # Most terms of a case are herbs of its prescriptions, which need not be assessed.
        read = [slice(bisect_left(starts, a), bisect_left(starts, b)) for a, b in stretches]
        self._terms = [term for part in read for term in terms[part]]
        self._starts = [term.start for term in self._terms]
        self._kinds = _kinds(known, [term for part in read for term in in_text[part]])
        pairs = zip(self._starts, self._kinds, strict=True)
        self._anchors = [start for start, kind in pairs if kind is not None]
        self._denials = [*denials(known), len(self._chars)]

    def affirms_term(self, start: int, end: int) -> bool:
        first, last = bisect_left(self._starts, start), bisect_left(self._starts, end)
        return Kind.TERM in self._kinds[first:last]

    def between(self, start: int, end: int) -> Iterator[Finding]:
        chars, starts, anchors = self._chars, self._starts, self._anchors
        last = bisect_left(starts, start)
        for clause in _CLAUSE.finditer(chars, start, end):
            start, end = clause.span()
            first, last = last, bisect_left(starts, end)
            if _NAME_BEFORE_SEX.match(chars, start):
                continue
            if last == first + 1 and self._terms[first][:2] == (start, end):  # only a term
                if (kind := self._kinds[first]) is not None:
                    yield self._finding(kind, self._terms[first], start, end)
                continue
            if first:  # a term may run on past a colon, as in 脉象:浮数
                start = max(start, self._terms[first - 1].end)
            # The words after a denial belong to it. Terms have each been judged by themselves.
            stop = min(end, self._denials[bisect_left(self._denials, min(start, end))])
            if first < last:
                yield from self._around_terms(start, stop, first, last)
            elif start < stop == end <= start + 2 * _REACH and not _NAMES_SOMEONE.search(clause[0]):
                words = chars[start:end]
                if core := self._wording.finding_in(words):
                    start += words.index(core)
                    yield Finding(Kind.PHRASE, words, None, *self._span(start, start + len(core)))
                elif bisect_left(anchors, start - _REACH) < bisect_left(anchors, end + _REACH):
                    yield Finding(Kind.BACKGROUND, words, None, *self._span(start, end))

    def _around_terms(self, start: int, stop: int, first: int, last: int) -> Iterator[Finding]:
        """Each term takes the words after it, and the first one those before it too."""
        kinds = self._kinds[first:last]
        # Beside a herb or a denied term, the other words are doses or part of the denial.
        alone = None in kinds or Kind.DENIED in kinds
        ends = [*self._starts[first + 1 : last], stop]
        for term, kind, end in zip(self._terms[first:last], kinds, ends, strict=True):
            if kind is not None:
                reach = 0 if alone else _REACH
                left = min(max(start, term.start - reach), term.start)
                right = max(min(end, stop, term.end + reach), term.end)
                yield self._finding(kind, term, left, right)
            start = term.end if alone else max(end, term.end)

    def _finding(self, kind: Kind, term: Match, left: int, right: int) -> Finding:
        start, end, label, normal = term
        chars = self._chars[left:right]
        if label == "SYMPTOM":
            # 痰多 (much phlegm) takes in 黄稠 (yellow and thick), but neither 患者 nor 三天.
            split, share = self._wording.breaks.split, self._wording.share
            # A patient's name stands before a symptom, so the test is stricter there.
            if left < start and (before := split(self._chars[left:start])[-1]):
                start -= len(before) * (len(before) <= _MOST_ADDED and share(before) == 1)
            if end < right and (after := split(self._chars[end:right], 1)[0]):
                end += len(after) * (len(after) <= _MOST_ADDED and share(after) >= 0.5)
        inner = Match(term.start - left, term.end - left, label, normal)
        return Finding(kind, chars, inner, *self._span(start, end))


def _kinds(known: Analysis, terms: list[Match]) -> list[Kind | None]:
    """What each term counts as, or None if it is not read: a herb, or a relative's symptom."""
    apart = {at for at, term in enumerate(terms) if term.label not in _COMPLAINT_LABELS}
    assertions = assess(known, [term[:2] for term in terms], apart)
    kinds: list[Kind | None] = []
    for term, said in zip(terms, assertions, strict=True):
        is_finding = term.label in FINDING_LABELS
        is_read = is_finding or term.label in _BACKGROUND_LABELS
        if not is_read or said.subject != "patient" or said.status == "uncertain":
            kinds.append(None)
        elif said.status == "absent":
            kinds.append(Kind.DENIED if is_finding else None)
        else:
            is_sign = is_finding and term.normal not in _HEALTHY and said.time == "current"
            kinds.append(Kind.TERM if is_sign else Kind.BACKGROUND)
    return kinds
