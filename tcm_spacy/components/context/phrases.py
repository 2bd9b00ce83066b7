"""What is special to phrases of everyday writing, such as 不想活了 (do not want to live)."""

import re
from bisect import bisect_left
from collections.abc import Sequence

from tcm_spacy.components.context.cues import Cue, CueFinder, Found
from tcm_spacy.components.context.passage import Passage
from tcm_spacy.components.context.scopes import Scopes
from tcm_spacy.text.folding import HAN
from tcm_spacy.text.labels import labels_with
from tcm_spacy.text.reading import Span

_LISTED = labels_with("complaint")
_HEAD_NOUN = re.compile("的?(?:观念|念头|想法|倾向|行为|冲动|问题|毛病|情况|症状|感觉)")
# In a post a space, a tilde or an ellipsis closes a clause as a comma does.
_PAUSE = re.compile(rf"(?<=[{HAN}])[ ~…](?!\s*[:(无否□☑√])")
_CUE_RUNS_ON = re.compile(f"(?![后了啦但而])[{HAN}]")  # 失眠好了一点 is "a little better"
_WISH = re.compile("死[了掉去]|消失|自杀了|不在了|醒|忍不住|控制不住")  # 如果死了就好了 is meant
_DREAD, _ACT = re.compile("害?怕|担心"), re.compile("自杀|自残|轻生|跳|伤害自己")
_HOW_NOT_TO = re.compile(f"(?:如何|怎样|怎么(?:才|能|让|做|可以))[{HAN}]{{0,6}}不[再会想去]*$")
_NO_COURAGE = re.compile("(?<!活下去)(?<!生活)的(?:勇气|胆量)")
# "Worse than death" is said of any great suffering, as often without a wish to die as with one.
_IDIOM = Cue("生不如死", "uncertain", "both", "next")


def phrase_scopes(
    passage: Passage, phrases: Sequence[Span], finder: CueFinder
) -> tuple[Scopes, list[int]]:
    """Return the cues that reach the phrases, and the index of each phrase among the spans there.

    The symptom terms around the phrases are spans too, so that a denial runs through a list.
    """
    chars = passage.chars
    starts = [start for start, _ in phrases]
    widened = []
    for (start, end), ceiling in zip(phrases, [*starts[1:], len(chars)], strict=True):
        noun = _HEAD_NOUN.match(chars, end, ceiling)
        widened.append((start, noun.end() if noun else end))
    terms = [
        (start, end)
        for (start, end), label in passage.terms
        if label in _LISTED
        and not ((before := bisect_left(starts, end)) and widened[before - 1][1] > start)
    ]
    spans = sorted([*widened, *terms])
    indices = [bisect_left(spans, span) for span in widened]
    # The added full stop lets a cue that ends in one match at the end of the text.
    scopes = Scopes(_PAUSE.sub(",", chars) + "。", spans, (), finder)
    for index, (start, end) in zip(indices, phrases, strict=True):
        if index in scopes.statuses and _is_meant(chars, start, end, scopes.statuses[index]):
            del scopes.statuses[index]
        if index not in scopes.statuses and (at := chars.find(_IDIOM.text, start, end)) >= 0:
            scopes.statuses[index] = Found(at, at + len(_IDIOM.text), _IDIOM)
    return scopes, indices


def _is_meant(chars: str, start: int, end: int, found: Found) -> bool:
    """Whether what is a denial or a supposition in form still admits to the symptom."""
    cue = found.cue
    if cue.kind == "resolved" and found.start >= end:
        return bool(_CUE_RUNS_ON.match(chars, found.end))
    if cue.kind == "hypothetical":
        is_dread = bool(_DREAD.match(cue.text) and _ACT.search(chars, start, end))
        return is_dread or bool(_WISH.search(chars, start, end))
    return cue.kind in ("denied", "resolved") and bool(
        _HOW_NOT_TO.search(chars, max(start - 12, 0), start)
        or _NO_COURAGE.search(chars, start, end + 3)
    )
