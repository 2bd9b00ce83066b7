"""The paper's Word2Vec start and its AdaGrad, neither of which Thinc has."""

from typing import Any

from thinc.api import Optimizer

from tcm_spacy.extras import needs


def word2vec(texts: list[list[str]], width: int, *, epochs: int, window: int) -> dict[str, Any]:
    """A vector for each unit that occurs at least three times."""
    with needs("train"):
        from gensim.models import Word2Vec

    model = Word2Vec(vector_size=width, window=window, min_count=3, workers=1, seed=0)
    model.build_vocab(texts)
    if len(model.wv):
        model.train(texts, total_examples=len(texts), epochs=epochs)
    # Rarest first, so that the commoner of two words wins a shared row.
    return {unit: model.wv[unit] for unit in reversed(model.wv.index_to_key)}


class AdaGrad(Optimizer):
    """Thinc's optimizer, with its Adam step replaced."""

    def _adam(
        self, ops: Any, weights: Any, gradient: Any, lr_scale: float, key: Any, nr_upd: int
    ) -> Any:
        squares = self.mom2.setdefault(key, ops.alloc1f(weights.size)).reshape(weights.shape)
        squares += gradient**2
        weights -= lr_scale * self.learn_rate * gradient / (squares**0.5 + 1e-10)
        return weights, gradient
