"""What may stand between a name and its quantity: 为, 高达, 各, a note in brackets."""

import re
from functools import cache, lru_cache

from tcm_spacy.components.quantities.names import any_of, words
from tcm_spacy.components.quantities.quantity import Quantity

MAX_GAP = 48
LIST_GAP = r"(?:\([^()]{0,20}\))?\s?(?:[、,和及与/.]|以及)?\s?"
# Reversed: 酒炒半黑, 炙黄, 去净油.
_WORKED = r"[黄黑焦枯香透]半?[炒炙煅煨焙][酒醋盐水姜汁蜜]{0,3}|[油毛皮心核壳]净去"
_CHANGES = "下降|上升|升高|增高|降低|减少|增加|减量|加量|[升降增减加]"
# 白细胞降低2.1 gives the low value itself, so most verbs need a word of comparison.
_CHANGE = re.compile(
    rf"(?:(?:[较比]|每[周天日月])[^,。;]{{0,5}}?({_CHANGES})|({_CHANGES})了|(下降|增加))[约近]? ?$"
)


@cache
def _last_filler() -> re.Pattern[str]:
    # Matched against reversed text, since re cannot search backwards.
    fillers = [*words("filler"), *words("attribute"), *words("note"), *words("processing")]
    fillers += [adjuvant + verb for adjuvant in words("adjuvant") for verb in "炒拌制炙浸"]
    reverse = any_of(word[::-1] for word in fillers)
    return re.compile(
        rf"\)[^()]{{0,30}}\(|\][^\[\]]{{0,20}}\[|{_WORKED}|{reverse}|[\s,:=(\[↑↓\"“”'—…■_|×*+-]"
    )


def step_back(text: str, end: int) -> int:
    """Where the filler that ends at `end` begins; `end` itself if there is none."""
    match = _last_filler().match(text[max(0, end - 32) : end][::-1])
    return end - match.end() if match else end


def open_bracket(text: str) -> int:
    """The offset of a bracket that is still open at the end of the text, or -1."""
    start = text.rfind("(")
    return start if start > text.rfind(")") else -1


def is_aside(chars: str, quantity: Quantity) -> bool:
    """Whether it is in a bracket that leaves the name free: 三七粉(分2次吞)3克, Ki67(++)50%."""
    start = quantity.start
    return quantity.kind != "measure" and open_bracket(chars[max(0, start - 12) : start + 1]) >= 0


@lru_cache(maxsize=8192)
def is_filler(gap: str) -> bool:
    """Whether a name before this text and a quantity after it belong together."""
    bracket = open_bracket(gap)
    end = bracket if bracket >= 0 and len(gap) - bracket <= 24 else len(gap)
    while end and (start := step_back(gap, end)) < end:
        end = start
    return end == 0


@lru_cache(maxsize=2048)
def attribute_in(gap: str) -> tuple[int, int] | None:
    """The span of the last word such as 短径 or 下降, unless it leads up to a value (下降至)."""
    matches = list(_attribute().finditer(gap))
    return matches[-1].span() if matches and is_filler(gap[matches[-1].end() :]) else None


def change_in(gap: str) -> tuple[int, int] | None:
    """The span of a verb that makes the next value a difference: 较前升高, 降了, 每周减."""
    match = _CHANGE.search(gap)
    return match.span(match.lastindex or 0) if match else None


@cache
def _attribute() -> re.Pattern[str]:
    return re.compile(f"(?>{any_of(words('attribute'))})(?![至到])(?<![降少低轻加](?=为))")
