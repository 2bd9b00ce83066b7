"""Word2Vec, which the papers start their networks from."""

from typing import Any

from tcm_spacy.core.extras import needs


def word2vec(texts: list[list[str]], width: int, **settings: Any) -> Any:
    """Train gensim's Word2Vec on lists of words, and return its vectors, most frequent first.

    `settings` go to gensim. The result is empty if no word occurs `min_count` times.
    """
    with needs("train"):
        from gensim.models import Word2Vec

    model = Word2Vec(vector_size=width, workers=1, **settings)  # one worker, so that a run repeats
    model.build_vocab(texts)
    if len(model.wv):
        model.train(texts, total_examples=len(texts), epochs=model.epochs)
    return model.wv
