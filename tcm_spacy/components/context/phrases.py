"""Whether a symptom phrase is affirmed, and of whom, in prose as well as in clinical notes."""

import re
from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import replace

from tcm_spacy.components.context.engine import builtin_engine
from tcm_spacy.components.context.results import Assertion
from tcm_spacy.components.context.subjects import REACH, with_subjects
from tcm_spacy.text.analysis import Analysis
from tcm_spacy.text.folding import HAN, fold
from tcm_spacy.text.labels import labels_with
from tcm_spacy.text.reading import Span

_LISTED = labels_with("complaint")
_LIST_JOIN = re.compile(r"[、和或及与/]?|以及|或者")
_HEAD_NOUN = re.compile("的?(?:观念|念头|想法|倾向|行为|冲动|问题|毛病|情况|症状|感觉)")
# In a post a space, a tilde or an ellipsis closes a clause as a comma does.
_PAUSE = re.compile(rf"(?<=[{HAN}])[ ~…](?!\s*[:(无否])")
_CUE_RUNS_ON = re.compile(f"(?![后了啦但而])[{HAN}]")  # 失眠好了一点, 难过没有了朋友
_WISH = re.compile("死[了掉去]|消失|自杀了|不在了|醒|忍不住|控制不住")  # 如果死了就好了 is meant
_DREAD, _ACT = re.compile("害?怕|担心"), re.compile("自杀|自残|轻生|跳|伤害自己")
_HOW_NOT_TO = re.compile(f"(?:如何|怎样|怎么(?:才|能|让|做|可以))[{HAN}]{{0,6}}不[再会想去]*$")
_NO_COURAGE = re.compile("(?<!活下去)(?<!生活)的(?:勇气|胆量)")
_IDIOM = "生不如死"  # said of any great suffering, as often without a wish to die as with one
_REACTION = re.compile(f"[{HAN}]{{3,}}就$")  # 父母一吵架就想死 is the writer's


def assess(known: Analysis, spans: Sequence[Span]) -> list[Assertion]:
    """One assertion for each span; spans are in order and do not overlap."""
    assertions: list[Assertion] = []
    lists = _lists(known, spans)
    for group in _neighbourhoods(lists):
        first = max(group[0][0] - REACH, 0)
        text = _PAUSE.sub(",", known.text[first : group[-1][1] + REACH]) + "。"
        shifted = [(a - first, b - first) for a, b, _ in group]
        found = builtin_engine(True).assess(text, shifted)
        for (_, _, size), assertion in zip(group, found, strict=True):
            assertions += [assertion] * size
    pairs = zip(spans, assertions, strict=True)
    assertions = [_reconsidered(known.folded, *span, found) for span, found in pairs]
    return with_subjects(known.folded, spans, assertions)


def _lists(known: Analysis, spans: Sequence[Span]) -> list[tuple[int, int, int]]:
    """Start, end and number of spans of each list (头晕、失眠), which one cue governs whole."""
    folded, terms = known.folded, known.terms
    lists: list[tuple[int, int, int]] = []
    for index, (start, end) in enumerate(spans, 1):
        ceiling = spans[index][0] if index < len(spans) else len(folded)
        if noun := _HEAD_NOUN.match(folded, end, ceiling):
            end = noun.end()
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
        if groups and item[0] - groups[-1][-1][1] <= REACH:
            groups[-1].append(item)
        else:
            groups.append([item])
    return groups


def _is_meant(folded: str, start: int, end: int, found: Assertion) -> bool:
    """Whether a supposition or denial in form admits to the symptom."""
    if found.reason == "hypothetical":
        is_dread = bool(_DREAD.match(found.cue or "") and _ACT.search(folded, start, end))
        return is_dread or bool(_WISH.search(folded, start, end))
    return found.status == "absent" and bool(
        _HOW_NOT_TO.search(folded, max(start - 12, 0), start)
        or _NO_COURAGE.search(folded, start, end + 3)
    )


def _reconsidered(folded: str, start: int, end: int, found: Assertion) -> Assertion:
    """What hangs on the phrase itself, or on what follows a cue, which the engine does not see."""
    cue_at = folded.find(fold(found.cue), end, end + REACH) if found.cue else -1
    if found.reason == "resolved" and found.cue and cue_at >= 0:
        if _CUE_RUNS_ON.match(folded, cue_at + len(found.cue)):
            return Assertion(subject=found.subject)
    elif _is_meant(folded, start, end, found):
        return Assertion(subject=found.subject)
    if found.status == "present" and _IDIOM in folded[start:end]:
        return replace(found, status="uncertain", reason="uncertain", cue=_IDIOM)
    if found.subject == "other" and not found.reason and found.cue not in (None, "他", "她"):
        _, named, since = folded[max(start - REACH, 0) : start + 1].rpartition(fold(str(found.cue)))
        if named and (_REACTION.match(since) or _REACTION.match(since[:-1])):
            return Assertion()
    return found
