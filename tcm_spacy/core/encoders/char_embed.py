"""A small encoder that embeds each character, its bigram and its place in a lexicon term."""

import random
import re
from collections.abc import Callable, Sequence
from itertools import accumulate, pairwise
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from spacy.tokens import Doc
from thinc.api import Model, torch2xp, xp2torch

from tcm_spacy.core.analyses import analysis
from tcm_spacy.core.networks import NetworkShim
from tcm_spacy.core.nn import bioes
from tcm_spacy.core.nn.tagging import FeatureEmbed
from tcm_spacy.text.alphabet import ALPHABET_SIZE, char_ids, ngram_ids
from tcm_spacy.text.word_lists import TERM_FILES

_DIGIT = re.compile(r"\d")


def char_embed(
    *,
    char_width: int,
    bigram_width: int,
    bigram_rows: int,
    term_width: int,
    term_dropout: float,
    term_labels: Sequence[str],
    learn_rate_scale: float = 1.0,
) -> Model[list[Doc], list[Any]]:
    """Build the encoder, which gives one vector for each character.

    Args:
        char_width: The size of a character's embedding.
        bigram_width: The size of the embedding of a pair of characters.
        bigram_rows: The number of rows that pairs are hashed into.
        term_width: The size of the embedding of a character's place in a lexicon term.
        term_dropout: The share of terms hidden in training, so that context is learnt too.
        term_labels: The lexicon's labels that are used, in the order of their rows.
        learn_rate_scale: This encoder's learning rate, as a multiple of the optimizer's.
    """
    widths = [char_width, bigram_width, term_width]
    rows = [ALPHABET_SIZE, bigram_rows, bioes.tag_count(len(term_labels))]
    return Model(
        "char_embed",
        _forward,
        dims={"nO": sum(widths)},
        attrs={
            "bigram_rows": bigram_rows,
            "term_dropout": term_dropout,
            "term_index": {label: at for at, label in enumerate(term_labels)},
            "word_list_files": TERM_FILES,
        },
        shims=[NetworkShim(FeatureEmbed(rows=rows, widths=widths), learn_rate_scale)],
    )


def char_and_bigram_ids(
    chars: str, bigram_rows: int
) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    # Which digit it is tells nothing of an entity, and dates and numbers stay out of the weights.
    chars = _DIGIT.sub("0", chars)
    return char_ids(chars), ngram_ids(chars, 2, bigram_rows)


def _features(doc: Doc, attrs: dict[str, Any], term_dropout: float) -> NDArray[np.int64]:
    known = analysis(doc).under(attrs.get("word_lists"))
    bigram_rows, term_index = attrs["bigram_rows"], attrs["term_index"]
    chars = known.reading.chars
    terms = [
        (start, end, term_index[label])
        for start, end, label, _ in known.terms_in_reading
        if label in term_index and not (term_dropout and random.random() < term_dropout)
    ]
    return np.array([*char_and_bigram_ids(chars, bigram_rows), bioes.span_tags(len(chars), terms)])


def _forward(model: Model, docs: list[Doc], is_train: bool) -> tuple[list[Any], Callable]:
    shim: Any = model.shims[0]
    dropout = model.attrs["term_dropout"] if is_train else 0.0
    features = [_features(doc, model.attrs, dropout) for doc in docs]
    with torch.set_grad_enabled(is_train):
        vectors = shim.network(torch.from_numpy(np.concatenate(features, axis=1)).to(shim.device))

    def backprop(gradients: list[Any]) -> list[Doc]:
        vectors.backward(xp2torch(model.ops.xp.concatenate(gradients)))
        return []

    rows: Any = vectors.numpy(force=True) if vectors.is_cpu else torch2xp(vectors.detach())
    bounds = accumulate((ids.shape[1] for ids in features), initial=0)
    return [rows[start:end] for start, end in pairwise(bounds)], backprop
