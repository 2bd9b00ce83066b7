"""Cut text into words around terms that are already known."""

import re
from collections.abc import Iterable

from tcm_spacy.text.folding import HAN
from tcm_spacy.text.jieba import jieba
from tcm_spacy.text.lexicon import Match

_PIECE = re.compile(
    rf"""
    次/(?:分钟?|min|[日天])
    | (?:(?!次/)[{HAN}])++
    | [×x*]10(?:[\^~]\d{{1,2}}|[⁰¹²³⁴⁵⁶⁷⁸⁹]+|9|12)/l
    | \d+(?:\.\d+)?
    | [a-zμ]+(?:/[a-zμ]+)*
    | \s+
    | .
    """,
    re.VERBOSE,
)


def segment(folded: str, terms: Iterable[Match]) -> list[str]:
    """Pieces that join up to `folded`: terms, words, numbers, units, signs and blanks."""
    cut = jieba().cut
    pieces: list[str] = []
    done = 0
    for start, end, _, _ in (*terms, (len(folded), len(folded), "", "")):
        if done < start:
            for piece in _PIECE.findall(folded, done, start):
                if len(piece) > 1 and piece[1] >= "\u3400":
                    pieces += cut(piece)
                else:
                    pieces.append(piece)
        pieces.append(folded[start:end])
        done = end
    return pieces[:-1]
