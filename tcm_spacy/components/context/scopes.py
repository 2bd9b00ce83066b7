"""Which spans each cue reaches: the ConText algorithm, with rules for Chinese lists."""

import re
from bisect import bisect_left
from collections.abc import Container, Sequence

from tcm_spacy.components.context.cues import STATUS_OF, TRENDS, CueFinder, Found, words
from tcm_spacy.components.context.forms import read_boxes
from tcm_spacy.components.context.lists import announced_list_end, end_at_blank, list_end
from tcm_spacy.components.context.passage import (
    CLAUSE_END,
    DURATION,
    ITEM,
    NEW_LINE,
    mask,
    scope_end,
)
from tcm_spacy.text.reading import Span
from tcm_spacy.text.sentences import CLAUSE_ENDS

_LONGEST_GAP = 14
_ENDS_A_SCOPE = frozenset({"stop", "affirmed", *STATUS_OF, *TRENDS})
_JOINS_LIST = re.compile(rf"\s*(?:{words('and')}|[、/])?\s*")
_RULES_OUT = ("排除", "除外")
_ORDERS_TEST, _HAS_RESULT = re.compile(words("orders_test")), re.compile(words("has_result"))
_ALL_OF_THEM = re.compile(words("all"))
_TOUCHES = re.compile(r"[\s“\"]*(?:甚|再|太)?")
_OPENS_ITEM = re.compile(rf"(?:^|[,;:。.、?()\s{NEW_LINE}]|诊断)$")
_RETURNS = re.compile(
    f"[^{CLAUSE_ENDS}{NEW_LINE}未无不没{ITEM}]{{0,8}}(?:复发|[又再复][发作]|又出现)(?![热{ITEM}])"
)
# 活动后气短加重 (worse after exercise) says when a symptom is worse, not that it has changed.
_UNDER_CONDITION = re.compile(f"{words('condition')}[后时则]?则?$")

# What may stand between a span and a cue that follows it, by the kind of cue.
_FILLER = rf"[\s:”\"]|{words('before_result')}"
_BEFORE_STATUS = re.compile(rf"(?:吗?\?(?:{NEW_LINE}?(?:答|患者?|病人):)?|{_FILLER})*+")
_BEFORE_TREND = re.compile(rf"(?:{DURATION},(?:再发)?)?(?:{words('degree')}|{_FILLER})*+")
_BEFORE_NOUN = re.compile(rf"(?:{DURATION}|{words('before_history')})*+")


