"""Windows over long sequences, and batches with little padding."""

import itertools
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import torch
from torch import Tensor


class Window(NamedTuple):
    """A stretch to read, and the part of it that no other window is responsible for."""

    start: int
    end: int
    own_start: int
    own_end: int


def windows(start: int, end: int, size: int, margin: int) -> Iterator[Window]:
    """Even windows of at most `size`, with `margin` of context around the part each owns."""
    length = end - start
    count = max(-(-(length - 2 * margin) // (size - 2 * margin)), 1) if length else 0
    inner = (start + margin + (length - 2 * margin) * i // count for i in range(1, count))
    cuts = [start, *inner, end] if length else []
    for own_start, own_end in itertools.pairwise(cuts):
        yield Window(max(own_start - margin, start), min(own_end + margin, end), own_start, own_end)


def length_buckets(lengths: Sequence[int], budget: int) -> Iterator[list[int]]:
    """Indices in batches of like length, each at most `budget` when padded (or one item)."""
    batch: list[int] = []
    for index in sorted(range(len(lengths)), key=lengths.__getitem__):
        if batch and lengths[index] * (len(batch) + 1) > budget:
            yield batch
            batch = []
        batch.append(index)
    if batch:
        yield batch


def padded_rows(rows: Tensor, starts: Tensor, lengths: Tensor) -> Tensor:
    """Cut stretches out of rows [total, ...] into [batch, longest, ...]; padding is junk."""
    if len(starts) == 1:
        return rows.narrow(0, int(starts), int(lengths))[None]
    steps = torch.arange(int(lengths.max()), device=rows.device)
    index = starts[:, None] + torch.minimum(steps, lengths[:, None] - 1)
    return rows.index_select(0, index.flatten()).unflatten(0, index.shape)
