"""A pipeline that has read records is saved without their words."""

import pickle

import numpy as np
import spacy

TEXT = "欧阳翠，电话13812345678，头痛。"
TOKENIZER = {"nlp": {"tokenizer": {"@tokenizers": "tcm_spacy.Tokenizer.v1"}}}


def test_the_default_pipeline_saves_no_word_that_it_has_read(nlp, tmp_path):
    nlp(TEXT)
    nlp.to_disk(tmp_path)
    saved = [nlp.to_bytes(), *(path.read_bytes() for path in tmp_path.rglob("*") if path.is_file())]
    assert not any(b"13812345678" in content for content in saved)
    assert "13812345678" in nlp.vocab.strings  # the Docs in memory still need it
    assert "13812345678" not in spacy.load(tmp_path).vocab.strings


def test_labels_and_vectors_survive(tmp_path):
    nlp = spacy.blank("zh", config=TOKENIZER)
    nlp.add_pipe("tagger").add_label("WORD")
    nlp.initialize()
    nlp.vocab.set_vector("黄芪", np.ones(3, "float32"))
    nlp(TEXT)
    pickle.loads(pickle.dumps(nlp)).to_disk(tmp_path)  # as a spawned worker gets it
    from_bytes = spacy.util.load_model_from_config(nlp.config).from_bytes(nlp.to_bytes())
    for loaded in (spacy.load(tmp_path), from_bytes):
        assert set(loaded.vocab.strings) >= {"WORD", "黄芪"}
        assert "13812345678" not in loaded.vocab.strings
        assert loaded("黄芪")[0].tag_ == "WORD" and loaded("黄芪").vector.sum() == 3
