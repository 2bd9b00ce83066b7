"""Herbs that are given together: their pairs, network, core prescription and clusters."""

from collections.abc import Mapping, Sequence
from itertools import combinations
from typing import NamedTuple

import networkx as nx
import numpy as np
from numpy.typing import NDArray
from scipy.cluster.hierarchy import fcluster, leaves_list, linkage
from scipy.spatial.distance import squareform

from tcm_spacy.mining.incidence import Incidence

PAIRED_HERBS = 100
DRAWN_HERBS = 30
DRAWN_PAIRS = 60
_FEWEST_TOGETHER = 2
CLUSTER_CORRELATION = 0.1  # by default, clusters are merged while their mean correlation is above


class Pair(NamedTuple):
    herb: str
    other: str
    prescriptions: int
    support: float
    lift: float
    out_of: int
    drawn: bool  # whether it is in the figure, and so in the search for the core


class CoreHerb(NamedTuple):
    herb: str
    prescriptions: int
    share: float
    out_of: int
    median_grams: float | None


class Clustered(NamedTuple):
    cluster: int
    herb: str
    prescriptions: int


def pairs(herbs: Incidence) -> list[Pair]:
    """The pairs among the commonest herbs, the commonest first. Tied pairs are all drawn."""
    together, total = herbs.together(PAIRED_HERBS).tolist(), herbs.total
    found = [(together[a][b], a, b) for a, b in combinations(range(len(together)), 2)]
    found = sorted((p for p in found if p[0] >= _FEWEST_TOGETHER), key=lambda pair: -pair[0])
    fewest_drawn = min([count for count, _, b in found if b < DRAWN_HERBS][:DRAWN_PAIRS] or [0])
    return [
        Pair(
            herbs.names[a], herbs.names[b], count, count / total,
            count * total / (together[a][a] * together[b][b]), total,
            b < DRAWN_HERBS and count >= fewest_drawn,
        )
        for count, a, b in found
    ]  # fmt: skip


def core(herbs: Incidence, linked: Sequence[Pair], grams: Mapping[str, float]) -> list[CoreHerb]:
    """The heaviest clique of the drawn network: herbs of which every two are often given together.

    A k-core, the other usual choice, joins formulas that share a few herbs and are never combined.
    """
    drawn = nx.Graph()
    drawn.add_weighted_edges_from((p.herb, p.other, p.prescriptions) for p in linked if p.drawn)
    cliques = sorted(map(sorted, nx.find_cliques(drawn)))  # so that a tie always ends alike
    part = max(cliques, key=lambda clique: drawn.subgraph(clique).size("weight"), default=[])
    return [
        CoreHerb(name, count, count / herbs.total, herbs.total, grams.get(name))
        for name, count in zip(herbs.names, herbs.counts.tolist(), strict=True)
        if name in part
    ]


def cluster_tree(herbs: Incidence) -> NDArray[np.float64]:
    """SciPy's average linkage of the commonest herbs, at a distance of 1 minus their correlation.

    Unlike a count, a correlation does not put liquorice with everything for being common.
    """
    together = herbs.together(min(DRAWN_HERBS, (herbs.counts >= _FEWEST_TOGETHER).sum()))
    if len(together) < 2:
        return np.empty((0, 4))
    shares = np.diag(together) / herbs.total
    covariance = together / herbs.total - np.outer(shares, shares)
    scale = np.sqrt(np.outer(shares * (1 - shares), shares * (1 - shares)))
    # A herb that is in every prescription varies with nothing.
    correlation = np.divide(covariance, scale, out=np.zeros_like(scale), where=scale > 0)
    return linkage(squareform((1 - correlation).clip(0), checks=False), "average")


def clusters(herbs: Incidence, tree: NDArray[np.float64], count: int | None) -> list[Clustered]:
    """The herbs in the order of the tree's leaves, with their clusters numbered in that order."""
    if not len(tree):
        return []
    if count:
        labels = fcluster(tree, count, "maxclust")
    else:
        labels = fcluster(tree, 1 - CLUSTER_CORRELATION, "distance")
    order = leaves_list(tree)
    numbers = {label: n for n, label in enumerate(dict.fromkeys(labels[order]), 1)}
    return [Clustered(numbers[labels[at]], herbs.names[at], int(herbs.counts[at])) for at in order]
