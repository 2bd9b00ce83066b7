import pickle

import pytest
import torch

from tcm_spacy.core.nn.recurrent import BiRNN

LENGTHS = torch.tensor([30, 7])


@pytest.fixture
def inputs():
    torch.manual_seed(0)
    return torch.randn(2, 30, 20)


def predicted(network, inputs):
    with torch.inference_mode():
        return network(inputs, LENGTHS)


def assert_close_to_torch(network, inputs, within=0.03):
    exact, quick = network(inputs, LENGTHS), predicted(network, inputs)
    for row, length in enumerate(LENGTHS):
        assert torch.allclose(quick[row, :length], exact[row, :length], atol=within)


@pytest.mark.parametrize("depth", [1, 2])
def test_prediction_in_eight_bits_agrees_with_torch(inputs, depth):
    assert_close_to_torch(BiRNN(input_width=20, hidden=16, depth=depth).eval(), inputs)


@pytest.mark.parametrize("depth", [1, 2])
def test_a_gru_predicts_what_torch_does(inputs, depth):
    network = BiRNN(input_width=20, hidden=16, depth=depth, cell="gru").eval()
    assert_close_to_torch(network, inputs, within=1e-5)


def test_prediction_follows_new_weights(inputs):
    network = BiRNN(input_width=20, hidden=16).eval()
    predicted(network, inputs)
    network.load_state_dict(BiRNN(input_width=20, hidden=16).state_dict())
    assert_close_to_torch(network, inputs)
    network.train()
    network.ahead[0].weight_ih_l0.data *= -1
    assert_close_to_torch(network.eval(), inputs)
    assert_close_to_torch(pickle.loads(pickle.dumps(network)), inputs)
