"""The Thinc model of `tcm_syndrome`, and the way from words to its embedding table."""

import itertools
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from thinc.api import Model
from torch import Tensor

from tcm_spacy.components.syndrome.linear import Features
from tcm_spacy.components.syndrome.model import SAML
from tcm_spacy.core.networks import network_model
from tcm_spacy.text.alphabet import ALPHABET_SIZE, char_ids
from tcm_spacy.text.subwords import hashed_row, subword_rows

# Small, so that a word which no labelled record holds has little say.
_VECTOR_SCALE = 0.1
ON_FINDINGS = "saml_on_findings"  # the name of a model that reads findings


def saml_model(
    *, encoder: Model | None, learn_rate_scale: float, reads_findings: bool, **sizes: Any
) -> Model:
    """With `reads_findings` the inputs are findings, not words, and there is a linear path."""
    build = partial(_build, **sizes)
    name = ON_FINDINGS if reads_findings else "saml"
    return network_model(name, build, encoder=encoder, learn_rate_scale=learn_rate_scale)


def _build(cfg: dict[str, Any], *, buckets: int, width: int, **sizes: Any) -> SAML:
    # An encoder gives the width, and takes the place of the table.
    rows = 1 if "width" in cfg else ALPHABET_SIZE + buckets
    return SAML(rows=rows, width=cfg.get("width", width), n_labels=len(cfg["labels"]), **sizes)


def embed_words(network: SAML, forms: Sequence[str]) -> Tensor:
    """Vectors [word, width]; each distinct word is looked up once."""
    distinct: dict[str, int] = {}
    order = [distinct.setdefault(form, len(distinct)) for form in forms]
    buckets = network.embed.num_embeddings - ALPHABET_SIZE
    rows = [subword_rows(form, buckets) for form in distinct]
    flat, counts, index = (
        torch.from_numpy(np.fromiter(values, np.int64)).to(network.embed.weight.device)
        for values in (itertools.chain.from_iterable(rows), map(len, rows), order)
    )
    return network.word_vectors(flat, counts).index_select(0, index)


def table_rows(network: SAML, features: Features) -> NDArray[np.int64]:
    """[feature]: its row of the embedding table, which the features' many hashes share."""
    buckets, keys = network.embed.num_embeddings - ALPHABET_SIZE, features.keys
    return np.where(keys < ALPHABET_SIZE, keys, ALPHABET_SIZE + (keys - ALPHABET_SIZE) % buckets)


def embed_findings(network: SAML, features: Features) -> Tensor:
    """Vectors [finding, width]."""
    inputs, device = (table_rows(network, features), features.counts), network.embed.weight.device
    return network.word_vectors(*(torch.from_numpy(values).to(device) for values in inputs))


def copy_weights(
    network: SAML, labels: Sequence[str], trained: SAML, trained_labels: Sequence[str]
) -> None:
    """Start from a trained network. A label that it lacks keeps its random query."""
    own, theirs = network.state_dict(), trained.state_dict()
    by_label = {"queries.weight", "bias"} if network.tied else {"queries.weight"}
    if own.keys() != theirs.keys() or any(
        own[name].shape[name in by_label :] != theirs[name].shape[name in by_label :]
        for name in own
    ):
        raise ValueError("The base pipeline's tcm_syndrome has other model settings than this one.")
    shared = [name for name in labels if name in trained_labels]
    rows, trained_rows = ([names.index(n) for n in shared] for names in (labels, trained_labels))
    for name, weights in own.items():
        if name in by_label:
            weights[rows] = theirs[name][trained_rows].to(weights)
        else:
            weights.copy_(theirs[name])


def load_vectors(network: SAML, path: str | Path) -> None:
    """Start from a file in Word2Vec's text format, most frequent word first.

    A character starts as the mean of the words that hold it, so an unseen word has a vector too.
    """
    with Path(path).open(encoding="utf-8") as lines:
        cells = [line.rstrip().split(" ") for line in itertools.islice(lines, 1, None)]
    table = network.embed.weight.detach()
    vectors = torch.from_numpy(np.array([row[1:] for row in cells], dtype="f"))
    if vectors.shape[1:] != table.shape[1:]:
        raise ValueError(f"The vectors in {path} are not {table.shape[1]} wide, as the model is.")
    vectors -= vectors.mean(0)
    vectors *= _VECTOR_SCALE / vectors.square().mean(1, keepdim=True).sqrt().clamp_min(1e-6)
    words = [row[0] for row in cells]
    chars = torch.from_numpy(char_ids("".join(words)))
    holders = vectors.repeat_interleave(torch.tensor(list(map(len, words))), dim=0)
    sums = torch.zeros(ALPHABET_SIZE, table.shape[1]).index_add_(0, chars, holders)
    table[chars] = (sums / chars.bincount(minlength=ALPHABET_SIZE)[:, None])[chars].to(table)
    # Where two words share a row, the more frequent one has it.
    owners = {
        hashed_row(words[at], len(table) - ALPHABET_SIZE): at for at in range(len(words))[::-1]
    }
    table[list(owners)] = vectors[list(owners.values())].to(table)
