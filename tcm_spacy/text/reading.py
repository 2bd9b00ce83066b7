"""The characters that the models read: the text without hard line wraps or runs of whitespace."""

import re
from collections.abc import Iterator

from tcm_spacy.text.edits import Edit, Edited
from tcm_spacy.text.edits import Span as Span
from tcm_spacy.text.folding import HAN

_INVISIBLE = "\u200b\u200c\u200d\u2060\ufeff\xad"
# Any run of blanks but a single space, which stays as it is.
_BLANKS = re.compile(rf"[\s{_INVISIBLE}](?:[\s{_INVISIBLE}]+|(?<! ))")
_LINE_END = re.compile(r"\r\n|[\r\n]")
_WRAP = re.compile(rf"[ \t]*[\r\n]\s*|[{_INVISIBLE}]")
_HAN_PAIR = re.compile(f"[{HAN}]{{2}}")


class Reading(Edited):
    """`chars` is folded text with each run of blanks cut to one.

    A single line break between two Chinese characters goes altogether, so that a term broken
    by a wrap is found whole.

    Args:
        folded: The folded text.
        cleaning: How that text was made from the input, if markup was taken out of it.
    """

    def __init__(self, folded: str, cleaning: Edited | None = None) -> None:
        super().__init__(folded, _blanks(folded), cleaning)
        self._cleaning = cleaning

    def typed(self, text: str, start: int, end: int) -> str:
        """Return chars[start:end] as it was spelt in the input `text`, without markup or wraps."""
        if not self.moves_offsets and not self._cleaning:
            return text[start:end]
        first, last = self._span_before_edits(start, end)
        typed = (self._cleaning.chars if self._cleaning else text)[first:last]
        return typed if last - first == end - start else _WRAP.sub("", typed)


def _blanks(folded: str) -> Iterator[Edit]:
    for found in _BLANKS.finditer(folded):
        start, end = found.span()
        breaks = len(_LINE_END.findall(found[0]))
        is_wrap = breaks == 1 and _HAN_PAIR.fullmatch(
            folded[start - 1 : start] + folded[end : end + 1]
        )
        if is_wrap or not found[0].strip(_INVISIBLE):
            yield start, end, ""
        else:
            yield start, end, "\n" if breaks else " "
