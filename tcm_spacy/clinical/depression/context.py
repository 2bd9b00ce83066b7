"""Whether a symptom phrase is affirmed, and of whom, in prose as well as in clinical notes."""

import re
from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import replace
from functools import cache

from tcm_spacy.clinical.analysis import Analysis
from tcm_spacy.clinical.context import ContextEngine
from tcm_spacy.clinical.cues import builtin_cues, cues_from_rows
from tcm_spacy.schema.entities import Assertion
from tcm_spacy.text.folding import HAN
from tcm_spacy.text.tables import data_rows

Span = tuple[int, int]

_SHARED_KINDS = ("denied", "resolved", "stop", "pseudo")
_LISTED = ("SYMPTOM", "DISEASE")
_LIST_JOIN = re.compile(r"|[、/]|以及|(?:的?(?:想法|念头|观念))?(?:[、和或及与]|或者)")
# In a post a space, a tilde or an ellipsis closes a clause as a comma does.
_PAUSE = re.compile(rf"(?<=[{HAN}])[ ~…](?!\s*[:(无否])")
_BACK_TO_WRITER = re.compile(r"[。!?\n]|我(?![的家]?[爸妈父母儿女孩哥姐弟妹老朋同室])|本人|患者")
_REPORTED = re.compile("[说骂嫌笑]我?")
_REACH = 60  # how far a cue may stand from its phrase


@cache
def _engine() -> ContextEngine:
    shared = [cue._replace(scope="next") for cue in builtin_cues() if cue.kind in _SHARED_KINDS]
    return ContextEngine([*shared, *cues_from_rows(data_rows("depression/cues.tsv"))])


def assess(known: Analysis, spans: Sequence[Span]) -> list[Assertion]:
    """One assertion for each span; spans are in order and do not overlap."""
    assertions: list[Assertion] = []
    lists = _lists(known, spans)
    for group in _neighbourhoods(lists):
        first = max(group[0][0] - _REACH, 0)
        text = _PAUSE.sub(",", known.text[first : group[-1][1] + _REACH])
        found = _engine().assess(text, [(start - first, end - first) for start, end, _ in group])
        for (_, _, size), assertion in zip(group, found, strict=True):
            assertions += [assertion] * size
    return _with_subjects(known.folded, spans, assertions)


def _lists(known: Analysis, spans: Sequence[Span]) -> list[tuple[int, int, int]]:
    """Start, end and number of spans of each list (头晕、失眠), which one cue governs whole."""
    folded, terms = known.folded, known.terms
    lists: list[tuple[int, int, int]] = []
    for start, end in spans:
        floor = lists[-1][1] if lists else 0
        before = bisect_left(terms, start, key=lambda term: term.start) - 1
        while before >= 0 and terms[before].start >= floor and terms[before].label in _LISTED:
            if not _LIST_JOIN.fullmatch(folded, terms[before].end, start):
                break
            start, before = terms[before].start, before - 1
        if lists and _LIST_JOIN.fullmatch(folded, floor, start):
            lists[-1] = (lists[-1][0], end, lists[-1][2] + 1)
        else:
            lists.append((start, end, 1))
    return lists


def _neighbourhoods(lists: list[tuple[int, int, int]]) -> list[list[tuple[int, int, int]]]:
    """Lists that are near one another, so that the text between far ones need not be searched."""
    groups: list[list[tuple[int, int, int]]] = []
    for item in lists:
        if groups and item[0] - groups[-1][-1][1] <= _REACH:
            groups[-1].append(item)
        else:
            groups.append([item])
    return groups


def _with_subjects(folded: str, spans: Sequence[Span], found: list[Assertion]) -> list[Assertion]:
    """Chinese drops its subject: in 她失眠，也吃不下 the second symptom is hers too."""
    settled: list[Assertion] = []
    previous_end = 0
    for (start, end), assertion in zip(spans, found, strict=True):
        if "我" in folded[start:end].replace("自我", ""):
            # 都是我的错 names its own subject, unless someone else is said to say it.
            if not _REPORTED.search(folded, max(start - 1, 0), start):
                cue = assertion.cue if assertion.reason else None
                assertion = replace(assertion, subject="patient", cue=cue)
        elif (
            settled
            and settled[-1].subject == "other"
            and assertion.subject == "patient"
            and start - previous_end <= _REACH
            and not _BACK_TO_WRITER.search(folded, previous_end, start)
        ):
            assertion = replace(assertion, subject="other", cue=assertion.cue or settled[-1].cue)
        settled.append(assertion)
        previous_end = end
    return settled
