"""Cut text into words, and keep the terms of the TCM lexicon and of the user whole."""

from collections.abc import Callable
from typing import Any

from spacy import registry
from spacy.language import Language


@registry.tokenizers("tcm_spacy.Tokenizer.v1")
def make_tokenizer() -> Callable[[Language], Any]:
    """Make the tokenizer. It has no settings, and `tcm_spacy.add_terms` teaches it more terms."""
    from spacy.lang.zh import Chinese

    from tcm_spacy.components.tokenizer.component import Tokenizer
    from tcm_spacy.components.tokenizer.saving import ForgetfulChinese

    def create(nlp: Language) -> Tokenizer:
        # Here and not in a config, so that pipelines saved earlier and users' own get it too.
        if type(nlp) is Chinese:
            nlp.__class__ = ForgetfulChinese
        return Tokenizer(nlp.vocab)

    return create
