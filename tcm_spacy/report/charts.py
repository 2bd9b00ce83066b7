"""The bars of a dose histogram, and the geometry of a network."""

import math
from bisect import bisect_left, bisect_right
from collections import Counter
from itertools import accumulate
from typing import NamedTuple

from tcm_spacy.io.matrix import commonest
from tcm_spacy.report.addresses import label
from tcm_spacy.report.templates import amount

_BARS = 8
_RADIUS = 170


class DoseBar(NamedTuple):
    name: str
    prescriptions: int
    doses: list[float]
    label: str  # by which the report lists these prescriptions


class Histogram(NamedTuple):
    herb: str
    unit: str
    total: int
    median: float
    bars: list[DoseBar]


def histogram(herb: str, unit: str, doses: Counter[float]) -> Histogram:
    """Doses are a few round numbers, so each bar is a dose, or the range from a common one."""
    values = sorted(doses)
    ends = list(accumulate(doses[value] for value in values))
    total = ends[-1]
    middle = [values[bisect_left(ends, rank)] for rank in ((total + 1) // 2, total // 2 + 1)]
    edges = sorted(dose for dose, _ in commonest(doses)[:_BARS])
    groups: dict[int, list[float]] = {}
    for value in values:
        groups.setdefault(bisect_right(edges, value), []).append(value)
    bars = []
    for group in groups.values():
        name = amount(group[0], group[-1] if group[1:] else None, unit)
        given = sum(doses[dose] for dose in group)
        bars.append(DoseBar(name, given, group, label("dose", f"{herb} {name}")))
    return Histogram(herb, unit, total, sum(middle) / 2, bars)


class Node(NamedTuple):
    name: str
    x: float
    y: float
    radius: float
    records: int


class Edge(NamedTuple):
    a: Node
    b: Node
    prescriptions: int
    strength: float  # against the commonest pair


def network(
    pairs: list[tuple[tuple[str, str], int]], herbs: Counter[str]
) -> tuple[list[Node], list[Edge]]:
    """Herbs on a circle around the origin, each beside the one it is most often given with."""
    together: Counter[tuple[str, str]] = Counter()
    for (a, b), count in pairs:
        together[a, b] = together[b, a] = count
    waiting = list(dict.fromkeys(name for pair, _ in pairs for name in pair))
    order: list[str] = []
    while waiting:
        order.append(max(waiting, key=lambda name: together[order[-1], name] if order else 0))
        waiting.remove(order[-1])
    most = max(map(herbs.__getitem__, order), default=1)
    nodes = {}
    for position, name in enumerate(order):
        angle = 2 * math.pi * position / len(order)
        x, y = (round(_RADIUS * along(angle), 1) for along in (math.cos, math.sin))
        radius = round(12 * math.sqrt(herbs[name] / most), 1)
        nodes[name] = Node(name, x, y, radius, herbs[name])
    edges = [Edge(nodes[a], nodes[b], count, count / pairs[0][1]) for (a, b), count in pairs]
    return list(nodes.values()), edges
