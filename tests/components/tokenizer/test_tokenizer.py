from functools import partial
from itertools import accumulate, pairwise
from pathlib import Path

import pytest
import rjieba
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from spacy.scorer import PRFScore


def words(nlp, text):
    return [token.text for token in nlp.make_doc(text)]


@pytest.mark.parametrize(
    "pieces",
    [
        "舌淡红|苔薄白|脉弦细",
        "舌红|苔黄腻",
        "予|大黄䗪虫丸",
        "体温|38.5|℃",
        "血糖|6.1|mmol/L",
        "心率|80|次/分",
        "白细胞|12|×10⁹/L",
        "黄芪|３０．５|ｇ",
        "无|尿频",
        "病人|参加|会议",
        "麸炒白术|炙甘草",
    ],
)
def test_cuts(nlp, pieces):
    assert words(nlp, pieces.replace("|", "")) == pieces.split("|")


def test_traditional_and_full_width_text_is_cut_alike(nlp):
    plain, typed = "肝郁脾虚,脉弦细,ct未见异常", "肝鬱脾虛，脈弦細，ＣＴ未見異常"
    assert [token.norm_ for token in nlp.make_doc(typed)] == words(nlp, plain)


def test_folding_keeps_powers_and_degrees(nlp):
    assert "".join(token.norm_ for token in nlp.make_doc("10⁹，３７℃")) == "10⁹,37℃"


PIECES = [*"头痛无茯苓舌红脉细，。 \n\r\t\u3000\u200b\x001.aB/😀𠀀", "黄芪", "\r\n"]


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture], max_examples=300)
@given(st.lists(st.sampled_from(PIECES), max_size=20).map("".join))
def test_any_text_comes_back_unchanged_with_clean_entities(rules, text):
    doc = rules(text)
    assert doc.text == text
    assert all(ent.text == ent.text.strip() for ent in doc.ents)
    assert all(len(token.norm_) == len(token) for token in doc)


def word_f1(sentences, cut):
    score = PRFScore()
    for gold in sentences:
        found = cut("".join(gold))
        score.score_set(*(set(pairwise(accumulate(map(len, x), initial=0))) for x in (found, gold)))
    return score.fscore


def test_accuracy_floor(nlp):
    """The sentences were written for this test and model-labelled. No model was trained on them."""
    lines = Path(__file__).with_name("words.txt").read_text("utf-8").splitlines()
    sentences = [line.split() for line in lines]
    ours, baseline = word_f1(sentences, partial(words, nlp)), word_f1(sentences, rjieba.cut)
    assert ours > 0.87
    assert ours > baseline + 0.05
