import sys

import pytest
import spacy
import spacy_transformers  # noqa: F401


def test_a_missing_package_names_its_extra(monkeypatch):
    for name in [name for name in sys.modules if name.startswith("spacy_transformers.")]:
        monkeypatch.setitem(sys.modules, name, None)
    monkeypatch.delitem(sys.modules, "tcm_spacy.architectures.transformer", raising=False)
    encoder = {"@architectures": "tcm_spacy.CharTransformer.v1", "name": "any"}
    with pytest.raises(ModuleNotFoundError, match=r"`transformers` extra"):
        spacy.blank("zh").add_pipe("tcm_ner", config={"model": {"encoder": encoder}})
