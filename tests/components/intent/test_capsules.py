import math

import numpy as np
import pytest
import torch

from tcm_spacy.components.intent.capsules import route, squash
from tcm_spacy.components.intent.light import LightCapsules
from tcm_spacy.components.intent.losses import query_pair_loss
from tcm_spacy.components.intent.model import SiameseCapsules


def routed_by_loops(children, transforms, iterations):
    """Procedure 1 of Sabour, Frosst and Hinton (2017), one vote at a time."""
    votes = [[matrix @ child for matrix in transforms] for child in children]
    logits = [[0.0] * len(transforms) for _ in children]
    for _ in range(iterations):
        coupling = [[math.exp(b) / sum(map(math.exp, row)) for b in row] for row in logits]
        parents = []
        for j in range(len(transforms)):
            total = sum(coupling[i][j] * votes[i][j] for i in range(len(children)))
            length = float(total.norm())
            parents.append(length**2 / (1 + length**2) * total / length)
        for i in range(len(children)):
            for j, parent in enumerate(parents):
                logits[i][j] += float(votes[i][j] @ parent)
    return torch.stack(parents)


@pytest.mark.parametrize("iterations", [1, 2, 3, 5])
@pytest.mark.parametrize(("n_children", "n_parents", "dim"), [(1, 1, 2), (7, 3, 4), (96, 16, 16)])
def test_routing_equals_plain_loops(iterations, n_children, n_parents, dim):
    torch.manual_seed(iterations)
    children = squash(torch.randn(2, n_children, dim, dtype=torch.float64))
    transforms = torch.randn(n_parents, dim, dim, dtype=torch.float64) / 2
    expected = torch.stack([routed_by_loops(row, transforms, iterations) for row in children])
    torch.testing.assert_close(route(children, transforms, iterations=iterations), expected)


def test_squash_has_a_gradient_at_zero():
    zero = torch.zeros(1, 4, requires_grad=True)
    squash(zero).sum().backward()
    assert zero.grad.isfinite().all()


@pytest.mark.parametrize("hidden", [0, 5])
def test_a_text_has_the_same_vectors_whatever_pads_it(hidden):
    torch.manual_seed(0)
    capsules = {"primary_capsules": 3, "routed_capsules": 2, "capsule_dim": 4, "iterations": 3}
    network = SiameseCapsules(
        width=6, hidden=hidden, wording_width=4, dropout=0.0, filters=8, window=3, **capsules
    )
    rows, lengths = torch.randn(3, 9, 6), torch.tensor([9, 1, 4])
    together = network(rows, lengths)
    for index, length in enumerate(lengths):
        alone = network(rows[index : index + 1, :length], length[None])
        torch.testing.assert_close(alone.intent[0], together.intent[index])
        torch.testing.assert_close(alone.wording[0], together.wording[index])


def test_stage_one_asks_for_cosine_one_within_an_intent_and_zero_across():
    targets = torch.eye(2)[[0, 0, 1]]
    assert query_pair_loss(torch.eye(2)[[1, 1, 0]], targets) == 0
    # The first query is wrong about both others: four of the six ordered pairs.
    assert query_pair_loss(torch.eye(2)[[0, 1, 0]], targets) == pytest.approx(4 / 6)


def light_network(depth=2, iterations=3):
    torch.manual_seed(0)
    sizes = {"primary_capsules": 3, "routed_capsules": 2, "capsule_dim": 4, "wording_width": 4}
    return LightCapsules(
        width=6, filters=8, depth=depth, iterations=iterations, dropout=0.0, **sizes
    )


def test_the_light_network_ignores_padding():
    network = light_network()
    rows, lengths = torch.randn(3, 9, 6), torch.tensor([9, 1, 4])
    together = network(rows, lengths)
    for index, length in enumerate(lengths):
        alone = network(rows[index : index + 1, :length], length[None])
        torch.testing.assert_close(alone.intent[0], together.intent[index])


@pytest.mark.parametrize(("depth", "iterations", "length"), [(1, 1, 5), (2, 2, 1), (3, 3, 9)])
def test_the_graph_agrees_with_the_torch_definition(depth, iterations, length):
    network = light_network(depth, iterations)
    rows, names = torch.randn(length, 6), torch.randn(8, 5)
    expected = (network(rows[None], torch.tensor([length])).intent[0] @ names).softmax(-1)
    found = network.run(rows=rows.numpy(), lengths=np.array([len(rows)]), names=names.numpy())[0]
    torch.testing.assert_close(torch.from_numpy(found), expected, atol=0.01, rtol=0)
