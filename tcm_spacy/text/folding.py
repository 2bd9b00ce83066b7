"""Fold width, case and script one character to one, so that offsets never move.

NFKC is no use here: it turns 10⁹ into 109 and lengthens ℃.
"""

from functools import cache

HAN = "\u3400-\u9fff"

# Variants that OpenCC leaves alone, and signs that are typed for one another.
_VARIANTS = str.maketrans("痠著痺裡妳∶︰﹕﹐﹑｡､〜∼µ−﹪\u3000\xa0", "酸着痹里你:::,、。、~~μ-%  ")


@cache
def _table() -> list[int]:
    from opencc import OpenCC

    table = list(range(0x10000))
    han = range(0x3400, 0xA000)
    # One character a line, so that no phrase rule applies.
    simplified = OpenCC("t2s").convert("\n".join(map(chr, han))).split("\n")
    for code, char in zip(han, simplified, strict=True):
        if char <= "\uffff":  # rarer forms than that are in no font and no lexicon
            table[code] = ord(char)
    for code in range(0x41, 0x5B):
        table[code] = code + 0x20
    for code in range(0xFF01, 0xFF5F):
        table[code] = table[code - 0xFEE0]
    for code, folded in _VARIANTS.items():
        table[code] = folded
    return table


def fold(text: str) -> str:
    """Simplified, half-width, lower-case text of the same length: 肝鬱，ＣＴ becomes 肝郁,ct."""
    return text.translate(_table())
