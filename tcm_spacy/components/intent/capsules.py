"""The capsule layers of S-BCN: convolution, primary capsules, routed capsules, pooling."""

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional as F

from tcm_spacy.core.nn.graphs import Graph, GraphModule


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


class CapsuleTower(GraphModule):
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
        if states.is_cpu and torch.is_inference_mode_enabled():
            return torch.from_numpy(self.run(states=states.numpy(), keep=keep.float().numpy()))
        features = self.convolution(self._windows(states * keep)).relu()
        primary = squash(self.primary(features).unflatten(-1, (-1, self.capsule_dim)))
        children = self._windows(primary.flatten(2) * keep).flatten(0, 1)
        parents = route(
            children.unflatten(-1, (-1, self.capsule_dim)),
            self.transforms,
            iterations=self.iterations,
        )
        return (parents.reshape(*mask.shape, -1) * keep).sum(1) / keep.sum(1)

    def _windows(self, rows: Tensor) -> Tensor:
        """Each row of [batch, char, width] beside its neighbours: [batch, char, window * width]."""
        padded = F.pad(rows, (0, 0, self.window // 2, (self.window - 1) // 2))
        return torch.cat([padded[:, i : i + rows.shape[1]] for i in range(self.window)], dim=-1)

    def export(self) -> tuple[Graph, str]:
        """The same steps as `forward` and `route`."""
        graph = Graph(states="float32", keep="float32")
        add, transforms, dim = graph.add, self.transforms, self.capsule_dim

        def squashed(vectors: str) -> str:
            squared = add("MatMul", add("Mul", vectors, vectors), np.ones((dim, 1), np.float32))
            spread = add("Add", squared, np.ones(1, np.float32))
            return add("Mul", vectors, add("Div", add("Sqrt", squared), spread))

        def swapped(vectors: str) -> str:
            return add("Transpose", vectors, perm=[1, 0, 2])

        windows = graph.windows(add("Mul", "states", "keep"), self.window, axis=1)
        primary = graph.linear(add("Relu", graph.linear(windows, self.convolution)), self.primary)
        primary = squashed(add("Reshape", primary, [0, 0, -1, dim]))
        primary = add("Mul", add("Reshape", primary, [0, 0, -1]), "keep")
        count = self.window * self.primary.out_features // dim
        children = add("Reshape", graph.windows(primary, self.window, axis=1), [-1, count, dim])
        columns = add("Transpose", children, perm=[0, 2, 1])
        shared = add("ReduceSum", children, [1], keepdims=0)
        parents = squashed(add("MatMul", shared, transforms.mT / len(transforms)))
        agreement = None
        for _ in range(self.iterations - 1):
            gain = add("MatMul", swapped(add("MatMul", parents, transforms)), columns)
            agreement = add("Add", agreement, gain) if agreement else gain
            coupled = add("MatMul", add("Softmax", agreement, axis=1), children)
            parents = squashed(add("MatMul", swapped(coupled), transforms.mT))
        shape = add("Concat", add("Shape", "keep", end=2), [-1], axis=0)
        kept = add("Mul", add("Reshape", swapped(parents), shape), "keep")
        total, length = (add("ReduceSum", rows, [1], keepdims=0) for rows in (kept, "keep"))
        return graph, add("Div", total, length)
