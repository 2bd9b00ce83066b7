"""The BIOES scheme, which turns spans into one tag for each character.

Tag 0 means outside any span. Each label then has four tags: the Beginning, the Inside and the End
of a span, and a Single character that is a span by itself.
"""

from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

BEGIN, INSIDE, END, SINGLE = 1, 2, 3, 4


def tag_count(n_labels: int) -> int:
    return 1 + 4 * n_labels


def label_count(n_tags: int) -> int:
    return (n_tags - 1) // 4


def span_tags(length: int, spans: Iterable[tuple[int, int, int]]) -> NDArray[np.uint8]:
    """The tag of each character, for flat (start, end, label) spans."""
    tags = bytearray(length)
    for start, end, label in spans:
        tags[start:end] = bytes([4 * label + INSIDE]) * (end - start)
        tags[end - 1] = 4 * label + END
        tags[start] = 4 * label + (BEGIN if end - start > 1 else SINGLE)
    return np.frombuffer(tags, dtype=np.uint8)


def legal_moves(n_labels: int) -> tuple[NDArray[np.bool_], NDArray[np.bool_], NDArray[np.bool_]]:
    """Return three masks: the tags that may come first, the pairs [from, to] that may be
    neighbours, and the tags that may come last.
    """
    tags = np.arange(tag_count(n_labels))
    label, place = (tags - 1) // 4, np.where(tags > 0, (tags - 1) % 4 + 1, 0)
    opens, closes = ~np.isin(place, (INSIDE, END)), ~np.isin(place, (BEGIN, INSIDE))
    goes_on = ~closes[:, None] & ~opens & (label[:, None] == label)
    return opens, (closes[:, None] & opens) | goes_on, closes


def allowed_tags(
    length: int,
    n_labels: int,
    spans: Iterable[tuple[int, int, Iterable[int]]],
    unknown: Iterable[int] = (),
) -> NDArray[np.bool_]:
    """Return a mask [length, tags] of the tags that agree with partial labels.

    Args:
        length: The number of characters.
        n_labels: The number of labels.
        spans: Each is a start, an end, and the labels that the span may have.
        unknown: Labels that were not annotated, and so may stand anywhere outside the spans.
    """
    allowed = np.zeros((length, tag_count(n_labels)), dtype=bool)
    allowed[:, 0] = True
    for label in unknown:
        allowed[:, 4 * label + 1 : 4 * label + 5] = True
    for start, end, labels in spans:
        allowed[start:end] = False
        for label in labels:
            if end - start == 1:
                allowed[start, 4 * label + SINGLE] = True
            else:
                allowed[start, 4 * label + BEGIN] = allowed[end - 1, 4 * label + END] = True
                allowed[start + 1 : end - 1, 4 * label + INSIDE] = True
    return allowed


def spans_of(tags: NDArray[np.int64]) -> list[tuple[int, int, int]]:
    """Return the spans in a legal sequence of tags, each as (start, end, label)."""
    place = np.where(tags > 0, (tags - 1) % 4 + 1, 0)
    starts = np.flatnonzero((place == BEGIN) | (place == SINGLE))
    ends = np.flatnonzero(place >= END) + 1
    return list(
        zip(starts.tolist(), ends.tolist(), ((tags[starts] - 1) // 4).tolist(), strict=True)
    )
