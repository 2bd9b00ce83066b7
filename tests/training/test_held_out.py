import json
from pathlib import Path

from tcm_spacy.training import held_out

WRITTEN = Path(__file__).parents[1] / "fixtures/written/measurements.jsonl"


def test_a_test_passage_is_recognised_however_it_is_punctuated(monkeypatch):
    text = json.loads(WRITTEN.read_text("utf-8").splitlines()[1])["text"]
    plain = held_out.letters(text)
    listed = frozenset({held_out.digest(plain[3 : 3 + held_out.WINDOW])})
    monkeypatch.setattr(held_out, "_test_fingerprints", lambda: listed)
    assert held_out.is_test_text(text)
    assert held_out.is_test_text("另一本书里：" + "\n".join(text.replace("，", " ")))
    assert not held_out.is_test_text(plain[4:])
    assert not held_out.is_test_text("")


def test_the_shipped_list_holds_hashes_of_the_right_size():
    hashes = held_out._test_fingerprints()
    assert len(hashes) > 25_000
    assert {len(one) for one in hashes} == {len(held_out.digest("咳嗽"))}
