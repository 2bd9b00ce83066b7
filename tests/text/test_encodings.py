"""Even one short line is read in the encoding that it was saved in."""

import pytest
from opencc import OpenCC

from tcm_spacy.text.lexicon import builtin_lexicon
from tcm_spacy.text.tables import encoding_of, read_text


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("痰湿,SYNDROME", "gbk"),
        ("胃痛,SYMPTOM", "gbk"),
        ("頭痛，發熱，癥瘕", "gbk"),
        ("頭痛", "big5"),
        ("id,text\n1,咳嗽三天，無惡寒發熱。", "big5"),
        ("37°C, 5µg ×3, β", "utf-8"),
        ("䗪虫", "utf-8"),
        ("痰湿", "utf-16"),
    ],
)
def test_short_files(tmp_path, text, encoding):
    (tmp_path / "a").write_bytes(text.encode(encoding))
    assert read_text(tmp_path / "a") == text


@pytest.mark.parametrize(("encoding", "floor"), [("utf-8", 1), ("gb18030", 0.999), ("cp950", 0.9)])
def test_a_file_of_one_term(encoding, floor):
    terms = sorted(term.text for term in builtin_lexicon().terms.values())
    if encoding == "cp950":
        terms = OpenCC("s2tw").convert("\n".join(terms)).split("\n")
    files = [term.encode(encoding, "ignore") for term in terms]
    right = sum(
        data.decode(encoding_of(data) or "latin-1") == data.decode(encoding) for data in files
    )
    assert right / len(files) >= floor


def test_damaged_utf_8_is_not_taken_for_gbk():
    assert encoding_of("咳嗽三天，无发热。".encode() + b"\xe8\x88" + "舌红".encode()) is None
