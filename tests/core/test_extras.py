import importlib
import sys

import pytest


@pytest.mark.parametrize(
    ("module", "package", "extra"),
    [
        ("tcm_spacy.components.tokenizer.training.segmenter", "sklearn.linear_model", "train"),
        ("tcm_spacy.core.encoders.transformer", "spacy_transformers.layers", "transformers"),
    ],
)
def test_a_missing_package_names_its_extra(monkeypatch, module, package, extra):
    monkeypatch.setitem(sys.modules, package, None)
    monkeypatch.delitem(sys.modules, module, raising=False)
    with pytest.raises(ModuleNotFoundError, match=f"`{extra}` extra"):
        importlib.import_module(module)
