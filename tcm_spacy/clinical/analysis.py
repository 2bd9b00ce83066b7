"""What several components need to know about one text, each part worked out once."""

from functools import cached_property
from itertools import pairwise

from tcm_spacy.clinical import layout
from tcm_spacy.clinical.quantities.doubts import unnamed
from tcm_spacy.clinical.quantities.grammar import find_quantities
from tcm_spacy.clinical.quantities.mentions import find_mentions
from tcm_spacy.clinical.quantities.quantity import Mention, Quantity
from tcm_spacy.clinical.terms import TermFinder, builtin_finder
from tcm_spacy.schema.layout import Section, Visit
from tcm_spacy.text.folding import fold
from tcm_spacy.text.lexicon import Match
from tcm_spacy.text.reading import Reading
from tcm_spacy.text.segmentation import piece_bounds, word_cuts


class Analysis:
    """Offsets are into `text`. Nothing here depends on a tokenizer or on users' terms."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.folded = fold(text)

    @cached_property
    def reading(self) -> Reading:
        return Reading(self.folded)

    @cached_property
    def terms_in_reading(self) -> list[Match]:
        """Built-in terms, with offsets into `reading.chars`."""
        return builtin_finder().find(self.reading.chars)

    @cached_property
    def terms(self) -> list[Match]:
        return self._in_text(self.terms_in_reading)

    def terms_of(self, finder: TermFinder) -> list[Match]:
        """The terms that a finder with a user's additions sees."""
        return self._in_text(finder.find(self.reading.chars)) if finder.user else self.terms

    def _in_text(self, matches: list[Match]) -> list[Match]:
        if not self.reading.moves_offsets:
            return matches
        span = self.reading.span
        return [Match(*span(start, end), label, normal) for start, end, label, normal in matches]

    @cached_property
    def cuts(self) -> bytes:
        return word_cuts(self.folded, self.terms)

    @cached_property
    def words(self) -> list[tuple[int, int]]:
        """Start and end of each word, with every term whole and no blanks."""
        bounds = piece_bounds(self.cuts, (term[:2] for term in self.terms))
        return [word for word in pairwise(bounds) if not self.folded[word[0]].isspace()]

    @cached_property
    def quantities(self) -> list[Quantity]:
        """These, their mentions and the unnamed among them have offsets into `reading.chars`."""
        return find_quantities(self.reading.chars)

    @cached_property
    def quantity_mentions(self) -> list[Mention]:
        return find_mentions(self.reading.chars, self.quantities)

    @cached_property
    def unnamed_quantities(self) -> list[Quantity]:
        return unnamed(self.reading.chars, self.quantities, self.quantity_mentions)

    @cached_property
    def sentences(self) -> list[tuple[int, int]]:
        return layout.sentences(self.folded)

    @cached_property
    def visits(self) -> list[Visit]:
        return layout.visits(self.text, self.folded)

    @cached_property
    def sections(self) -> list[Section]:
        return layout.sections(self.folded, self.sentences, self.visits)
