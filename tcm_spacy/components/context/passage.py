"""The text as cues are looked for in it: cleaned, with a mark where each line begins."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable
from functools import cached_property

from tcm_spacy.components.context.cues import Found
from tcm_spacy.text.analysis import Analysis, once_per_text
from tcm_spacy.text.reading import Span
from tcm_spacy.text.sentences import CLAUSE_ENDS, SENTENCE_ENDS

ITEM = "\x01"  # stands for each character of a span, so that no cue is found inside one
NEW_LINE = "\x02"  # a line break that the writer made; one that a hard wrap made is just a blank
SENTENCE_END = re.compile(f"[{SENTENCE_ENDS}{NEW_LINE}]")
CLAUSE_END = re.compile(rf"[{CLAUSE_ENDS}{NEW_LINE}]|(?<!\d)\.|\.(?!\d)")
NUMBER = r"[\d.一二两三四五六七八九十半数几多]{1,5}"
DURATION = rf"[约近已达]?{NUMBER}[余多+]?个?多?(?:年|月|周|天|日|载|小时|星期)[余多半]?"


class Passage:
    """`chars` is `known.reading.chars` with the writer's own line breaks put back as NEW_LINE."""

    def __init__(self, known: Analysis) -> None:
        self._text, self._reading = known.text, known.reading
        self._terms = known.terms_in_reading
        chars = self._reading.chars
        self._added: list[int] = []  # the places in the reading before which a mark was added
        pieces, done = [], 0
        has_lines = self._reading.moves_offsets or "\n" in chars
        for start, _ in known.sentences[1:] if has_lines else ():
            at = self._reading.index(start)
            if at > done and chars[at - 1] == "\n":
                pieces.append(chars[done : at - 1])
            elif at > done and chars[at - 1].isalnum():
                pieces.append(chars[done:at])
                self._added.append(at)
            else:
                continue
            done = at
        self.chars = NEW_LINE.join([*pieces, chars[done:]])
        self._marks = [at + earlier for earlier, at in enumerate(self._added)]

    def spans_of(self, spans: Iterable[Span]) -> list[Span]:
        """The places in `chars` of spans of the input text."""
        if self._reading.moves_offsets:
            index = self._reading.index
            spans = ((index(start), index(end)) for start, end in spans)
        return self._from_reading(spans)

    def _from_reading(self, spans: Iterable[Span]) -> list[Span]:
        if not self._added:
            return list(spans)
        added = self._added
        return [
            (first := start + bisect_right(added, start), max(first, end + bisect_left(added, end)))
            for start, end in spans
        ]

    def in_reading(self, at: int) -> int:
        return at - bisect_left(self._marks, at)

    def typed(self, found: Found) -> str:
        """A cue as it was spelt in the input text."""
        start, end = self.in_reading(found.start), self.in_reading(found.end)
        return self._reading.typed(self._text, start, end)

    @cached_property
    def terms(self) -> list[tuple[Span, str]]:
        """The place and the label of each term of the lexicon."""
        spans = self._from_reading([term[:2] for term in self._terms])
        return [(span, term.label) for span, term in zip(spans, self._terms, strict=True)]

    @cached_property
    def without_terms(self) -> str:
        """`chars` with its terms masked, since the herb 知母 is no mother and 无汗 no denial."""
        return mask(self.chars, (span for span, label in self.terms if label != "POPULATION"))


@once_per_text
def passage_of(known: Analysis) -> Passage:
    return Passage(known)


def mask(chars: str, spans: Iterable[Span]) -> str:
    """Replace spans, which are in order and do not overlap, with ITEM."""
    pieces: list[str] = []
    done = 0
    for start, end in spans:
        pieces += chars[done:start], ITEM * (end - start)
        done = end
    return "".join(pieces) + chars[done:]


def scope_end(chars: str, found: Found, limit: int) -> int:
    """Where the clause or the sentence of a forward cue ends, or `limit` if that comes first."""
    boundary = SENTENCE_END if found.cue.scope == "sentence" else CLAUSE_END
    stop = boundary.search(chars, found.end, limit)
    return stop.start() if stop else limit
