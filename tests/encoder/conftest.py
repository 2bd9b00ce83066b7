from pathlib import Path

import pytest

from tcm_spacy.training.pretraining.corpus import build_corpus

SAMPLES = Path(__file__).parents[2] / "assets" / "samples"


@pytest.fixture(scope="session")
def case_corpus(tmp_path_factory):
    out = tmp_path_factory.mktemp("corpus")
    build_corpus([SAMPLES / "case_book.txt"], out)
    return out


@pytest.fixture(scope="session")
def tiny_bert(tmp_path_factory):
    """A random two-layer BERT, as an ordinary model folder."""
    import torch
    from transformers import AutoConfig, AutoTokenizer, BertForPreTraining

    out = tmp_path_factory.mktemp("tiny_bert")
    torch.manual_seed(0)
    BertForPreTraining(AutoConfig.from_pretrained(SAMPLES / "tiny_bert")).save_pretrained(out)
    AutoTokenizer.from_pretrained(SAMPLES / "tiny_bert").save_pretrained(out)
    return out
