"""The encoders that the paper compares, and literal matching, for `tcm_depression`."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from tcm_spacy.components.depression.candidates import CLAUSE, Candidates
from tcm_spacy.components.depression.seeds import Seeds
from tcm_spacy.core.extras import needs
from tcm_spacy.text.folding import fold
from tcm_spacy.text.jieba import jieba

with needs("train"):
    from gensim.models import Doc2Vec, Word2Vec
    from gensim.models.doc2vec import TaggedDocument

_SETTINGS = {"vector_size": 100, "window": 5, "min_count": 2, "workers": 1, "seed": 0}


def _words(text: str) -> list[str]:
    return [word for word in jieba().cut(fold(text)) if CLAUSE.fullmatch(word)]


def _unit(rows: Iterable[NDArray[np.float32]]) -> NDArray[np.float32]:
    vectors = np.array(list(rows), dtype=np.float32)
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True).clip(1e-9)


class LiteralEncoder:
    """A phrase is like a seed only if it is that seed."""

    def __init__(self, seeds: Seeds) -> None:
        phrases = [fold(seed) for group in seeds.values() for seed in group]
        self._row = {phrase: row for row, phrase in enumerate(phrases)}
        self._vectors = np.eye(len(phrases) + 1, len(phrases), dtype=np.float32)

    def __call__(self, candidates: Candidates) -> NDArray[np.float32]:
        return self._vectors[[self._row.get(phrase, -1) for phrase in candidates.phrases()]]


class Word2VecEncoder:
    """The mean of a phrase's word vectors."""

    def __init__(self, texts: Iterable[str]) -> None:
        self._vectors = Word2Vec(list(map(_words, texts)), sg=1, epochs=5, **_SETTINGS).wv

    def __call__(self, candidates: Candidates) -> NDArray[np.float32]:
        return _unit(self._vectors.get_mean_vector(_words(p) or [""]) for p in candidates.phrases())


class Doc2VecEncoder:
    """Doc2Vec, trained on sentences. It infers each phrase's vector as if it were a document."""

    def __init__(self, texts: Iterable[str]) -> None:
        sentences = (sentence for text in texts for sentence in text.split("。"))
        documents = [TaggedDocument(_words(text), [tag]) for tag, text in enumerate(sentences)]
        self._model = Doc2Vec(documents, dm=0, epochs=5, **_SETTINGS)
        # Inferred vectors crowd along a few directions that would swamp every cosine: whiten them.
        samples = [document.words[:3] for document in documents[:1000] if document.words]
        vectors = np.array([self._infer(words) for words in samples])
        self._centre = vectors.mean(axis=0)
        _, spread, directions = np.linalg.svd(vectors - self._centre, full_matrices=False)
        self._whiten = directions.T / (spread + 1e-6)

    def _infer(self, words: list[str]) -> NDArray[np.float32]:
        vector = self._model.infer_vector(words, epochs=30)
        return vector / np.linalg.norm(vector)

    def __call__(self, candidates: Candidates) -> NDArray[np.float32]:
        known = ([w for w in _words(p) if w in self._model.wv] for p in candidates.phrases())
        return _unit((self._infer(w) - self._centre) @ self._whiten * bool(w) for w in known)
