"""Add a user's own terms to one pipeline."""

from collections.abc import Iterable, Sequence
from pathlib import Path

from spacy.language import Language

from tcm_spacy.architectures.pipes import own_copy
from tcm_spacy.components.terms import TermMatcher
from tcm_spacy.text.lexicon import make_term, read_terms
from tcm_spacy.tokenizer import Tokenizer


def add_terms(nlp: Language, terms: str | Path | Iterable[Sequence[str]]) -> None:
    """Add (text, label[, normal form]) rows, or a file of them, to the tokenizer and tcm_terms.

    They are saved with `nlp`, and reach no other pipeline.
    """
    added = list(read_terms(terms) if isinstance(terms, str | Path) else map(make_term, terms))
    matchers = [(name, pipe) for name, pipe in nlp.components if isinstance(pipe, TermMatcher)]
    if not matchers and not isinstance(nlp.tokenizer, Tokenizer):
        raise ValueError("This pipeline has nothing that reads terms: nlp.add_pipe('tcm_terms').")
    if isinstance(nlp.tokenizer, Tokenizer):
        nlp.tokenizer = Tokenizer(nlp.vocab, [*nlp.tokenizer.user_terms, *added])
    for name, matcher in matchers:
        own_copy(nlp, name).set_state([*matcher.state, *added])
