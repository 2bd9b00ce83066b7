"""Fold width, case, script and old forms one character to one, so that offsets never move.

Unicode's NFKC cannot be applied to a whole text: it turns 10⁹ into 109 and lengthens ℃.
"""

from functools import cache
from unicodedata import normalize

import numpy as np
from numpy.typing import NDArray

from tcm_spacy.text.tables import DATA, data_rows

HAN = "\u3400-\u9fff"  # the Chinese characters, for use in a regular expression
VARIANTS = DATA / "variants.tsv"

# Variants that the tables leave alone, and signs that are typed for one another.
_TYPED_ALIKE = str.maketrans(
    "痠著痺裡妳淸靑虗鬰胷癎∶︰﹕﹐﹑｡､〜∼µ−﹪\u3000\xa0", "酸着痹里你清青虚郁胸痫:::,、。、~~μ-%  "
)
# The blocks in which NFKC changes only how a character is drawn.
_OTHER_SHAPES = (
    range(0x2000, 0x200B),  # spaces of other widths
    range(0x202F, 0x2030),
    range(0xF900, 0xFB00),  # compatibility ideographs
    range(0xFE50, 0xFE6C),  # small punctuation
    range(0xFF01, 0xFF5F),  # full-width ASCII
    range(0x1D400, 0x1D800),  # the letters and digits of equations
    range(0x2F800, 0x2FA1E),  # more compatibility ideographs
)


@cache
def _table() -> NDArray[np.uint32]:
    from opencc import OpenCC

    table: dict[int, int] = {}
    han = range(0x3400, 0xA000)
    # One character a line, so that no phrase rule applies.
    simplified = OpenCC("t2s").convert("\n".join(map(chr, han))).split("\n")
    for code, char in zip(han, simplified, strict=True):
        if code != ord(char) <= 0xFFFF:  # rarer forms than that are in no font and no lexicon
            table[code] = ord(char)
    for code in range(ord("A"), ord("Z") + 1):
        table[code] = code + 0x20
    for standard, variants in data_rows(VARIANTS):
        for variant in variants:
            table[ord(variant)] = ord(standard)
    for block in _OTHER_SHAPES:
        for code in block:
            table[code] = ord(normalize("NFKC", chr(code)))
    for code, folded in _TYPED_ALIKE.items():
        table[code] = folded
    every = np.arange(0x110000, dtype="<u4")
    changed = np.array(list(table))
    every[changed] = list(table.values())
    # One step may lead to another, as from full-width Ａ to A to a.
    while (every[changed] != (further := every[every[changed]])).any():
        every[changed] = further
    return every


def fold(text: str) -> str:
    """Return simplified, half-width, lower-case text of the same length.

    For example, 肝鬱，ＣＴ becomes 肝郁,ct, and the radical ⼝ of a PDF becomes the character 口.
    """
    codes = np.frombuffer(text.encode("utf-32-le", "surrogatepass"), "<u4")
    return _table().take(codes).tobytes().decode("utf-32-le", "surrogatepass")
