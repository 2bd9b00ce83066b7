"""Decide whether each span is affirmed, and of whom, from the cues around it."""

import re
from collections.abc import Container, Iterable, Sequence
from functools import cache
from typing import NamedTuple

from ahocorasick_rs import AhoCorasick, MatchKind

from tcm_spacy.components.context.cues import DATA, STATUS_OF, Cue, builtin_cues, cues_from_rows
from tcm_spacy.components.context.results import AFFIRMED, Assertion
from tcm_spacy.text.folding import fold
from tcm_spacy.text.sentences import CLAUSE_ENDS, SENTENCE_ENDS
from tcm_spacy.text.tables import data_rows
from tcm_spacy.text.wrapping import line_starts

_SPAN = "\x01"  # stands for each character of a span, so that no cue is found inside one
_NEW_LINE = "\x02"
_SENTENCE_END = re.compile(f"[{SENTENCE_ENDS}{_NEW_LINE}]")
_CLAUSE_END = re.compile(rf"[{CLAUSE_ENDS}{_NEW_LINE}]|(?<!\d)\.|\.(?!\d)")
# Only 史 or 等 makes one list over a comma: 否认胸痛，乏力 may be two statements.
_REST_OF_LIST = re.compile(
    rf",[{_SPAN},、及和或与 “”\"]++"
    r"(?:等(?:不适|症状|慢性病?|传染病|疾病)*+(?:病?史)?|病?史)(?=$|[,;。\s])"
)
# Three or more bare items after 否认 are one list, even without 史 or 等.
_REST_OF_HISTORY = re.compile(rf"(?:,[{_SPAN}、及和]++){{2,}}(?=$|[;。{_NEW_LINE}]|,否认)")
_JOINS_LIST = re.compile(r"\s*(?:[、及和与或/]|以及)?\s*")
_BEFORE_BACKWARD_CUE = re.compile(
    r"(?:[\s:”\"]|等|诸?症状?|之?[象势]|感|现象|情况|[均皆俱亦也已都即则便全]|已经|基本|完全|全部|随之|至今|一直|试验|检查|征|病?史)*+"
)
_BEFORE_HISTORY = re.compile("等?(?:疾?病|患者|病人)?的?(?:密切)?")
_OPENS_ITEM = re.compile(rf"(?:^|[,;:。.、?()\s{_NEW_LINE}]|诊断)$")
_RETURNS = re.compile(
    f"[^{CLAUSE_ENDS}未无不没{_SPAN}]{{0,8}}(?:复发|[又再复][发作]|又出现)(?![热{_SPAN}])"
)
_TOUCHES = re.compile(r"[\s“\"]*(?:甚|再|太)?")
_LONGEST_GAP = 12
_LONGEST_LIST = 80


class _Found(NamedTuple):
    start: int
    end: int
    cue: Cue


class ContextEngine:
    """ConText for Chinese. Of two cues with one spelling, the later stays."""

    def __init__(self, cues: Iterable[Cue]) -> None:
        self._cues = list({cue.text: cue for cue in cues}.values())
        self._automaton = AhoCorasick([c.text for c in self._cues], MatchKind.LeftmostLongest)

    def __reduce__(self) -> tuple[type, tuple[list[Cue]]]:
        return ContextEngine, (self._cues,)

    def leading_denial(self, folded_span: str) -> int:
        """The length of a denial that a span begins with, as 无压痛 does and 无法入睡 does not."""
        for index, start, end in self._automaton.find_matches_as_indexes(folded_span[:6])[:1]:
            cue = self._cues[index]
            if (
                start == 0
                and cue.kind == "denied"
                and cue.scope != "next"
                and end + 2 <= len(folded_span)
            ):
                return end
        return 0

    def denials(self, chars: str, terms: Sequence[tuple]) -> list[int]:
        masked = _mask(chars, [term[:2] for term in terms])
        return [
            start
            for index, start, _ in self._automaton.find_matches_as_indexes(masked)
            if self._cues[index].kind == "denied" and self._cues[index].scope != "next"
        ]

    def assess(
        self, text: str, spans: Sequence[tuple[int, int]], apart: Container[int] = ()
    ) -> list[Assertion]:
        """One assertion for each span; spans are in order and do not overlap.

        The spans whose indices are in `apart` never join a list: in 无发热舌红 the denial
        ends at 舌红. Only a cue that touches such a span applies to it.
        """
        if not spans:
            return []
        masked = _mask(fold(text), spans)
        cues = [
            _Found(start, end, self._cues[index])
            for index, start, end in self._automaton.find_matches_as_indexes(masked)
            if self._cues[index].kind != "pseudo"
        ]
        statuses: dict[int, _Found] = {}
        subjects: dict[int, _Found] = {}
        following = 0  # the first span after the cue in hand
        status_limits = _limits(cues, len(text), ("stop", *STATUS_OF))
        subject_limits = _limits(cues, len(text), ("other", "patient"))
        for found, status_limit, subject_limit in zip(
            cues, status_limits, subject_limits, strict=True
        ):
            while following < len(spans) and spans[following][0] < found.end:
                following += 1
            if found.cue.kind == "other":
                reached = _history_of(masked, spans, following - 1, found, apart)
                if not reached and found.cue.direction != "backward":
                    reached = _forward(masked, spans, following, found, subject_limit, ())
                subjects.update(dict.fromkeys(reached, found))
            elif found.cue.text == "?":
                if following and _is_queried(masked, spans[following - 1], found):
                    statuses.setdefault(following - 1, found)
            elif found.cue.kind in STATUS_OF:
                if _looks_back(masked, found):
                    for index in _backward(masked, spans, following - 1, found, apart):
                        statuses.setdefault(index, found)
                elif found.cue.direction != "backward":
                    reached = _forward(masked, spans, following, found, status_limit, apart)
                    statuses.update(dict.fromkeys(reached, found))
        return [_assertion(text, statuses.get(i), subjects.get(i)) for i in range(len(spans))]


