"""`tcm_terms`: entities from the lexicon, a user's terms, and the tongue and pulse grammar."""

from typing import Any

from spacy.tokens import Doc

from tcm_spacy.components.entities.merging import propose
from tcm_spacy.core.analyses import analysis
from tcm_spacy.core.pipes import RulePipe
from tcm_spacy.text.features import FEATURED_LABELS, in_fixed_order
from tcm_spacy.text.lexicon import Match, Term
from tcm_spacy.text.terms import finder_for


class TermMatcher(RulePipe):
    """Proposes each term that it finds as an entity, and saves the user's terms as its state.

    Args:
        name: The component's name in the pipeline.
        labels: The labels of the built-in terms to report. A user's terms are always reported.
        scorer: The function that `nlp.evaluate` scores the entities with.
    """

    def __init__(self, name: str, labels: list[str], scorer: Any = None) -> None:
        super().__init__(name, [])
        self.scorer = scorer
        self.entity_labels = frozenset(labels)

    def set_state(self, state: Any) -> None:
        self.state = state
        self.finder = finder_for(state)

    def add_terms(self, terms: list[Term]) -> None:
        self.set_state([*self.state, *terms])

    def __call__(self, doc: Doc) -> Doc:
        known = analysis(doc)
        own_terms = self.finder.user.terms
        own, builtin = [], []
        for match in known.terms_of(self.finder):
            if own_terms and self._is_own(known.mention(match.start, match.end), match.normal):
                own.append(match)
            elif match.label in self.entity_labels:
                builtin.append(_ordered(match) if match.label in FEATURED_LABELS else match)
        propose(doc, user=own, lexicon=builtin)
        return doc

    def _is_own(self, chars: str, normal: str) -> bool:
        # The span of a user's herb may include its processing, such as 炒 (fried).
        return any(term[3] == normal for term in self.finder.user.occurrences(chars))


def _ordered(match: Match) -> Match:
    return Match(match.start, match.end, match.label, in_fixed_order(match.normal, match.label))
