"""The paper's Word2Vec start and its AdaGrad, neither of which Thinc has."""

from typing import Any

from thinc.api import Optimizer

from tcm_spacy.training.word2vec import word2vec


def start_vectors(texts: list[list[str]], width: int, **settings: int) -> dict[str, Any]:
    """Word2Vec vectors for the characters or words that occur at least three times."""
    vectors = word2vec(texts, width, min_count=3, seed=0, **settings)
    # Rarest first, so that the commoner of two words wins a shared row.
    return {unit: vectors[unit] for unit in reversed(vectors.index_to_key)}


class AdaGrad(Optimizer):
    """Thinc's optimizer, with its Adam step replaced."""

    def _adam(
        self, ops: Any, weights: Any, gradient: Any, lr_scale: float, key: Any, nr_upd: int
    ) -> Any:
        squares = self.mom2.setdefault(key, ops.alloc1f(weights.size)).reshape(weights.shape)
        squares += gradient**2
        weights -= lr_scale * self.learn_rate * gradient / (squares**0.5 + 1e-10)
        return weights, gradient
