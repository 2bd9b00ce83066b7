"""Pick the part of a text that could be a query. Only the two ends of a long text are read."""

import re
from typing import NamedTuple

from tcm_spacy.text.folding import HAN, fold
from tcm_spacy.text.reading import Reading
from tcm_spacy.text.sentences import FULL_STOPS

QUERY_CHARS = 64  # a text of up to this length is matched whole
TAIL_CHARS = 200  # how far from the end of a longer one its question may stand
BARE_QUESTION_CHARS = 6  # anything shorter, like 严重吗?, needs the sentence before it

_CUE = re.compile(
    "[?吗呢么嘛啥咋哪怎谁]|[如为是有]何|何时|[是能可]否|多[少久长大厚钱]|几科|那家"
    "|请[问教]|想(?:问|知道|了解)|咨询|求[助解教]|急求|(?:请|麻烦|求)(?:医生|大夫|专家|您|帮)"
    r"|([是能会要可用需该有好行算疼贵对])[不没]\1"
)
_SENTENCE_END = re.compile(f"[{FULL_STOPS};\n]+")
_PAUSE = re.compile("[,. ]")
_HAN = re.compile(f"[{HAN}]")
_PLAIN_SENTENCE = re.compile(f"[a-z0-9]*[{HAN}][{HAN}a-z0-9,、]*[?]?")


class Candidate(NamedTuple):
    """The part of a text that may be a query.

    `query` is text[start:end], folded. `asking` is the sentence in it from which the gate decides
    whether it is a query or a statement.
    """

    query: str
    asking: str
    start: int
    end: int
    is_whole_text: bool


def has_cue(chars: str) -> bool:
    """Whether folded text has a question word or a question mark."""
    return _CUE.search(chars) is not None


def plain(text: str) -> str:
    """The text as the model reads it: folded, without hard wraps, and with single spaces."""
    return " ".join(Reading(fold(text)).chars.split())


def find_candidate(text: str) -> Candidate | None:
    """Take a short text whole. Of a long one, take the closing question, or else the opening."""
    if len(text) <= QUERY_CHARS // 2 and _PLAIN_SENTENCE.fullmatch(query := fold(text)):
        # The commonest case, for which the steps below give the same result far more slowly.
        return Candidate(query, query, 0, len(text), True)
    first, last = len(text) - len(text.lstrip()), len(text.rstrip())
    if last - first <= TAIL_CHARS:
        return _candidate_in(text, first, last, is_whole=True)
    return _candidate_in(text, last - TAIL_CHARS, last) or _candidate_in(
        text, first, first + QUERY_CHARS
    )


def _candidate_in(text: str, first: int, last: int, *, is_whole: bool = False) -> Candidate | None:
    folded = fold(text[first:last])
    if not is_whole and not has_cue("".join(folded.split())):
        return None
    reading = Reading(folded)
    chars = reading.chars
    found = _last_question(chars)
    is_whole = is_whole and len(chars) <= QUERY_CHARS
    if is_whole:
        start, end = 0, len(chars)
        asking = chars[found[1] : found[2]] if found else chars
    elif found:
        start, end = found[0], found[2]
        asking = chars[found[1] : end]
    else:
        return None
    if not _HAN.search(chars, start, end):
        return None
    query = " ".join(chars[start:end].split())
    start, end = reading.span(start, end)
    return Candidate(query, " ".join(asking.split()), first + start, first + end, is_whole)


def _last_question(chars: str) -> tuple[int, int, int] | None:
    """Locate the last question, or return None.

    The three offsets are the start of the context that it needs, its own start, and its end.
    """
    cues = [cue.start() for cue in _CUE.finditer(chars)]
    if not cues:
        return None
    bounds = [0, *(stop.end() for stop in _SENTENCE_END.finditer(chars)), len(chars)]
    starts = [bound for bound in bounds if bound <= cues[-1]]
    end = min(bounds[len(starts)], cues[-1] + QUERY_CHARS // 2)
    start = next((s for s in reversed(starts) if end - s >= BARE_QUESTION_CHARS), 0)
    asking = starts[-1]
    if _CUE.search(chars, start, asking):  # a run of short questions asks as one
        asking = start
    if end - start > QUERY_CHARS:
        pause = _PAUSE.search(chars, end - QUERY_CHARS, end - QUERY_CHARS // 2)
        start = pause.end() if pause else end - QUERY_CHARS
    return start, max(start, asking), end
