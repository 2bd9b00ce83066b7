"""A sentence's dependency tree, re-rooted at an entity and pruned to it and its quantity."""

from collections.abc import Sequence
from typing import NamedTuple

from tcm_spacy.text.reading import Span


class Tree(NamedTuple):
    """Words as character spans, each with the index of its head; a root is its own head."""

    words: list[Span]
    heads: list[int]


class PairGraph(NamedTuple):
    """The words, with entity and quantity as one word each, and the arcs that are kept."""

    words: list[Span]
    entity: int
    quantity: int
    arcs: list[tuple[int, int]]


def pair_graph(tree: Tree, entity: Span, quantity: Span, *, prune: bool = True) -> PairGraph:
    """Arcs run from head to dependent, away from the entity.

    Pruning keeps only the arcs that touch the entity or the quantity, so that the two are
    connected just when at most one word lies between them in the tree.
    """
    import networkx

    nodes = [_merged(word, (entity, quantity)) for word in tree.words]
    words = sorted({*nodes, entity, quantity})
    index = {word: position for position, word in enumerate(words)}
    root, number = index[entity], index[quantity]
    graph: networkx.Graph = networkx.Graph()
    graph.add_nodes_from(range(len(words)))
    graph.add_edges_from(
        (index[node], index[nodes[head]]) for node, head in zip(nodes, tree.heads, strict=True)
    )
    arcs = list(networkx.bfs_edges(graph, root))
    # A host's parser may have ended the sentence between the two.
    if number not in {dependent for _, dependent in arcs}:
        arcs += networkx.bfs_edges(graph, number)
    if prune:
        arcs = [arc for arc in arcs if root in arc or number in arc]
    return PairGraph(words, root, number, arcs)


def _merged(word: Span, wholes: Sequence[Span]) -> Span:
    return next((whole for whole in wholes if word[0] < whole[1] and whole[0] < word[1]), word)
