"""The capsule layers of S-BCN: convolution, primary capsules, routed capsules, pooling."""

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional as F

from tcm_spacy.core.nn.graphs import Graph


def squash(vectors: Tensor) -> Tensor:
    """Shrink the last axis to a length of |v|² / (1 + |v|²), keeping its direction."""
    squared = vectors.square().sum(-1, keepdim=True)
    return vectors * ((squared + 1e-12).sqrt() / (1 + squared))


def route(children: Tensor, transforms: Tensor, *, iterations: int) -> Tensor:
    """Dynamic routing from children [n, child, dim] to parents [n, parent, dim].

    Child u votes `transforms[j] @ u` for parent j. All children share that matrix, so it is
    applied after they are summed, and the votes [n, child, parent, dim] are never built.
    """
    # At first each child is shared equally among the parents.
    shared = children.sum(1) / len(transforms)
    parents = squash(shared @ transforms.mT)  # [parent, n, dim]
    agreement = children.new_zeros(())
    for _ in range(iterations - 1):
        agreement = agreement + torch.bmm(parents, transforms).transpose(0, 1).bmm(children.mT)
        coupled = agreement.softmax(dim=1).bmm(children)
        parents = squash(coupled.transpose(0, 1).bmm(transforms.mT))
    return parents.transpose(0, 1)


def add_squash(graph: Graph, vectors: str) -> str:
    """Add `squash` to an ONNX graph."""
    length = graph.add("ReduceL2", vectors, axes=[-1])
    # |v| / (1 + |v|²) in fewer operations. At a length of 0 it is 1 / inf, which is 0.
    return graph.add("Div", vectors, graph.add("Add", length, graph.add("Reciprocal", length)))


def add_routing(graph: Graph, children: str, transforms: Tensor, *, iterations: int) -> str:
    """Add `route` to an ONNX graph, from one set of children [child, dim] to [parent, 1, dim]."""
    add = graph.add
    votes = add("MatMul", children, transforms.mT)  # [parent, child, dim]
    total = add("ReduceSum", votes, [1])
    parents = add_squash(graph, add("Mul", total, np.array(1 / len(transforms), np.float32)))
    agreement = None
    for _ in range(iterations - 1):
        gain = add("com.microsoft.FusedMatMul", parents, votes, transB=1)
        agreement = add("Add", agreement, gain) if agreement else gain
        parents = add_squash(graph, add("MatMul", add("Softmax", agreement, axis=0), votes))
    return parents


def windows(rows: Tensor, size: int) -> Tensor:
    """Put each row of [batch, char, width] beside its neighbours: [batch, char, size * width]."""
    padded = F.pad(rows, (0, 0, size // 2, (size - 1) // 2))
    return torch.cat([padded[:, i : i + rows.shape[1]] for i in range(size)], dim=-1)


class CapsuleTower(nn.Module):
    """Turns the states of a text's characters into one vector."""

    def __init__(
        self,
        *,
        width: int,
        filters: int,
        window: int,
        primary_capsules: int,
        routed_capsules: int,
        capsule_dim: int,
        iterations: int,
    ) -> None:
        super().__init__()
        self.window, self.capsule_dim, self.iterations = window, capsule_dim, iterations
        self.convolution = nn.Linear(window * width, filters)
        self.primary = nn.Linear(filters, primary_capsules * capsule_dim)
        shape = (routed_capsules, capsule_dim, capsule_dim)
        self.transforms = nn.Parameter(torch.randn(shape) * capsule_dim**-0.5)

    def forward(self, states: Tensor, mask: Tensor) -> Tensor:
        """Pool states [batch, char, width] into [batch, routed_capsules * capsule_dim]."""
        keep = mask[..., None]
        features = self.convolution(windows(states * keep, self.window)).relu()
        primary = squash(self.primary(features).unflatten(-1, (-1, self.capsule_dim)))
        children = windows(primary.flatten(2) * keep, self.window).flatten(0, 1)
        parents = route(
            children.unflatten(-1, (-1, self.capsule_dim)),
            self.transforms,
            iterations=self.iterations,
        )
        return (parents.reshape(*mask.shape, -1) * keep).sum(1) / keep.sum(1)
