"""Cut text into words around terms that are already known."""

import re
from collections.abc import Iterable
from functools import lru_cache
from itertools import compress

import numpy as np
from numpy.typing import NDArray

from tcm_spacy.text.boundaries import word_gaps
from tcm_spacy.text.lexicon import Match
from tcm_spacy.text.word_lists import WordLists, installed

# These are never cut: rates such as 次/分 (per minute), ×10^9/L, numbers, Latin words and blanks.
_UNBROKEN = re.compile(
    r"""
    (?=[次×x*\da-zμ\s])(?:
    次/(?:分钟?|min|[日天])
    | [×x*]10(?:[\^~]\d{1,2}|[⁰¹²³⁴⁵⁶⁷⁸⁹]+|9|12)/l
    | \d+(?:\.\d+)?
    | [a-zμ]+(?:/[a-zμ]+)*
    | \s+
    )""",
    re.VERBOSE,
)


def han_gaps(folded: str) -> NDArray[np.bool_]:
    """Return, for each gap between two characters, whether both are Chinese."""
    codes = np.frombuffer(folded.encode("utf-32-le"), dtype="<u4")
    is_han = codes - 0x3400 <= 0x9FFF - 0x3400  # lower codes wrap round
    return is_han[:-1] & is_han[1:]


def term_gaps(length: int, terms: Iterable[Match]) -> NDArray[np.bool_]:
    """Return, for each gap between two characters, whether it is inside a term."""
    inside = bytearray(length - 1)
    for start, end, _, _ in terms:
        inside[start : end - 1] = b"\1" * (end - start - 1)
    return np.frombuffer(inside, dtype=np.bool_)


def word_cuts(folded: str, terms: Iterable[Match], lists: WordLists | None = None) -> bytes:
    """Return a byte for each offset: 1 at the edge of a word, number, unit, sign or run of blanks.

    Args:
        folded: The folded text.
        terms: The terms in it, which the model takes as a hint.
        lists: The word lists that hold the model's weights. By default they are the installed ones.
    """
    if len(folded) < 2:
        return b"\1" * (len(folded) + 1)
    gaps = word_gaps(folded, term_gaps(len(folded), terms), lists or installed()) | ~han_gaps(
        folded
    )
    unbroken = (match.span() for match in _UNBROKEN.finditer(folded))
    return bytes(_keep_whole(b"\1" + gaps.tobytes() + b"\1", unbroken))


@lru_cache(maxsize=64)
def _whole(length: int) -> bytes:
    """The cuts of one word: at both its ends, and nowhere between."""
    return b"\1" + bytes(length - 1) + b"\1"


def _keep_whole(cuts: bytes, spans: Iterable[tuple[int, int]]) -> bytearray:
    kept = bytearray(cuts)
    for start, end in spans:
        kept[start : end + 1] = _whole(end - start)
    return kept


def piece_bounds(
    cuts: bytes, whole: Iterable[tuple[int, int]], phrases: Iterable[tuple[int, int]] = ()
) -> list[int]:
    """Return the offsets between tokens, with 0 and the end of the text.

    Args:
        cuts: What `word_cuts` returned.
        whole: Spans that must each be one token.
        phrases: Spans that must start and end between tokens, but may hold several.
    """
    kept = _keep_whole(cuts, whole)
    for start, end in phrases:
        kept[start] = kept[end] = 1
    return list(compress(range(len(kept)), kept))
