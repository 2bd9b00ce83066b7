"""The graph that predicts phrase vectors, against the torch definition that training uses."""

import pytest
import torch

from tcm_spacy.components.depression.candidates import CandidateFinder
from tcm_spacy.components.depression.model import PhraseEncoder


@pytest.mark.parametrize("depth", [0, 3])
def test_prediction_agrees_with_the_torch_definition_and_follows_new_weights(depth):
    torch.manual_seed(0)
    sizes = {"width": 8, "bigram_rows": 50, "bigram_width": 4, "vector_width": 6, "dropout": 0.1}
    encoder = PhraseEncoder(depth=depth, **sizes).eval()
    candidates = CandidateFinder(["失眠"], word_runs=True)(["最近失眠3天", "累", "不想吃饭"])
    for _ in range(2):
        expected = encoder(candidates.text, *map(torch.from_numpy, candidates[1:]))
        torch.testing.assert_close(torch.from_numpy(encoder.encode(candidates)), expected)
        encoder.load_state_dict({k: torch.randn_like(v) for k, v in encoder.state_dict().items()})
