"""Endless invented text, on which a recogniser rehearses what it knew before fine-tuning.

The corpora that the default learnt from cannot be shipped. So short invented records are joined at
random, and half of their mentions are swapped for other names from the lexicon.
"""

import random
from functools import cached_property
from typing import Any

from spacy.language import Language

from tcm_spacy.components.entities.training.formats import read_labels
from tcm_spacy.components.entities.training.labelled import Labelled
from tcm_spacy.components.entities.training.mixture import (
    DATA,
    as_example,
    names_by_label,
    with_swapped_names,
)
from tcm_spacy.training.fine_tuning import invented_texts

_PASSAGE_LENGTH = 120
_SWAP_CHANCE = 0.5
_WEIGHTS = {"findings": 2, "other": 3, "notes": 2}


class Rehearsal:
    """A `before_update` callback. Call `nlp.resume_training()` before the first update."""

    def __init__(self, characters: int) -> None:
        self.passages = max(characters // _PASSAGE_LENGTH, 1)
        self.random = random.Random(0)
        self.pieces: dict[str, list[Labelled]] = {}

    @cached_property
    def names(self) -> dict[str, list[str]]:
        return names_by_label()

    def __call__(self, nlp: Language, progress: dict[str, Any]) -> None:
        recognizer: Any = nlp.get_pipe("tcm_ner")
        if not self.pieces:
            self.pieces["notes"] = list(read_labels(DATA / "written_notes.jsonl"))
            for kind in ("findings", "other"):
                texts = invented_texts(kind)
                found = recognizer.predict(map(nlp.make_doc, texts))
                self.pieces[kind] = list(map(Labelled, texts, found))
        texts = [self._passage() for _ in range(self.passages)]
        recognizer.rehearse([as_example(Labelled(text, []), nlp.vocab) for text in texts])

    def _passage(self) -> str:
        """All passages have one length, so that a batch needs no padding."""
        text = ""
        while len(text) < _PASSAGE_LENGTH:
            [kind] = self.random.choices(list(_WEIGHTS), list(_WEIGHTS.values()))
            piece = self.random.choice(self.pieces[kind])
            text += with_swapped_names(piece, self.names, _SWAP_CHANCE, self.random).text
        return text[:_PASSAGE_LENGTH]
