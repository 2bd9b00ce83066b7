import numpy as np
import pytest
import torch

from tcm_spacy.components.quantities.networks.characters import (
    ELSEWHERE,
    MAX_DISTANCE,
    relative_positions,
)
from tcm_spacy.components.quantities.networks.gatm import GATM, GraphAttention
from tcm_spacy.components.quantities.networks.pairs import Pair, collate, pruned
from tcm_spacy.components.quantities.networks.parsing import cut_words
from tcm_spacy.components.quantities.networks.rpa_gru import RPAGRU
from tcm_spacy.components.quantities.training.learning import AdaGrad


def test_a_name_and_a_quantity_are_one_word_each():
    text = "今予输血蛋白100 ml"
    words = cut_words(text, 0, len(text), [(3, 6), (6, 12)])
    assert [text[start:end] for start, end in words[-2:]] == ["血蛋白", "100 ml"]


def test_pruning_keeps_only_arcs_at_the_name_or_the_quantity():
    assert pruned([(0, 2), (1, 2), (3, 2), (4, 2)], (3, 4)) == [(3, 2), (4, 2)]


def test_relative_positions():
    positions = relative_positions(10, names=[(3, 5)], numbers=[(0, 2), (6, 8)])
    distances = [None if p == ELSEWHERE else p - MAX_DISTANCE for p in positions]
    assert distances == [-3, -2, None, 0, 0, None, 2, 3, None, None]


def test_graph_attention_matches_the_formula():
    torch.manual_seed(0)
    layer, states = GraphAttention(width=4, heads=2), torch.randn(1, 3, 4)
    adjacent = torch.tensor([[[1, 1, 0], [1, 1, 1], [0, 1, 1]]], dtype=torch.bool)
    found = layer(states, adjacent)[0]
    for node in range(3):
        for head, part in enumerate((slice(0, 2), slice(2, 4))):
            values = layer.project(states[0])[:, part]
            near = values[adjacent[0, node]]
            scores = values[node] @ layer.source[head] + near @ layer.target[head]
            weights = torch.nn.functional.leaky_relu(scores, 0.2).softmax(0)
            torch.testing.assert_close(found[node, part], torch.nn.functional.elu(weights @ near))


def test_rpa_gru_ignores_padding_and_heeds_position():
    torch.manual_seed(0)
    sizes = {"n_positions": 5, "n_labels": 3, "hidden": 4, "key_width": 4, "dropout": 0.0}
    network = RPAGRU(rows=[5, 5], widths=[3, 3], **sizes)
    ids, length = torch.randint(0, 5, (1, 7, 3)), torch.tensor([4])
    alone = network(ids[:, :4], length)
    torch.testing.assert_close(network(ids, length)[:, :4], alone)
    ids[0, 1, -1] = (ids[0, 1, -1] + 1) % 5
    assert not torch.allclose(network(ids[:, :4], length), alone)


def test_rpa_gru_predicts_what_torch_does():
    torch.manual_seed(0)
    sizes = {"n_positions": 5, "n_labels": 3, "hidden": 4, "key_width": 4, "dropout": 0.0}
    network = RPAGRU(rows=[5, 5], widths=[3, 3], **sizes)
    ids = torch.randint(0, 5, (12, 3))
    exact = [network(part[None], torch.tensor([len(part)]))[0] for part in (ids[:4], ids[2:])]
    found = network.begin(ids, [(0, 4), (2, 12)])()
    np.testing.assert_allclose(found, torch.cat(exact).detach(), atol=1e-5)


def test_gatm_predicts_what_torch_does_whatever_the_batch():
    torch.manual_seed(0)
    network = GATM(rows=[9, 9], widths=[4, 4], hidden=6, heads=2, depth=2, dropout=0.0)
    ids = np.random.default_rng(0).integers(0, 9, (7, 2))
    pairs = [Pair(ids, [(0, 2), (1, 2), (5, 0), (6, 5)], (2, 5)), Pair(ids[:3], [], (2, 0))]
    alone = torch.cat([network(collate([pair])) for pair in pairs]).detach()
    torch.testing.assert_close(network(collate(pairs)), alone)
    np.testing.assert_allclose(network.predict(collate(pairs)), alone, atol=2e-3)


def test_adagrad_matches_torch():
    ours, theirs = np.array([1.0, -2.0], dtype="f"), torch.tensor([1.0, -2.0], requires_grad=True)
    optimizer, reference = AdaGrad(0.1, grad_clip=0.0), torch.optim.Adagrad([theirs], lr=0.1)
    for gradient in ([0.5, -1.0], [0.2, 0.3]):
        ours, _ = optimizer((0, "w"), ours, np.array(gradient, dtype="f"))
        theirs.grad = torch.tensor(gradient)
        reference.step()
    assert ours == pytest.approx(theirs.detach().numpy())
