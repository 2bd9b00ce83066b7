"""A text after some edits, with offsets that lead back to the unchanged input."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable

Span = tuple[int, int]  # start and end
Edit = tuple[int, int, str]  # start, end, and what stands there instead


class Moved(str):
    """New text that stood elsewhere in the old, at the offset `source`, and points there."""

    source: int

    @classmethod
    def of(cls, text: str, start: int, end: int) -> "Moved":
        moved = cls(text[start:end])
        moved.source = start
        return moved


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
        self._sources: dict[int, int] = {}  # of the edits that move text, by their number
        self.moves_offsets: bool = self._earlier is not None
        kept: list[str] = []
        done = length = 0
        for start, end, new in edits:
            kept += text[done:start], new
            length += start - done + len(new)
            done = end
            if len(new) != end - start:
                self.moves_offsets = True
                if isinstance(new, Moved):
                    self._sources[len(self._starts)] = new.source
                self._starts.append(length - len(new))
                self._ends.append(length)
                self._old_starts.append(start)
                self._old_ends.append(end)
        self.chars = "".join(kept) + text[done:]
        self._old_length = len(text)
        self._moves = sorted((source, edit) for edit, source in self._sources.items())

    def span(self, start: int, end: int) -> Span:
        """The input offsets of chars[start:end]. A replacement stands for all that it replaced."""
        if not self.moves_offsets:
            return start, end
        span = self._span_before_edits(start, end)
        return self._earlier.span(*span) if self._earlier else span

    def _span_before_edits(self, start: int, end: int) -> Span:
        edit = bisect_right(self._starts, start) - 1
        if start >= self._ends[edit]:
            first = self._old_ends[edit] + start - self._ends[edit]
        elif edit in self._sources:
            first = self._sources[edit] + start - self._starts[edit]
        else:
            first = self._old_starts[edit]
        edit = (bisect_left(self._starts, end) or 1) - 1
        if end > self._ends[edit]:
            last = self._old_ends[edit] + end - self._ends[edit]
        elif edit in self._sources:
            last = self._sources[edit] + end - self._starts[edit]
        else:
            last = self._old_ends[edit]
        return first, max(first, last)

    def index(self, offset: int) -> int:
        """The position in `chars` of an input offset; inside an edit, that of what follows it."""
        if not self.moves_offsets:
            return offset
        if self._earlier:
            offset = self._earlier.index(offset)
        if offset >= self._old_length:
            return len(self.chars)
        if self._moves and (move := bisect_left(self._moves, (offset + 1, 0))):
            source, edit = self._moves[move - 1]
            if (position := self._starts[edit] + offset - source) <= self._ends[edit]:
                return position
        edit = (bisect_left(self._old_starts, offset) or 1) - 1
        return self._ends[edit] + max(offset - self._old_ends[edit], 0)

    def bound(self, position: int) -> int:
        """The input offset of a boundary between two stretches that cover the text together."""
        return position and self.span(position, position)[0]
