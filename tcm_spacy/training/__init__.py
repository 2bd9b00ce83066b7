"""What the training of all features shares: fine-tuning, pre-training and corpus files."""

import copy
from collections.abc import Callable, Iterator

from spacy.language import Language
from spacy.training import Corpus, Example
from spacy.util import registry
from spacy.vocab import Vocab


@registry.callbacks("tcm_spacy.forget_vocabulary.v1")
def make_forget_vocabulary() -> Callable[[Language], Language]:
    """For `before_to_disk`: save the pipeline with an empty vocabulary.

    spaCy's vocabulary would hold every name and number of the training text.
    """

    def forget(nlp: Language) -> Language:
        saved = copy.copy(nlp)
        saved.vocab = Vocab()
        return saved

    return forget


@registry.readers("tcm_spacy.Mixture.v1")
def make_mixture(
    path: str | None, repeat: int, extra: str | None
) -> Callable[[Language], Iterator[Example]]:
    """Read two corpora of DocBins as one.

    Args:
        path: The corpus with the best labels.
        repeat: How many times an epoch holds that corpus.
        extra: A corpus with rougher labels, such as a teacher's. An epoch holds it once.
    """

    def read(nlp: Language) -> Iterator[Example]:
        if path is None:
            raise ValueError("There is no training data. Set --paths.train.")
        for source, times in [(path, repeat), *([(extra, 1)] if extra else [])]:
            empty = True
            for example in Corpus(source)(nlp):
                empty = False
                yield from [example] * times
            if empty:
                raise ValueError(f"{source} holds no training examples.")

    return read
