"""What GATM reads of one name, one quantity and the words around them."""

import re
import zlib
from collections.abc import Sequence
from functools import lru_cache
from itertools import chain
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from tcm_spacy.components.quantities.networks.gatm import GATM, Batch
from tcm_spacy.components.quantities.networks.parsing import Tree
from tcm_spacy.components.quantities.networks.questions import Question

_MAX_DISTANCE = 24
_CHAR_ROWS = 4096
_DIGITS = re.compile(r"\d+")
_OTHER, _ENTITY, _QUANTITY, _OTHER_NAME, _OTHER_QUANTITY = range(5)
_ROLE, _FROM_NAME, _FROM_QUANTITY = 3, 4, 5
# What a word may be, besides an ordinary one: a name of some type, or a quantity of some sort.
WORD_TYPES = [
    "word", "name", "HERB", "FORMULA", "DRUG", "TEST", "FINDING", "LESION", "ORGAN",
    "dose", "size", "time", "value",
]  # fmt: skip


Arc = tuple[int, int]  # a word and its head


class Pair(NamedTuple):
    ids: NDArray[np.int64]  # [word, feature]
    arcs: list[Arc]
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
    shared[:, _FROM_QUANTITY] = _distances(len(words), number)
    arcs = [(word, head) for word, head in enumerate(tree.heads) if word != head]
    pairs = []
    for name in question.candidates:
        ends, ids = (place[name.start], number), shared.copy()
        ids[ends[0], _ROLE] = _ENTITY
        ids[:, _FROM_NAME] = _distances(len(words), ends[0])
        pairs.append(Pair(ids, pruned(arcs, ends) if prune else arcs, ends))
    return pairs


@lru_cache(maxsize=4096)
def _distances(words: int, origin: int) -> NDArray[np.int64]:
    return (np.arange(words) - origin).clip(-_MAX_DISTANCE, _MAX_DISTANCE) + _MAX_DISTANCE


def pruned(arcs: Sequence[Arc], ends: tuple[int, int]) -> list[Arc]:
    """The arcs that touch the name or the quantity.

    The paper first re-roots the tree at the name. That only turns arcs round, and graph attention
    follows each arc both ways.
    """
    return [arc for arc in arcs if arc[0] in ends or arc[1] in ends]


def collate(pairs: Sequence[Pair]) -> Batch:
    """Words outside a pair's tree reach GATM only through its BiLSTM, so they are no nodes."""
    trees = [list(dict.fromkeys(chain(pair.ends, *pair.arcs))) for pair in pairs]
    size = max(map(len, trees))
    joined = [
        (row, tree.index(word), tree.index(head))
        for row, (pair, tree) in enumerate(zip(pairs, trees, strict=True))
        for word, head in pair.arcs
    ]
    rows, words, heads = np.array(joined, dtype=np.int64).reshape(-1, 3).T
    adjacent = np.tile(np.eye(size, dtype=bool), (len(pairs), 1, 1))
    adjacent[rows, heads, words] = adjacent[rows, words, heads] = True
    # Padding copies the name with its neighbours, so that it changes no maximum.
    is_padding = np.arange(size) >= np.array([[len(tree)] for tree in trees])
    adjacent = np.where(is_padding[..., None], adjacent[:, :1], adjacent)
    lengths = np.array([len(pair.ids) for pair in pairs], dtype=np.int64)
    nodes = np.array([tree + tree[:1] * (size - len(tree)) for tree in trees], dtype=np.int64)
    nodes += (lengths.cumsum() - lengths)[:, None]
    return Batch(np.concatenate([pair.ids for pair in pairs]), lengths, nodes, adjacent)
