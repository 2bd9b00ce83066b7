"""What several components need to know about one text. Each part is worked out only once."""

from collections.abc import Callable
from functools import cached_property, lru_cache, wraps
from itertools import pairwise
from typing import Any, TypeVar

from tcm_spacy.text.edits import Edited, Span
from tcm_spacy.text.folding import fold
from tcm_spacy.text.lexicon import Match
from tcm_spacy.text.pasted import cleaned
from tcm_spacy.text.reading import Reading
from tcm_spacy.text.segmentation import piece_bounds, word_cuts
from tcm_spacy.text.sentences import sentences
from tcm_spacy.text.terms import TermFinder, finder_from
from tcm_spacy.text.word_lists import WordLists, installed

T = TypeVar("T")
_BOUNDARIES = "boundaries.safetensors"


class Analysis:
    """The terms, words and sentences of a text, whatever tokenizer the pipeline has.

    The text has three forms. `folded` has standard characters and the same length. `clean` is also
    without markup and stray spaces. `reading.chars`, which the models see, is also without hard
    line wraps. Offsets are into `text` unless a name says otherwise. A user's terms play no part.

    Args:
        text: The input, which is never changed.
        lists: The word lists to read it with. By default they are the installed ones.
    """

    def __init__(self, text: str, lists: WordLists | None = None) -> None:
        self.text = text
        self.lists = lists or installed()
        self.memo: dict[Any, Any] = {}
        # For results in the offsets of `reading`, which `clean` and `under` can share.
        self.reading_memo: dict[Any, Any] = {}
        # The offsets inside a user's terms, which our tokenizer has made one token each.
        self.unsplittable: frozenset[int] = frozenset()

    def under(self, lists: WordLists | None) -> "Analysis":
        """Return the same text, analysed with the word lists that a trained component saved."""
        if lists is None or _read_alike(lists, self.lists):
            return self
        key = finder_from(lists), lists.files.get(_BOUNDARIES)
        if key not in self.memo:
            other = self.memo[key] = Analysis(self.text, lists)
            other.folded, other.cleaning, other.reading = self.folded, self.cleaning, self.reading
            other.reading_memo = self.reading_memo
        return self.memo[key]

    @cached_property
    def folded(self) -> str:
        return fold(self.text)

    @cached_property
    def cleaning(self) -> Edited | None:
        """How the text reads without HTML, LaTeX and stray spaces; None if it has none."""
        return cleaned(self.text, self.folded)

    @cached_property
    def _clean(self) -> "Analysis":
        assert self.cleaning
        clean = Analysis(self.cleaning.chars, self.lists)
        clean.cleaning, clean.reading_memo = None, self.reading_memo
        return clean

    @property
    def clean(self) -> "Analysis":
        """The Analysis of the cleaned text, which is this one unless the text was pasted.

        A rule that reads `folded` should read that of `clean`, and translate its offsets with
        `to_clean` and `from_clean`. `reading`, `terms` and `sentences` are already cleaned.
        """
        return self._clean if self.cleaning else self

    def to_clean(self, offset: int) -> int:
        """The offset in `clean.text` of an offset in this text."""
        return self.cleaning.index(offset) if self.cleaning else offset

    def from_clean(self, start: int, end: int) -> Span:
        """The offsets in this text of clean.text[start:end]."""
        return self.cleaning.span(start, end) if self.cleaning else (start, end)

    def typed(self, start: int, end: int) -> str:
        """text[start:end] without markup, stray spaces or hard wraps."""
        reading = self.reading
        return reading.typed(self.text, reading.index(start), reading.index(end))

    @cached_property
    def reading(self) -> Reading:
        return Reading(self.clean.folded, self.cleaning)

    def mention(self, start: int, end: int) -> str:
        """The characters of `reading` that stand for text[start:end]."""
        reading = self.reading
        return reading.chars[reading.index(start) : reading.index(end)]

    @cached_property
    def terms_in_reading(self) -> list[Match]:
        """Built-in terms, with offsets into `reading.chars`."""
        return finder_from(self.lists).find(self.reading.chars)

    @cached_property
    def terms(self) -> list[Match]:
        return self._in_text(self.terms_in_reading)

    def terms_of(self, finder: TermFinder) -> list[Match]:
        """Return the terms that `finder` finds, which may include a user's own."""
        return self._in_text(finder.find(self.reading.chars)) if finder.user else self.terms

    def _in_text(self, matches: list[Match]) -> list[Match]:
        if not self.reading.moves_offsets:
            return matches
        span = self.reading.span
        return [Match(*span(start, end), label, normal) for start, end, label, normal in matches]

    @cached_property
    def cuts(self) -> bytes:
        """A byte for each offset: 1 where a word starts or ends, and 0 inside a word."""
        return word_cuts(self.folded, self.terms, self.lists)

    @cached_property
    def words(self) -> list[tuple[int, int]]:
        """The start and end of each word. Every term is one word, and blanks are left out."""
        bounds = piece_bounds(self.cuts, (term[:2] for term in self.terms))
        return [word for word in pairwise(bounds) if not self.folded[word[0]].isspace()]

    @cached_property
    def sentences(self) -> list[tuple[int, int]]:
        if not self.cleaning:
            return sentences(self.folded)
        starts = {self.cleaning.bound(start) for start, _ in self.clean.sentences}
        return list(pairwise(sorted({0, *starts, len(self.text)})))


@lru_cache(maxsize=32)
def _read_alike(saved: WordLists, current: WordLists) -> bool:
    boundaries = current.files.get(_BOUNDARIES)
    same_words = saved.files.get(_BOUNDARIES, boundaries) == boundaries
    return same_words and finder_from(saved) is finder_from(current)


def once_per_text(work: Callable[[Analysis], T]) -> Callable[[Analysis], T]:
    """Decorate a function of an Analysis, so that it runs only once for each text."""

    @wraps(work)
    def remembered(known: Analysis) -> T:
        if work not in known.memo:
            known.memo[work] = work(known)
        return known.memo[work]

    return remembered
