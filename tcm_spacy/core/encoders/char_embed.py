"""A small encoder that embeds each character, its bigram and its place in a lexicon term."""

import random
import re
from collections.abc import Callable, Iterable, Sequence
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
from tcm_spacy.text.analysis import Analysis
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


def character_features(
    texts: Sequence[Analysis], bigram_rows: int, term_labels: Iterable[str], term_dropout: float = 0
) -> NDArray[np.int64]:
    """Ids [feature, character] of the character, its bigram and its place in a lexicon term.

    The texts follow one another, and are hashed in one pass, which short ones gain much from.
    """
    chars = [known.reading.chars for known in texts]
    index = {label: at for at, label in enumerate(term_labels)}
    offsets = [0, *accumulate(len(own) + 1 for own in chars)]
    terms = [
        (offset + start, offset + end, index[label])
        for offset, known in zip(offsets, texts, strict=False)
        for start, end, label, _ in known.terms_in_reading
        if label in index and not (term_dropout and random.random() < term_dropout)
    ]
    joined = "\0".join(chars)  # as after the last character of a text by itself
    ids = np.array([*char_and_bigram_ids(joined, bigram_rows), bioes.span_tags(len(joined), terms)])
    return np.delete(ids, [at - 1 for at in offsets[1:-1]], 1) if len(chars) > 1 else ids


def _forward(model: Model, docs: list[Doc], is_train: bool) -> tuple[list[Any], Callable]:
    shim: Any = model.shims[0]
    attrs = model.attrs
    texts = [analysis(doc).under(attrs.get("word_lists")) for doc in docs]
    dropout = attrs["term_dropout"] if is_train else 0.0
    ids = character_features(texts, attrs["bigram_rows"], attrs["term_index"], dropout)
    bounds = list(pairwise(accumulate((len(known.reading.chars) for known in texts), initial=0)))
    if not is_train and shim.device.type == "cpu":
        looked_up = shim.network.look_up(ids)
        return [looked_up[start:end] for start, end in bounds], lambda _: []
    with torch.set_grad_enabled(is_train):
        vectors = shim.network(torch.from_numpy(ids).to(shim.device))

    def backprop(gradients: list[Any]) -> list[Doc]:
        vectors.backward(xp2torch(model.ops.xp.concatenate(gradients)))
        return []

    rows: Any = vectors.numpy(force=True) if vectors.is_cpu else torch2xp(vectors.detach())
    return [rows[start:end] for start, end in bounds], backprop
