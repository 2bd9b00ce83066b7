"""Add a user's own terms to one pipeline."""

from collections.abc import Iterable, Sequence
from copy import copy
from pathlib import Path
from typing import Any

from spacy.language import Language

from tcm_spacy.core.pipes import own_copy
from tcm_spacy.text.lexicon import make_term, read_terms


def add_terms(nlp: Language, terms: str | Path | Iterable[Sequence[str]]) -> None:
    """Teach the tokenizer and `tcm_terms` more terms. They are saved with the pipeline.

    Args:
        nlp: The pipeline to change. Another one that shares its components stays as it was.
        terms: Rows of (text, label) or (text, label, normal form), or a file of such lines.
    """
    added = list(read_terms(terms) if isinstance(terms, str | Path) else map(make_term, terms))
    readers: list[Any] = [
        own_copy(nlp, name) for name, pipe in nlp.components if hasattr(pipe, "add_terms")
    ]
    if hasattr(nlp.tokenizer, "add_terms"):
        nlp.tokenizer = copy(nlp.tokenizer)
        readers.append(nlp.tokenizer)
    if not readers:
        raise ValueError("This pipeline has nothing that reads terms: nlp.add_pipe('tcm_terms').")
    for reader in readers:
        reader.add_terms(added)
