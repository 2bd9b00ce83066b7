import random

import pytest
import torch
from transformers import AutoModel, AutoTokenizer

from tcm_spacy.core.nn import wordpieces
from tcm_spacy.core.nn.wordpieces import encode_characters


@pytest.fixture(scope="module")
def bert(tiny_bert):
    return AutoModel.from_pretrained(tiny_bert).eval(), AutoTokenizer.from_pretrained(tiny_bert)


def test_each_character_has_the_row_of_its_wordpiece(bert):
    model, tokenizer = bert
    text = "头痛 ct\n𠀀12mmol/l"
    states = model(**tokenizer(text, return_tensors="pt")).last_hidden_state[0]
    zero = torch.zeros(32)
    pieces = [1, 2, None, 3, 3, None, 4, 5, 5, 5, 5, 5, 5, 6, 7]  # 12mmol is one unknown piece
    expected = torch.stack([zero if piece is None else states[piece] for piece in pieces])
    torch.testing.assert_close(encode_characters(*bert, [text], window=64, margin=4), expected)


def test_a_text_longer_than_the_model_is_read_to_its_end(bert):
    model, tokenizer = bert
    rows = encode_characters(*bert, ["1" * 60 + "头" * 598 + "咳嗽"], window=12, margin=0)
    last = model(**tokenizer("头" * 8 + "咳嗽", return_tensors="pt")).last_hidden_state[0, 1:-1]
    assert rows.abs().sum(1).all()
    torch.testing.assert_close(rows[-10:], last)


def test_a_batch_equals_its_texts_one_by_one(bert, monkeypatch):
    monkeypatch.setattr(wordpieces, "CPU_BATCH_PIECES", 40)
    rng = random.Random(0)
    texts = [
        "",
        " ",
        *("".join(rng.choices("头痛咳嗽 10g,\n", k=rng.randrange(50))) for _ in range(9)),
    ]
    single = [encode_characters(*bert, [text], window=16, margin=2) for text in texts]
    assert [len(rows) for rows in single] == [len(text) for text in texts]
    together = encode_characters(*bert, texts, window=16, margin=2)
    torch.testing.assert_close(together, torch.cat(single))
