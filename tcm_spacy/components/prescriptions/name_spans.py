"""Decide which tokens of a list make one herb's name, where the lexicon knows only some."""

import re
from collections.abc import Iterator
from functools import cache

from tcm_spacy.components.prescriptions.herb_names import affixes, herbs_named
from tcm_spacy.components.prescriptions.tokens import NAME, PROCESSING, UNKNOWN, Token
from tcm_spacy.components.prescriptions.words import words
from tcm_spacy.text.patterns import any_of

Span = tuple[int, int]


@cache
def _prose() -> re.Pattern[str]:
    return re.compile(any_of(words("prose")))


def is_prose(chars: str, tokens: list[Token]) -> bool:
    """Whether unknown characters among these read as a sentence, and not as a herb's name."""
    return any(t.kind is UNKNOWN and _prose().search(chars, t.start, t.end) for t in tokens)


def name_spans(chars: str, run: list[Token], longest: int, is_dosed: bool) -> Iterator[Span]:
    """The names in a run of known names, unknown characters and affixes.

    A run of up to `longest` characters with at most one known name is one name as a whole. So
    金头蜈蚣 is a herb that the lexicon lacks, and not an unknown herb beside the known 蜈蚣.
    """
    known = [token for token in run if token.kind is NAME]
    while run[1:] and run[-1].kind is PROCESSING and not _is_affix(chars, run[-1], "suffix"):
        run = run[:-1]
    start, end = run[0].start, run[-1].end
    if len(known) == 2 and is_dosed and chars[known[0].end : known[1].start] in ("炒", "拌"):
        known = known[1:]  # the first only says what the second is fried with
    if len(known) > 1 or end - start > longest or is_prose(chars, run):
        yield from _run_together(chars, run)
    elif run[-1].kind is not PROCESSING or run[1:] or _is_known(chars, start, end):
        yield start, end


def _is_known(chars: str, start: int, end: int) -> bool:
    return herbs_named(chars[start:end])[0].in_lexicon


def _is_affix(chars: str, token: Token | None, side: str) -> bool:
    return token is not None and chars[token.start : token.end] in affixes(side)


def _run_together(chars: str, run: list[Token]) -> Iterator[Span]:
    """Share out what lies between known names: it ends one, begins the next, or is a herb."""
    names: list[list[int]] = []
    between: list[Token] = []
    for token in [*run, None]:
        if token is not None and token.kind is not NAME:
            between.append(token)
            continue
        first = between[0] if between else None
        could_lead = token is not None and _is_affix(chars, first, "prefix")
        if names and _is_affix(chars, first, "suffix") and not could_lead:
            names[-1][1] = between.pop(0).end
        start = token.start if token else 0
        if between and not is_prose(chars, between):
            start = _share(chars, names, between, token)
        names += [[start, token.end]] if token else []
        between = []
    return ((start, end) for start, end in names)


def _share(chars: str, names: list[list[int]], between: list[Token], name: Token | None) -> int:
    """Give the tokens before a known `name` their place, and return where that name begins."""
    start = name.start if name else 0
    while name and between[1:] and between[-1].kind is PROCESSING:
        start = between.pop().start
    first, last = between[0].start, between[-1].end
    is_unknown = any(token.kind is UNKNOWN for token in between)
    is_remark = between[-1].kind is PROCESSING
    if name and _is_known(chars, first, name.end):
        return first
    if last - first > 1 and (is_unknown or not (name or is_remark)):
        names.append([first, last])
    elif names and is_unknown:
        names[-1][1] = last
    elif name:
        return first
    elif not names and not is_remark:
        names.append([first, last])
    return start
