"""`tcm_spacy.Tokenizer.v1`: lexicon terms, and ordinary words between them."""

import json
import operator
import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator
from itertools import accumulate, compress, pairwise
from typing import Any

import numpy as np
from spacy.attrs import NORM
from spacy.tokens import Doc
from spacy.vocab import Vocab

from tcm_spacy.core.analyses import remember
from tcm_spacy.core.saving import Saved, json_bytes
from tcm_spacy.text.analysis import Analysis
from tcm_spacy.text.labels import labels_with
from tcm_spacy.text.lexicon import Term
from tcm_spacy.text.segmentation import piece_bounds
from tcm_spacy.text.terms import finder_for

# A built-in term with one of these labels is one entity, but may be several words, such as
# 呼吸|困难 (breathing|difficulty).
_PHRASE_LABELS = labels_with("phrase")
_SPACE = re.compile(" ")


class Tokenizer(Saved):
    """Cuts text into words, and keeps each term of the lexicon or of the user whole.

    Args:
        vocab: The pipeline's vocabulary.
        user_terms: Rows of text, label and normal form.
    """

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
        bounds = self._bounds(known)
        words = [text[start:end] for start, end in pairwise(bounds)]
        spaces = [False] * len(words)
        if " " in text:
            words, spaces = _attach_spaces(words, bounds, text)
        add = self.vocab.strings.add
        orths = list(map(add, words))
        doc = Doc(self.vocab, words=orths, spaces=spaces)  # type: ignore[arg-type]
        starts = accumulate(map(operator.add, map(len, words), spaces), initial=0)
        folded = known.folded
        norms = [
            orth if folded.startswith(word, start) else add(folded[start : start + len(word)])
            for orth, word, start in zip(orths, words, starts, strict=False)
        ]
        column: Any = np.array(norms, dtype=np.uint64)
        doc.from_array([NORM], column)
        remember(doc, known)
        return doc

    def _bounds(self, known: Analysis) -> list[int]:
        """The offsets between tokens, before spaces are attached."""
        folded, own_terms = known.folded, self._finder.user.terms
        whole, phrases, own = [], [], []
        for start, end, label, _ in known.terms_of(self._finder):
            if own_terms and known.mention(start, end) in own_terms:
                own.append((start, end))
            elif label in _PHRASE_LABELS and end - start > 2 and folded[start:end].isalpha():
                phrases.append((start, end))
            else:
                whole.append((start, end))
        if own:
            known.unsplittable = frozenset(at for start, end in own for at in range(start + 1, end))
        return piece_bounds(known.cuts, whole + own, phrases)

    def pipe(self, texts: Iterable[str], batch_size: int = 1000) -> Iterator[Doc]:
        return map(self, texts)

    def files(self) -> dict[str, bytes]:
        return {"terms.json": json_bytes(self.user_terms)}

    def restore(self, files: dict[str, bytes]) -> None:
        self._set_terms(json.loads(files["terms.json"]))


def _attach_spaces(words: list[str], bounds: list[int], text: str) -> tuple[list[str], list[bool]]:
    """As everywhere in spaCy, one space after a word belongs to that word."""
    spaces = [False] * len(words)
    for blank in _SPACE.finditer(text, 1):
        at = bisect_left(bounds, blank.start())
        if bounds[at] == blank.start():
            spaces[at - 1 if words[at - 1] else at - 2] = True
            words[at] = words[at][1:]
    return list(filter(None, words)), list(compress(spaces, words))
