"""Callbacks for `spacy train`."""

import copy
from collections.abc import Callable

from spacy.language import Language
from spacy.util import registry
from spacy.vocab import Vocab


@registry.callbacks("tcm_spacy.forget_vocabulary.v1")
def make_forget_vocabulary() -> Callable[[Language], Language]:
    """For `before_to_disk`: the vocabulary holds every name and number of the training text."""

    def forget(nlp: Language) -> Language:
        saved = copy.copy(nlp)
        saved.vocab = Vocab()
        return saved

    return forget
