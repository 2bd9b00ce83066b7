"""Read the words for processing and origin that are written around the name of a herb."""

from functools import lru_cache
from typing import NamedTuple

from tcm_spacy.text.jieba import jieba
from tcm_spacy.text.lexicon import Lexicon
from tcm_spacy.text.word_lists import WordLists, installed

LONGEST_AFFIX = 3
MOST_AFFIXES = 3


class HerbName(NamedTuple):
    normal: str
    processing: str | None


class _Affix(NamedTuple):
    is_processing: bool
    anywhere: bool


@lru_cache(maxsize=16)
def _affixes(side: str, lists: WordLists | None) -> dict[str, _Affix]:
    return {
        affix: _Affix(kind == "processing", where == "anywhere")
        for row_side, kind, where, affixes in (lists or installed()).rows("herb_affixes.tsv")
        if row_side == side
        for affix in affixes.split("|")
    }


@lru_cache(maxsize=16384)
def parse_herb(name: str, lexicon: Lexicon, lists: WordLists | None = None) -> HerbName | None:
    """Split a name into its herb and its processing, or return None if it holds no known herb.

    麸炒白术 is the herb 白术, fried with bran (麸炒). The longest known name wins, so 生地黄
    is a herb of its own, and not 地黄 with the processing 生 (raw).
    """
    if len(name) > 8 + LONGEST_AFFIX * MOST_AFFIXES:
        return None
    for size in range(len(name), 1, -1):
        for start in range(len(name) - size + 1):
            term = lexicon.terms.get(name[start : start + size])
            if term is None or term.label != "HERB":
                continue
            before = _processing(name[:start], _affixes("prefix", lists))
            after = _processing(name[start + size :], _affixes("suffix", lists))
            if before is not None and after is not None:
                within = _processing_in_alias(name[start : start + size], term.normal, lists)
                return HerbName(term.normal, before + within + after or None)
    return None


def is_processing_word(chars: str) -> bool:
    """Whether the characters name only ways of processing a herb, such as 麸炒 (bran-fried)."""
    return _processing(chars, _affixes("prefix", None) | _affixes("suffix", None)) == chars


def _processing(chars: str, affixes: dict[str, _Affix]) -> str | None:
    """The processing in a run of affixes, or None if it holds anything else."""
    if not chars:
        return ""
    for size in range(min(LONGEST_AFFIX, len(chars)), 0, -1):
        affix = affixes.get(chars[:size])
        if affix and (rest := _processing(chars[size:], affixes)) is not None:
            return chars[:size] * affix.is_processing + rest
    return None


def _processing_in_alias(alias: str, normal: str, lists: WordLists | None) -> str:
    """The processing inside a listed alias, such as 炙 (honey-fried) in 炙草, which is 甘草."""
    heads = (alias[:size] for size in range(min(LONGEST_AFFIX, len(alias) - 1), 0, -1))
    for side, ends in (("prefix", heads), ("suffix", [alias[-1]])):
        for end in ends:
            affix = _affixes(side, lists).get(end)
            if affix == (True, True) and end not in normal:
                return end
    return ""


def affix_edges(lists: WordLists) -> tuple[frozenset[str], frozenset[str]]:
    """The characters before and after a herb that make `widen` worth calling."""
    before = (word[-1] for word, affix in _affixes("prefix", lists).items() if affix.anywhere)
    after = (word[0] for word, affix in _affixes("suffix", lists).items() if affix.anywhere)
    return frozenset(before), frozenset(after)


def widen(
    chars: str, start: int, end: int, floor: int, ceiling: int, lists: WordLists
) -> tuple[int, int]:
    """Grow a herb's span over its affixes, within chars[floor:ceiling]."""
    prefixes, suffixes = _affixes("prefix", lists), _affixes("suffix", lists)
    for _ in range(MOST_AFFIXES):
        for size in range(min(LONGEST_AFFIX, start - floor), 0, -1):
            affix = prefixes.get(chars[start - size : start])
            if affix and affix.anywhere and not _ends_a_word(chars, start - size, floor):
                start -= size
                break
        else:
            break
    for size in range(min(2, ceiling - end), 0, -1):
        affix = suffixes.get(chars[end : end + size])
        if affix and affix.anywhere:
            return start, end + size
    return start, end


def _ends_a_word(chars: str, at: int, floor: int) -> bool:
    """Whether an affix belongs to the word before it, as 生 (raw) does in 医生 (doctor).

    It never belongs to a unit or to a verb of prescribing, even if jieba knows such a word.
    """
    return (
        at > floor
        and chars[at - 1] not in "克钱分两加用"
        and jieba().has_word(chars[at - 1 : at + 1])
    )