class Scopes:
    """The cues that reach each span. Each dictionary maps the index of a span to its cue.

    Args:
        chars: The text of a Passage.
        spans: Places in it, in order and without overlaps.
        apart: The indices of spans that never join a list. In 无发热舌红 (no fever, red tongue)
            the denial ends at the tongue. Only a cue that touches such a span applies to it.
        finder: Finds the cues.
    """

    def __init__(
        self, chars: str, spans: Sequence[Span], apart: Container[int], finder: CueFinder
    ) -> None:
        self.statuses: dict[int, Found] = {}
        self.trends: dict[int, Found] = {}
        self.subjects: dict[int, Found] = {}
        self.times: dict[int, Found] = {}
        self._chars, self._spans, self._apart = chars, spans, apart
        self._masked, ticked = read_boxes(mask(chars, spans))
        self._starts = [start for start, _ in spans]
        cues = finder(self._masked)
        for found, limit in zip(cues, _limits(cues, len(chars)), strict=True):
            if found.cue.kind != "stop":
                self._apply(found, limit)
        for start, end, box in ticked:
            reached = range(bisect_left(self._starts, start), bisect_left(self._starts, end))
            # A ticked option may still say that something is absent: ☑无发热.
            for index in reached:
                if box.cue.kind != "affirmed" or box.start >= end or index not in self.statuses:
                    self.statuses[index] = box

    def _apply(self, found: Found, limit: int) -> None:
        kind = found.cue.kind
        following = bisect_left(self._starts, found.end)
        if kind in TRENDS:
            self._apply_trend(found, following, limit)
        elif kind not in STATUS_OF and kind != "affirmed":
            table = self.subjects if kind in ("other", "general", "patient") else self.times
            # With a colon, 家族史 (family history) is the heading of what follows.
            if not self._masked.startswith(":", found.end):
                reached = self._backward(found, following, _BEFORE_NOUN)
                table.update(dict.fromkeys(reached, found))
        elif found.cue.text == "?":
            if following and self._is_queried(self._spans[following - 1], found):
                self.statuses.setdefault(following - 1, found)
        elif self._looks_back(found):
            for index in self._backward(found, following, _BEFORE_STATUS):
                # An answer settles a question: 有无发热:无 (any fever? none).
                if index not in self.statuses or self.statuses[index].cue.kind == "uncertain":
                    self.statuses[index] = found
        elif found.cue.direction != "backward":
            if found.cue.text in _RULES_OUT and self._is_planned(found):
                found = found._replace(cue=found.cue._replace(kind="uncertain"))
            self.statuses.update(dict.fromkeys(self._forward(found, following, limit), found))

    def _apply_trend(self, found: Found, following: int, limit: int) -> None:
        if found.cue.direction == "forward":
            reached = self._forward(found, following, limit)
        elif self._looks_back(found):
            reached = self._backward(found, following, _BEFORE_TREND)
            start = self._starts[reached[0]] if reached else 0
            if _UNDER_CONDITION.search(self._masked, max(start - 8, 0), start):
                return
        else:
            return
        self.trends.update(dict.fromkeys(reached, found))

    def _is_planned(self, found: Found) -> bool:
        """Whether a ruling out is still to come: 查CT排除肺癌 (do a CT to rule out lung cancer)."""
        clause = CLAUSE_END.split(self._masked[max(found.start - 20, 0) : found.start])[-1]
        is_done = self._masked.startswith("了", found.end) or _HAS_RESULT.search(clause)
        return not is_done and bool(_ORDERS_TEST.search(clause))

    def _is_queried(self, span: Span, mark: Found) -> bool:
        """Whether a name is a tentative diagnosis (1.肺炎?) and not the end of a question."""
        (start, end), masked = span, self._masked
        touches = mark.start - end <= 2 and not masked[end : mark.start].strip(" (")
        goes_on = masked[mark.end : mark.end + 1].isalpha()  # 头痛?怎么办
        opens_item = _OPENS_ITEM.search(masked[max(0, start - 2) : start])
        return touches and not goes_on and bool(opens_item)

    def _looks_back(self, found: Found) -> bool:
        masked = self._masked
        if found.cue.direction == "forward":
            return False
        if found.cue.kind == "resolved" and _RETURNS.match(masked, found.end):
            return False
        after = masked[found.end : found.end + 1]
        if not after or after in ")、" or CLAUSE_END.match(masked, found.end):
            return True
        before = masked[max(found.start - 2, 0) : found.start]
        if found.cue.direction == "both":
            # A form or a table gives the answer after the name: 心悸:无 胸闷:有.
            return after.isspace() and (before.strip().endswith(":") or before == f"{ITEM} ")
        # One character (止) is part of too many words, unless findings flank it: 痛止痢轻.
        is_flanked = found.cue.scope == "next" and before[-1:] == after == ITEM
        return after.isspace() or is_flanked or len(found.cue.text.lstrip(":")) > 1

    def _forward(self, found: Found, first: int, limit: int) -> range:
        if first == len(self._starts) or self._starts[first] >= limit:
            return range(0)
        masked = self._masked
        end = None if found.cue.scope == "next" else announced_list_end(masked, found, limit)
        if end is None:
            end = scope_end(masked, found, limit)
            if self._starts[first] >= end and not masked.startswith("史", end - 1):
                return range(0)
            if (cut := end_at_blank(masked, found.end, end)) < end:
                end = cut
            elif found.cue.scope == "list":
                end = list_end(self._chars, masked, found, end, limit)
        last = first
        while last < len(self._starts) and self._starts[last] < end:
            must_touch = found.cue.scope == "next" or last in self._apart
            if must_touch and not self._touches(found, first, last):
                break
            last += 1
        return range(first, last)

    def _touches(self, found: Found, first: int, index: int) -> bool:
        """Whether a span comes right after a cue, or is listed with one that does."""
        if index == first:
            return bool(_TOUCHES.fullmatch(self._masked, found.end, self._starts[index]))
        # In 不恶寒发热 (no chills; fever) the bare 不 denies one word.
        return found.cue.text != "不" and self._joins(index - 1)

    def _backward(self, found: Found, following: int, gap: re.Pattern[str]) -> range:
        first = last = following - 1
        if last < 0 or found.start - self._spans[last][1] > _LONGEST_GAP:
            return range(0)
        if not gap.fullmatch(self._masked, self._spans[last][1], found.start):
            return range(0)
        if found.cue.scope == "next":
            return range(last, following)
        while first > 0 and self._joins(first - 1):
            first -= 1
        # 均 (all) needs more than one span, so the list began before a comma: 头痛,眩晕均消失.
        if first == last and _ALL_OF_THEM.search(self._masked, self._spans[last][1], found.end):
            while first > 0 and self._joins(first - 1, ",") and self._is_bare(first - 1):
                first -= 1
        return range(first, following)

    def _joins(self, index: int, also: str = "") -> bool:
        """Whether a span and the next are items of one list."""
        if index in self._apart or index + 1 in self._apart:
            return False
        gap = self._masked[self._spans[index][1] : self._starts[index + 1]]
        # A space alone separates statements as often as it does the items of a list.
        return gap in ("", "、", also) or (gap != " " and bool(_JOINS_LIST.fullmatch(gap)))

    def _is_bare(self, index: int) -> bool:
        """Whether a span has no cue of its own before it, as 仍咳嗽 (still coughs) has."""
        return index not in self.statuses and index not in self.trends


def _limits(cues: list[Found], length: int) -> list[int]:
    """For each cue, where the next cue that ends its scope begins."""
    limits = []
    for found in reversed(cues):
        limits.append(length)
        cue = found.cue
        if cue.kind in _ENDS_A_SCOPE and (cue.direction != "backward" or cue.kind == "unchanged"):
            length = found.start
    return limits[::-1]
