"""Windows over long sequences, and batches with little padding."""

import itertools
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple, TypeVar

import torch
from torch import Tensor

T = TypeVar("T")


class Window(NamedTuple):
    """A piece of a long sequence, from `start` to `end`.

    Windows overlap. Each position lies between `own_start` and `own_end` of exactly one window, and
    takes its result from that one.
    """

    start: int
    end: int
    own_start: int
    own_end: int


def windows(start: int, end: int, size: int, margin: int) -> Iterator[Window]:
    """Cut a range into windows of about equal length, none longer than `size`.

    Each has `margin` positions of context on both sides of the part that it owns.
    """
    length = end - start
    if 0 < length <= size:
        yield Window(start, end, start, end)
        return
    count = max(-(-(length - 2 * margin) // (size - 2 * margin)), 1) if length else 0
    inner = (start + margin + (length - 2 * margin) * i // count for i in range(1, count))
    cuts = [start, *inner, end] if length else []
    for own_start, own_end in itertools.pairwise(cuts):
        yield Window(max(own_start - margin, start), min(own_end + margin, end), own_start, own_end)


def length_buckets(lengths: Sequence[int], budget: int) -> Iterator[list[int]]:
    """Group the indices of sequences into batches of similar length.

    A padded batch has at most `budget` positions, unless one sequence alone is longer.
    """
    batch: list[int] = []
    for index in sorted(range(len(lengths)), key=lengths.__getitem__):
        if batch and lengths[index] * (len(batch) + 1) > budget:
            yield batch
            batch = []
        batch.append(index)
    if batch:
        yield batch


def in_groups(
    items: Iterable[T], size_of: Callable[[T], int], enough: int, most: int | None = None
) -> Iterator[list[T]]:
    """Group items in their order. A group ends at the size `enough`, or at `most` items."""
    group, size = [], 0
    for item in items:
        group.append(item)
        size += size_of(item)
        if size >= enough or len(group) == most:
            yield group
            group, size = [], 0
    if group:
        yield group


def padded_rows(rows: Tensor, starts: Tensor, lengths: Tensor) -> Tensor:
    """Gather sequences from rows [total, ...] into a batch [batch, longest, ...].

    The padding holds arbitrary values, so callers must mask it by `lengths`.
    """
    if len(starts) == 1:
        return rows.narrow(0, int(starts), int(lengths))[None]
    steps = torch.arange(int(lengths.max()), device=rows.device)
    index = starts[:, None] + torch.minimum(steps, lengths[:, None] - 1)
    return rows.index_select(0, index.flatten()).unflatten(0, index.shape)
