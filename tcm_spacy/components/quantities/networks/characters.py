"""What RPA-GRU reads of each character. None of it comes from gold labels."""

import random
from bisect import bisect_left
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tcm_spacy.components.quantities.names import find_names
from tcm_spacy.components.quantities.networks.rpa_gru import RPAGRU
from tcm_spacy.core.encoders.char_embed import char_and_bigram_ids
from tcm_spacy.core.nn import bioes
from tcm_spacy.text.alphabet import ALPHABET_SIZE
from tcm_spacy.text.jieba import word_bounds
from tcm_spacy.text.reading import Span
from tcm_spacy.text.word_lists import WordLists

MAX_DISTANCE = 20
# Position ids: 0 to 2 * MAX_DISTANCE are signed distances, and one more is "neither".
ELSEWHERE = 2 * MAX_DISTANCE + 1
N_FEATURES = 5
_NAME_LABELS = {"HERB": 0, "DRUG": 1, "FORMULA": 1, "TEST": 2, "FINDING": 3, "ACUPOINT": 3}


def build_rpa_gru(
    cfg: dict[str, Any],
    *,
    char_width: int,
    bigram_width: int,
    bigram_rows: int,
    tag_width: int,
    name_width: int,
    **sizes: Any,
) -> RPAGRU:
    return RPAGRU(
        rows=[ALPHABET_SIZE, bigram_rows, 4, bioes.tag_count(4)],
        widths=[char_width, bigram_width, tag_width, name_width],
        n_positions=ELSEWHERE + 1,
        n_labels=len(cfg["labels"]),
        **sizes,
    )


def character_ids(
    stretches: Sequence[tuple[str, Sequence[Span]]],
    bigram_rows: int,
    name_dropout: float = 0.0,
    lists: WordLists | None = None,
) -> NDArray[np.int64]:
    """[character, N_FEATURES]: character, bigram, word tag, lexicon tag, relative position.

    Each stretch is its characters and the spans of its numbers. Their rows follow one another.
    """
    name_spans, positions = [], bytearray()
    for chars, numbers in stretches:
        names = [
            name
            for name in find_names(chars, lists)
            if not name_dropout or random.random() >= name_dropout
        ]
        offset = len(positions)
        name_spans += [(offset + a, offset + b, _NAME_LABELS[label]) for a, b, label in names]
        positions += relative_positions(len(chars), [name[:2] for name in names], numbers) + b"\0"
    # One pass over all stretches is far quicker than one each. A line break keeps them apart.
    joined = "".join(chars + "\n" for chars, _ in stretches)
    cuts = np.zeros(len(joined) + 1, dtype=np.int64)
    cuts[list(word_bounds(joined))] = 1
    word_tags = 2 * cuts[:-1] + cuts[1:]  # inside, end, beginning or whole of a word
    tags = word_tags, bioes.span_tags(len(joined), name_spans), np.frombuffer(positions, "u1")
    ids = np.stack([*char_and_bigram_ids(joined, bigram_rows), *tags], axis=1)
    return np.delete(ids, np.cumsum([len(chars) + 1 for chars, _ in stretches]) - 1, axis=0)


def relative_positions(length: int, names: Sequence[Span], numbers: Sequence[Span]) -> bytearray:
    """0 inside a name, the signed distance to the nearest name inside a number, else ELSEWHERE.

    Each is stored with MAX_DISTANCE added. The paper takes names and numbers from the gold tags,
    which gives the answer away; here they are lexicon matches and the grammar's candidates.
    """
    positions = bytearray([ELSEWHERE]) * length
    for start, end in numbers:
        after = bisect_left(names, (start,))
        for at in range(max(start, 0), min(end, length)):
            left = at - names[after - 1][1] + 1 if after else MAX_DISTANCE
            right = names[after][0] - at if after < len(names) else MAX_DISTANCE
            distance = min(left, MAX_DISTANCE) if left <= right else -min(right, MAX_DISTANCE)
            positions[at] = MAX_DISTANCE + max(distance, -MAX_DISTANCE)
    for start, end in names:
        positions[start:end] = bytes([MAX_DISTANCE]) * (end - start)
    return positions
