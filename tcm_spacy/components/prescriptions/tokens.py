"""Cut a list of herbs into names, doses and remarks, even where nothing stands between them.

Every known word and every dose is a candidate, and the cheapest way through the list wins. So
三七三钱 is the herb 三七 and three 钱, and 去白茯苓 is the remark 去白 and the herb 茯苓.
"""

import re
from collections.abc import Iterable, Iterator
from enum import IntEnum, auto
from functools import cache
from typing import NamedTuple

from ahocorasick_rs import AhoCorasick

from tcm_spacy.components.prescriptions.doses import Dose, find_doses
from tcm_spacy.components.prescriptions.herb_names import (
    affixes,
    fused_herbs,
    herbs_named,
    short_names,
)
from tcm_spacy.components.prescriptions.words import words
from tcm_spacy.text.folding import HAN
from tcm_spacy.text.lexicon import builtin_lexicon


class Kind(IntEnum):
    NAME = auto()  # a known herb, fused name or pill
    DOSE = auto()
    PROCESSING = auto()  # how a herb is prepared, which may stand before or after its name
    NOTE = auto()  # any other remark
    LINK = auto()  # a word such as 加 (add) or 各 (each)
    BRACKET = auto()  # a pair of brackets with all that is in them
    AFFIX = auto()  # a word for a place, a grade or a form, which belongs to a name
    UNKNOWN = auto()  # a run of other Chinese characters
    GAP = auto()  # punctuation and blanks


# Looking a member up in its class is slow, and lists of herbs would do it for each character.
NAME, DOSE, PROCESSING, NOTE, LINK, BRACKET, AFFIX, UNKNOWN, GAP = Kind


class Token(NamedTuple):
    start: int
    end: int
    kind: Kind
    dose: Dose | None = None


# What each token costs. An unknown character costs most, so known words cover all that they can.
_COSTS = {NAME: 10, PROCESSING: 8, NOTE: 9, LINK: 9, AFFIX: 8}
_DOSE_COST, _UNKNOWN_COST, _SPLIT_NAME_COST = 4, 17, 7
_BRACKET = re.compile(r"[(\[【][^()\[\]【】]{1,40}[)\]】]")
# 分二次吞 is "swallow in two parts", and 先煎20分钟 "boil first for 20 minutes".
_TIMED_NOTE = re.compile(
    r"(?:研末|研粉)?分[\d一二两三四]{1,2}次(?:[冲吞送兑调][服入下]?|服)?"
    r"|先[煎煮](?:[\d.一二两三四五六十]{1,3}|半)个?(?:分钟|小时|h|min)"
)
_SPLIT = re.compile(f"(?<=[{HAN}])[ |\n](?=[{HAN}])")
# Editors complete a clipped name in brackets: (黄)连.
_COMPLETED = re.compile(rf"(?=(\([{HAN}]\)[{HAN}]|[{HAN}]\([{HAN}]\)))")


@cache
def _known_words() -> tuple[AhoCorasick, list[Kind]]:
    terms = builtin_lexicon().terms
    names = [name for name, term in terms.items() if term.label in ("HERB", "FORMULA")]
    kinds = dict.fromkeys(words("note"), NOTE) | dict.fromkeys(words("link"), LINK)
    kinds |= dict.fromkeys(affixes("prefix") | affixes("suffix"), AFFIX)
    kinds |= dict.fromkeys(words("processing"), PROCESSING)
    kinds |= {name: NAME for name in (*names, *fused_herbs(), *short_names()) if name[1:]}
    return AhoCorasick(list(kinds)), list(kinds.values())


def _candidates(chars: str) -> Iterator[tuple[int, int, int, Kind, Dose | None]]:
    """Start, end, cost, kind and dose of all that could be a token."""
    automaton, kinds = _known_words()
    for index, start, end in automaton.find_matches_as_indexes(chars, True):
        yield start, end, _COSTS[kinds[index]], kinds[index], None
    # Typesetters pad and wrap names, as in 半 夏.
    for split in _SPLIT.finditer(chars):
        at = split.start()
        first = max(at - 3, 0)
        joined = chars[first:at] + chars[at + 1 : at + 4]
        for index, start, end in automaton.find_matches_as_indexes(joined, True):
            if kinds[index] is NAME and first + start < at < first + end:
                cost = _COSTS[NAME] + _SPLIT_NAME_COST
                yield first + start, first + end + 1, cost, NAME, None
    for found in _COMPLETED.finditer(chars):
        if herbs_named(found[1])[0].in_lexicon:
            yield *found.span(1), _COSTS[NAME], NAME, None
    for start, end, dose in find_doses(chars):
        # 三七三钱 is a herb and a dose, before it is a dose whose numeral makes no sense.
        nonsense = dose.value is None and end - start > 2 and not chars[start].isascii()
        cost = _DOSE_COST + (dose.value is None) + nonsense * _COSTS[NAME]
        yield start, end, cost, DOSE, dose
    for pattern, kind in ((_BRACKET, BRACKET), (_TIMED_NOTE, NOTE)):
        yield from ((*found.span(), 0, kind, None) for found in pattern.finditer(chars))


def tokens_of(chars: str, offset: int, own_names: Iterable[tuple[int, int]] = ()) -> list[Token]:
    """Tokens that cover `chars`, counted from `offset`. `own_names` are a user's terms in it."""
    ending: dict[int, list[tuple[int, int, int, Kind, Dose | None]]] = {}
    for candidate in (*_candidates(chars), *((*span, 0, NAME, None) for span in own_names)):
        ending.setdefault(candidate[1], []).append(candidate)
    costs = [0]
    last: list[tuple[int, Kind, Dose | None]] = [(0, GAP, None)]
    for end, char in enumerate(chars, 1):
        best = costs[-1] + (_UNKNOWN_COST if char.isalnum() else 0)
        kind = UNKNOWN if "\u3400" <= char <= "\u9fff" else GAP
        step: tuple[int, Kind, Dose | None] = (end - 1, kind, None)
        for start, _, cost, kind, dose in ending.get(end, ()):
            if costs[start] + cost < best or (kind is BRACKET and costs[start] <= best):
                best, step = costs[start] + cost, (start, kind, dose)
        costs.append(best)
        last.append(step)
    tokens: list[Token] = []
    end = len(chars)
    while end:
        start, kind, dose = last[end]
        if tokens and kind is tokens[-1].kind and kind in (UNKNOWN, GAP):
            end = tokens.pop().end - offset
        tokens.append(Token(offset + start, offset + end, kind, dose))
        end = start
    return tokens[::-1]