@cache
def builtin_engine(prose: bool) -> ContextEngine:
    if not prose:
        return ContextEngine(builtin_cues())
    # In everyday writing a denial seldom reaches past the words that it touches.
    kinds = ("denied", "resolved", "stop", "pseudo")
    shared = [cue._replace(scope="next") for cue in builtin_cues() if cue.kind in kinds]
    return ContextEngine([*shared, *cues_from_rows(data_rows(DATA / "prose_cues.tsv"))])


def _mask(folded: str, spans: Sequence[tuple[int, int]]) -> str:
    chars = list(folded)
    for start in line_starts(folded):
        chars[start - 1] = _NEW_LINE
    for start, end in spans:
        chars[start:end] = _SPAN * (end - start)
    return "".join(chars)


def _limits(cues: list[_Found], length: int, kinds: tuple[str, ...]) -> list[int]:
    """For each cue, where the next forward cue of these kinds takes over."""
    limits = []
    for found in reversed(cues):
        limits.append(length)
        if found.cue.kind in kinds and found.cue.direction != "backward":
            length = found.start
    return limits[::-1]


def _is_queried(masked: str, span: tuple[int, int], mark: _Found) -> bool:
    """Whether a name is a tentative diagnosis (1.肺炎?) and not the end of a question."""
    start, end = span
    touches = mark.start - end <= 2 and not masked[end : mark.start].strip(" (")
    goes_on = masked[mark.end : mark.end + 1].isalpha()  # 头痛?怎么办
    return touches and not goes_on and bool(_OPENS_ITEM.search(masked[max(0, start - 2) : start]))


def _looks_back(masked: str, found: _Found) -> bool:
    if found.cue.kind == "resolved" and _RETURNS.match(masked, found.end):
        return False
    after = masked[found.end : found.end + 1]
    closes_clause = not after or after in ")、" or bool(_CLAUSE_END.match(masked, found.end))
    if found.cue.direction == "backward":
        # One character (止) is part of too many words, unless findings flank it: 痛止痢轻.
        is_flanked = (
            found.cue.scope == "next" and masked[found.start - 1 : found.start] == after == _SPAN
        )
        return closes_clause or after.isspace() or is_flanked or len(found.cue.text) > 1
    answers_a_form = (
        after.isspace() and masked[max(found.start - 2, 0) : found.start].strip()[-1:] == ":"
    )
    return found.cue.direction == "both" and (closes_clause or answers_a_form)


def _forward(
    masked: str,
    spans: Sequence[tuple[int, int]],
    first: int,
    found: _Found,
    limit: int,
    apart: Container[int],
) -> range:
    end = _scope_end(masked, found, limit)
    last = first
    while last < len(spans) and spans[last][0] < end:
        must_touch = found.cue.scope == "next" or last in apart
        if must_touch and (
            last > first or not _TOUCHES.fullmatch(masked, found.end, spans[last][0])
        ):
            break
        last += 1
    return range(first, last)


def _scope_end(masked: str, found: _Found, limit: int) -> int:
    boundary = _SENTENCE_END if found.cue.scope == "sentence" else _CLAUSE_END
    stop = boundary.search(masked, found.end, limit)
    if stop is None:
        return limit
    if found.cue.scope == "list" and masked[stop.start() - 1] in (_SPAN, "史"):
        reach = stop.end() + _LONGEST_LIST
        rest = _REST_OF_LIST.match(masked, stop.start(), min(limit, reach))
        if not rest and found.cue.text.startswith("否认"):
            rest = _REST_OF_HISTORY.match(masked, stop.start(), reach)
        if rest:
            return rest.end()
    return stop.start()


def _history_of(
    masked: str, spans: Sequence[tuple[int, int]], last: int, found: _Found, apart: Container[int]
) -> range:
    """The spans that a subject cue closes, as in 高血压家族史. With a colon it is a heading."""
    if found.cue.direction == "forward" or masked.startswith(":", found.end):
        return range(0)
    return _backward(masked, spans, last, found, apart, _BEFORE_HISTORY)


def _backward(
    masked: str,
    spans: Sequence[tuple[int, int]],
    last: int,
    found: _Found,
    apart: Container[int],
    gap: re.Pattern[str] = _BEFORE_BACKWARD_CUE,
) -> range:
    if last < 0 or found.start - spans[last][1] > _LONGEST_GAP:
        return range(0)
    if not gap.fullmatch(masked, spans[last][1], found.start):
        return range(0)
    first = last
    while (
        found.cue.scope != "next"
        and first > 0
        and first not in apart
        and first - 1 not in apart
        and _joins(masked[spans[first - 1][1] : spans[first][0]])
    ):
        first -= 1
    return range(first, last + 1)


def _joins(gap: str) -> bool:
    # A space alone separates statements as often as it does the items of a list.
    return len(gap) <= _LONGEST_GAP and gap != " " and bool(_JOINS_LIST.fullmatch(gap))


def _assertion(text: str, status: _Found | None, subject: _Found | None) -> Assertion:
    cue = status or subject
    if cue is None:
        return AFFIRMED
    return Assertion(
        status=STATUS_OF[status.cue.kind] if status else "present",
        subject="other" if subject else "patient",
        cue=text[cue.start : cue.end],
        reason=status.cue.kind if status else None,
    )
