"""A text after some edits, with offsets that lead back to the unchanged input."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable

Span = tuple[int, int]  # start and end
Edit = tuple[int, int, str]  # start, end, and what stands there instead


class Edited:
    """The edited text is `chars`. `span` and `index` translate offsets between it and the input.

    Args:
        text: The text to edit.
        edits: In order, and not overlapping.
        earlier: The step that made `text`, if it is not the input itself.
    """

    def __init__(self, text: str, edits: Iterable[Edit] = (), earlier: "Edited | None" = None):
        self._earlier = earlier if earlier and earlier.moves_offsets else None
        # Where each edit starts and ends in `chars`, and in `text`. The first is an empty one.
        self._starts, self._ends, self._old_starts, self._old_ends = [0], [0], [0], [0]
        self.moves_offsets = self._earlier is not None
        kept: list[str] = []
        done = length = 0
        for start, end, new in edits:
            kept += text[done:start], new
            length += start - done + len(new)
            done = end
            if len(new) != end - start:
                self.moves_offsets = True
                self._starts.append(length - len(new))
                self._ends.append(length)
                self._old_starts.append(start)
                self._old_ends.append(end)
        self.chars = "".join(kept) + text[done:]

    def span(self, start: int, end: int) -> Span:
        """The input offsets of chars[start:end]. A replacement stands for all that it replaced."""
        if not self.moves_offsets:
            return start, end
        span = self._span_before_edits(start, end)
        return self._earlier.span(*span) if self._earlier else span

    def _span_before_edits(self, start: int, end: int) -> Span:
        edit = bisect_right(self._starts, start) - 1
        past = start - self._ends[edit]
        start = self._old_starts[edit] if past < 0 else self._old_ends[edit] + past
        edit = max(bisect_left(self._starts, end) - 1, 0)
        return start, self._old_ends[edit] + max(end - self._ends[edit], 0)

    def index(self, offset: int) -> int:
        """The position in `chars` of an input offset; inside an edit, that of what follows it."""
        if not self.moves_offsets:
            return offset
        if self._earlier:
            offset = self._earlier.index(offset)
        edit = max(bisect_left(self._old_starts, offset) - 1, 0)
        return self._ends[edit] + max(offset - self._old_ends[edit], 0)

    def bound(self, position: int) -> int:
        """The input offset of a boundary between two stretches that cover the text together."""
        return position and self.span(position, position)[0]
