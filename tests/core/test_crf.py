"""The CRF and the recurrent layer against plain references."""

import re
from itertools import pairwise, product

import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from tcm_spacy.core.nn.batching import windows
from tcm_spacy.core.nn.bioes import allowed_tags, spans_of
from tcm_spacy.core.nn.crf import CRF
from tcm_spacy.core.nn.recurrent import BiRNN

LENGTHS = [4, 1, 3]
NAMES = "OBIESbies"
LEGAL = re.compile("(O|S|s|BI*E|bi*e)*")


def every_path(crf, emissions):
    """Each legal path with its score, by enumeration."""
    for path in product(range(len(NAMES)), repeat=len(emissions)):
        if LEGAL.fullmatch("".join(NAMES[tag] for tag in path)):
            moves = sum(crf.transitions[a, b] for a, b in pairwise(path))
            yield path, moves + sum(emissions[step, tag] for step, tag in enumerate(path))


@pytest.fixture(params=range(3))
def problem(request):
    torch.manual_seed(request.param)
    crf = CRF(n_labels=2)
    torch.nn.init.normal_(crf.transitions)
    return crf, (3 * torch.randn(3, 4, len(NAMES))).requires_grad_()


@pytest.mark.parametrize("copies", [1, 30], ids=["few", "many"])
def test_decoding_finds_the_best_legal_path(problem, copies):
    crf, emissions = problem
    stretches = [(4 * at, 4 * at + length) for at, length in enumerate(LENGTHS * copies)]
    rows = emissions.detach().repeat(copies, 1, 1).flatten(0, 1).numpy()
    paths = crf.decode(rows, stretches).reshape(-1, 4)
    for path, scores, length in zip(paths[-3:], emissions, LENGTHS, strict=True):
        best, _ = max(every_path(crf, scores[:length]), key=lambda pair: pair[1])
        assert path.tolist() == [*best, *[0] * (4 - length)]


def test_loss_and_gradient_marginalise_over_unknown_labels(problem):
    crf, emissions = problem
    allowed = torch.from_numpy(allowed_tags(4, 2, [(0, 1, [0])], unknown=[1]))
    loss = crf.loss(emissions, torch.tensor(LENGTHS), allowed.expand(3, -1, -1))
    reference = []
    for scores, length in zip(emissions, LENGTHS, strict=True):
        paths = dict(every_path(crf, scores[:length]))
        agreeing = [
            s for p, s in paths.items() if re.fullmatch("S[Obies]*", "".join(NAMES[t] for t in p))
        ]
        reference.append(
            torch.stack([*paths.values()]).logsumexp(0) - torch.stack(agreeing).logsumexp(0)
        )
    torch.testing.assert_close(loss, torch.stack(reference))
    weights = [emissions, crf.transitions]
    torch.testing.assert_close(
        torch.autograd.grad(loss.sum(), weights), torch.autograd.grad(sum(reference), weights)
    )


def test_spans_go_to_tags_and_back():
    tags = allowed_tags(7, 2, [(0, 3, [1]), (3, 4, [0]), (5, 7, [0])]).argmax(1)
    assert spans_of(tags) == [(0, 3, 1), (3, 4, 0), (5, 7, 0)]


def test_birnn_equals_a_packed_bidirectional_lstm():
    ours = BiRNN(input_width=3, hidden=2)
    reference = torch.nn.LSTM(3, 2, batch_first=True, bidirectional=True)
    behind = {f"{name}_reverse": value for name, value in ours.behind[0].state_dict().items()}
    reference.load_state_dict({**ours.ahead[0].state_dict(), **behind})
    inputs = torch.randn(3, 4, 3)
    for states, sequence, length in zip(
        ours(inputs, torch.tensor(LENGTHS)), inputs, LENGTHS, strict=True
    ):
        torch.testing.assert_close(states[:length], reference(sequence[:length])[0])


@given(st.integers(0, 50), st.integers(0, 400))
def test_windows_own_every_position_once(start, length):
    parts = list(windows(start, start + length, 32, 6))
    assert [i for w in parts for i in range(w.own_start, w.own_end)] == [
        *range(start, start + length)
    ]
    assert all(w.start <= w.own_start < w.own_end <= w.end <= w.start + 32 for w in parts)
