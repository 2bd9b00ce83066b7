"""Text as a reader takes it in: without hard line wraps or runs of whitespace."""

import re
from bisect import bisect_left, bisect_right

from tcm_spacy.text.folding import HAN

Span = tuple[int, int]  # start and end

_INVISIBLE = "\u200b\u200c\u200d\u2060\ufeff"
_BLANKS = re.compile(rf"[\s{_INVISIBLE}]+")
_LINE_END = re.compile(r"\r\n|[\r\n]")
_HAN_PAIR = re.compile(f"[{HAN}]{{2}}")


class Reading:
    """`chars` is the text with each run of blanks cut to one, and offsets map both ways.

    A single line break between two Chinese characters goes altogether, so that a term broken
    by a wrap reads as one.
    """

    def __init__(self, folded: str) -> None:
        kept: list[str] = []
        # From each of these positions on, `chars` and the input run in step.
        self._starts, self._offsets = [0], [0]
        done = length = 0
        for blank in _BLANKS.finditer(folded):
            start, end = blank.span()
            if blank[0] == " ":
                continue
            stand_in = _stand_in(blank[0], folded[start - 1 : start] + folded[end : end + 1])
            kept += folded[done:start], stand_in
            length += start - done + len(stand_in)
            done = end
            self._starts.append(length)
            self._offsets.append(end)
        self.chars = "".join(kept) + folded[done:]
        self.moves_offsets = len(self.chars) != len(folded)

    def span(self, start: int, end: int) -> tuple[int, int]:
        """The input offsets of chars[start:end]."""
        if not self.moves_offsets:
            return start, end
        first = bisect_right(self._starts, start) - 1
        last = max(bisect_left(self._starts, end) - 1, 0)
        return (
            self._offsets[first] + start - self._starts[first],
            self._offsets[last] + end - self._starts[last],
        )

    def index(self, offset: int) -> int:
        """The position in `chars` of an input offset; inside dropped blanks, of what follows."""
        run = bisect_right(self._offsets, offset) - 1
        index = self._starts[run] + offset - self._offsets[run]
        return min(index, self._starts[run + 1]) if run + 1 < len(self._starts) else index


def _stand_in(blank: str, neighbours: str) -> str:
    breaks = len(_LINE_END.findall(blank))
    if not blank.strip(_INVISIBLE) or (breaks == 1 and _HAN_PAIR.fullmatch(neighbours)):
        return ""
    return "\n" if breaks else " "
