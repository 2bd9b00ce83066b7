"""What GATM reads of one name, one quantity and the words around them."""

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
from tcm_spacy.components.quantities.networks.parsing import Tree
from tcm_spacy.components.quantities.networks.questions import Question

_MAX_DISTANCE = 24
_CHAR_ROWS = 4096
_DIGITS = re.compile(r"\d+")
_OTHER, _ENTITY, _QUANTITY, _OTHER_NAME, _OTHER_QUANTITY = range(5)
_ROLE, _DISTANCES = 3, slice(4, 6)
# What a word may be, besides an ordinary one: a name of some type, or a quantity of some sort.
WORD_TYPES = [
    "word", "name", "HERB", "FORMULA", "DRUG", "TEST", "FINDING", "LESION", "ORGAN",
    "dose", "size", "time", "value",
]  # fmt: skip


class Pair(NamedTuple):
    ids: NDArray[np.int64]  # [word, feature]
    arcs: NDArray[np.int64]  # [arc, 2]
    ends: tuple[int, int]  # which words are the name and the quantity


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
    rows = [word_rows, _CHAR_ROWS, _CHAR_ROWS, 5, distances, distances]
    rows += [len(cfg["types"])] if "types" in cfg else []
    widths = [word_width, char_width, char_width, *[tag_width] * (len(rows) - 3)]
    return GATM(rows=rows, widths=widths, **sizes)


@lru_cache(maxsize=16384)
def word_ids(word: str, word_rows: int) -> tuple[int, int, int]:
    """Hashes of the word and of its first and last characters."""
    word = _DIGITS.sub("0", word)
    hashed = zlib.crc32(word.encode("utf-8", "replace"))
    return hashed % word_rows, ord(word[0]) % _CHAR_ROWS, ord(word[-1]) % _CHAR_ROWS


def encode_pairs(question: Question, tree: Tree, word_rows: int, *, prune: bool) -> list[Pair]:
    """A pair for each candidate of a question. The tree has each name and quantity as one word."""
    place = {start: position for position, (start, _) in enumerate(tree.words)}
    words = [question.chars[start:end] for start, end in tree.words]
    roles, types = [_OTHER] * len(words), [0] * len(words)
    for name in question.names:
        at = place[name.start]
        roles[at] = _OTHER_NAME
        types[at] = WORD_TYPES.index(name.label if name.label in WORD_TYPES else "name")
    for quantity in question.quantities:
        at = place[quantity.start]
        sort = "dose" if quantity.is_dose else "size" if quantity.is_size else "value"
        roles[at], types[at] = (
            _OTHER_QUANTITY,
            WORD_TYPES.index("time" if quantity.is_time else sort),
        )
        # What is measured depends on the dimension, and not on how the number is written.
        words[at] = f"{quantity.dimension}{'×' * isinstance(quantity.value, list)}"
    number = place[question.quantity.start]
    roles[number] = _QUANTITY
    shared = np.array(
        [(*word_ids(w, word_rows), r, 0, 0, t) for w, r, t in zip(words, roles, types, strict=True)]
    )
    steps = np.arange(len(words))
    arcs = np.stack([steps, tree.heads], axis=1)
    arcs = arcs[arcs[:, 0] != arcs[:, 1]]
    pairs = []
    for name in question.candidates:
        ends, ids = (place[name.start], number), shared.copy()
        ids[ends[0], _ROLE] = _ENTITY
        ids[:, _DISTANCES] = (steps[:, None] - ends).clip(
            -_MAX_DISTANCE, _MAX_DISTANCE
        ) + _MAX_DISTANCE
        pairs.append(Pair(ids, pruned(arcs, ends) if prune else arcs, ends))
    return pairs


def pruned(arcs: NDArray[np.int64], ends: tuple[int, int]) -> NDArray[np.int64]:
    """The arcs that touch the name or the quantity.

    The paper first re-roots the tree at the name. That only turns arcs round, and graph attention
    follows each arc both ways.
    """
    return arcs[((arcs == ends[0]) | (arcs == ends[1])).any(axis=1)]


def collate(pairs: Sequence[Pair], device: torch.device) -> list[Tensor]:
    """The arguments of GATM for a batch."""
    lengths = np.array([len(pair.ids) for pair in pairs])
    ids = np.zeros((len(pairs), lengths.max(), pairs[0].ids.shape[1]), dtype=np.int64)
    for row, pair in enumerate(pairs):
        ids[row, : len(pair.ids)] = pair.ids
    adjacent = np.zeros((len(pairs), lengths.max(), lengths.max()), dtype=bool)
    rows = np.repeat(np.arange(len(pairs)), [len(pair.arcs) for pair in pairs])
    dependents, heads = np.concatenate([pair.arcs for pair in pairs]).T
    adjacent[rows, heads, dependents] = adjacent[rows, dependents, heads] = True
    ends = np.array([pair.ends for pair in pairs])
    return [torch.from_numpy(array).to(device) for array in (ids, lengths, adjacent, ends)]
