"""`tcm_spacy.Tokenizer.v1`: lexicon terms, and ordinary words between them."""

import json
from collections.abc import Iterable, Iterator
from itertools import pairwise, starmap
from typing import Any

import numpy as np
from spacy.tokens import Doc
from spacy.vocab import Vocab

from tcm_spacy.core.analyses import remember
from tcm_spacy.core.saving import Saved, json_bytes
from tcm_spacy.text.analysis import Analysis
from tcm_spacy.text.labels import labels_with
from tcm_spacy.text.lexicon import Term
from tcm_spacy.text.segmentation import piece_bounds
from tcm_spacy.text.terms import finder_for

# Built-in terms of these kinds are often phrases (呼吸|困难): one entity, but several words.
_PHRASE_LABELS = labels_with("phrase")


class Tokenizer(Saved):
    def __init__(self, vocab: Vocab, user_terms: Iterable[Any] = ()) -> None:
        self.vocab = vocab
        self._set_terms(list(user_terms))

    def _set_terms(self, user_terms: list[Any]) -> None:
        self.user_terms = user_terms
        self._finder = finder_for(user_terms)

    def add_terms(self, terms: list[Term]) -> None:
        self._set_terms([*self.user_terms, *terms])

    def __call__(self, text: str) -> Doc:
        known = Analysis(text)
        folded, own_terms = known.folded, self._finder.user.terms
        whole, phrases = [], []
        for start, end, label, _ in known.terms_of(self._finder):
            if (
                label in _PHRASE_LABELS
                and end - start > 2
                and folded[start:end].isalpha()
                and folded[start:end] not in own_terms
            ):
                phrases.append((start, end))
            else:
                whole.append((start, end))
        if own_terms:
            own = (span for span in whole if known.mention(*span) in own_terms)
            known.unsplittable = frozenset(at for start, end in own for at in range(start + 1, end))
        pieces = list(starmap(slice, pairwise(piece_bounds(known.cuts, whole, phrases))))
        words, norms = [text[piece] for piece in pieces], [folded[piece] for piece in pieces]
        spaces = [False] * len(words)
        if " " in text:
            words, norms, spaces = _attach_spaces(words, norms)
        doc = Doc(self.vocab, words=words, spaces=spaces)
        hashes: Any = np.fromiter(map(self.vocab.strings.add, norms), np.uint64, len(norms))
        doc.from_array(["NORM"], hashes)
        remember(doc, known)
        return doc

    def pipe(self, texts: Iterable[str], batch_size: int = 1000) -> Iterator[Doc]:
        return map(self, texts)

    def files(self) -> dict[str, bytes]:
        return {"terms.json": json_bytes(self.user_terms)}

    def restore(self, files: dict[str, bytes]) -> None:
        self._set_terms(json.loads(files["terms.json"]))


def _attach_spaces(words: list[str], norms: list[str]) -> tuple[list[str], list[str], list[bool]]:
    """As everywhere in spaCy, one space after a word belongs to that word."""
    kept_words: list[str] = []
    kept_norms: list[str] = []
    spaces: list[bool] = []
    for word, norm in zip(words, norms, strict=True):
        if word[0] == " " and spaces:
            spaces[-1] = True
            word, norm = word[1:], norm[1:]
        if word:
            kept_words.append(word)
            kept_norms.append(norm)
            spaces.append(False)
    return kept_words, kept_norms, spaces
