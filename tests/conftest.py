import pytest
import spacy
import torch
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")
torch.set_num_threads(1)


@pytest.fixture(scope="session")
def nlp():
    """The default pipeline. A test that changes a pipeline loads its own."""
    return spacy.load("tcm_spacy")


@pytest.fixture
def rules():
    """Our tokenizer and the rule components for entities."""
    config = {"nlp": {"tokenizer": {"@tokenizers": "tcm_spacy.Tokenizer.v1"}}}
    pipeline = spacy.blank("zh", config=config)
    for name in ("tcm_sections", "tcm_terms", "tcm_context"):
        pipeline.add_pipe(name)
    return pipeline
