"""Words, with the TCM lexicon and a user's own terms kept whole."""

from collections.abc import Callable
from typing import Any

from spacy import registry
from spacy.language import Language


@registry.tokenizers("tcm_spacy.Tokenizer.v1")
def make_tokenizer() -> Callable[[Language], Any]:
    from tcm_spacy.components.tokenizer.component import Tokenizer

    return lambda nlp: Tokenizer(nlp.vocab)
