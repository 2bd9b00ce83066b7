"""What GATM reads of one entity, one quantity and the sentence around them."""

import re
import zlib
from collections.abc import Sequence
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from tcm_spacy.components.quantities.networks.gatm import GATM
from tcm_spacy.components.quantities.quantity import Mention, Quantity
from tcm_spacy.components.quantities.trees import Tree, pair_graph

_MAX_DISTANCE = 24
_CHAR_ROWS = 4096
_DIGITS = re.compile(r"\d+")
_OTHER, _ENTITY, _QUANTITY, _OTHER_NAME, _OTHER_QUANTITY = range(5)


class Sentence(NamedTuple):
    """A tree, and what is known of its words, in the offsets of `chars`."""

    chars: str
    tree: Tree
    names: Sequence[Mention]
    quantities: Sequence[Quantity]


class Pair(NamedTuple):
    ids: NDArray[np.int64]
    arcs: list[tuple[int, int]]
    ends: tuple[int, int]


def build_gatm(
    cfg: dict[str, Any],
    *,
    word_width: int,
    word_rows: int,
    char_width: int,
    tag_width: int,
    **sizes: Any,
) -> GATM:
    distances = 2 * _MAX_DISTANCE + 1
    return GATM(
        rows=[word_rows, _CHAR_ROWS, _CHAR_ROWS, 5, distances, distances],
        widths=[word_width, char_width, char_width, tag_width, tag_width, tag_width],
        **sizes,
    )


@lru_cache(maxsize=16384)
def word_ids(word: str, word_rows: int) -> tuple[int, int, int]:
    """Hashes of the word and of its first and last characters."""
    word = _DIGITS.sub("0", word)
    hashed = zlib.crc32(word.encode("utf-8", "replace"))
    return hashed % word_rows, ord(word[0]) % _CHAR_ROWS, ord(word[-1]) % _CHAR_ROWS


def encode_pair(
    sentence: Sentence, name: Mention, quantity: Quantity, word_rows: int, *, prune: bool
) -> Pair:
    graph = pair_graph(sentence.tree, name[:2], (quantity.start, quantity.end), prune=prune)
    roles = {
        other.start: _OTHER_QUANTITY for other in sentence.quantities if not other.needs_entity
    }
    roles |= {other.start: _OTHER_NAME for other in sentence.names}
    roles |= {name.start: _ENTITY, quantity.start: _QUANTITY}
    words = [sentence.chars[start:end] for start, end in graph.words]
    # What is measured depends on the dimension, and not on how the number is written.
    words[graph.quantity] = f"{quantity.dimension}{'×' * isinstance(quantity.value, list)}"
    lexical = [
        (*word_ids(word, word_rows), roles.get(start, _OTHER))
        for word, (start, _) in zip(words, graph.words, strict=True)
    ]
    distances = np.arange(len(words))[:, None] - [graph.entity, graph.quantity]
    ids = np.hstack([lexical, distances.clip(-_MAX_DISTANCE, _MAX_DISTANCE) + _MAX_DISTANCE])
    return Pair(ids, graph.arcs, (graph.entity, graph.quantity))


def collate(pairs: Sequence[Pair], device: torch.device) -> list[Tensor]:
    """The arguments of GATM for a batch."""
    lengths = np.array([len(pair.ids) for pair in pairs])
    ids = np.zeros((len(pairs), lengths.max(), pairs[0].ids.shape[1]), dtype=np.int64)
    adjacent = np.zeros((len(pairs), lengths.max(), lengths.max()), dtype=bool)
    for row, pair in enumerate(pairs):
        ids[row, : len(pair.ids)] = pair.ids
        for head, dependent in pair.arcs:
            adjacent[row, head, dependent] = adjacent[row, dependent, head] = True
    ends = np.array([pair.ends for pair in pairs])
    return [torch.from_numpy(array).to(device) for array in (ids, lengths, adjacent, ends)]
