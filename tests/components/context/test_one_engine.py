"""Every feature gets the same answer, since each asks the same engine."""

import random

import pytest
import spacy

from tcm_spacy import to_record
from tcm_spacy.components.context import assess
from tcm_spacy.text.analysis import Analysis

OWN_CUES = [["denied", "forward", "clause", "冇"], ["other", "forward", "sentence", "阿嫲"]]


@pytest.fixture(scope="module")
def with_own_cues():
    config = {"components": {"tcm_context": {"cues": OWN_CUES}}}
    return spacy.load("tcm_spacy", config=config, exclude=["tcm_intent"])


def views(record):
    """What the entity and the depression phrase say of insomnia."""
    rows = [*record["entities"], *record["depression"]["symptoms"]]
    return [(row["status"], row["subject"]) for row in rows if "失眠" in row["text"]]


@pytest.mark.parametrize("person", ["舅舅", "我姥姥", "我表姐", "室友", "侄女", "岳父", "我儿子"])
def test_entities_phrases_and_syndromes_know_the_same_people(nlp, person):
    record = to_record(nlp(f"{person}失眠，口苦。"))
    assert views(record) == [("present", "other")] * 2
    assert record["syndrome_elements"] == []


def test_a_users_denial_reaches_every_feature(with_own_cues):
    record = to_record(with_own_cues("冇失眠，冇口苦，冇胁痛。"))
    assert views(record) == [("absent", "patient")] * 2
    assert record["syndrome_elements"] == []


def test_a_users_person_reaches_every_feature(with_own_cues):
    record = to_record(with_own_cues("阿嫲失眠，口苦，胁痛。"))
    assert views(record) == [("present", "other")] * 2
    assert record["syndrome_elements"] == []


def test_a_users_cues_stay_in_their_pipeline(with_own_cues, nlp):
    with_own_cues("阿嫲失眠。")
    assert views(to_record(nlp("阿嫲失眠。"))) == [("present", "patient")] * 2


def test_a_denial_at_the_end_of_a_long_line_stays_on_it(nlp):
    doc = nlp("我最近工作压力很大每天加班到很晚一点休息时间都没有\n想自杀")
    assert doc._.depression.self_harm_mentioned


PIECES = [
    *["发热", "咳嗽", "无", "否认", "已止", "减轻", "曾", "史", "我", "妈妈", "她", "的", "患者"],
    *[
        "家族史：",
        "按语：",
        "下列：",
        "①",
        "□",
        "☑",
        "有",
        "×",
        "√",
        "，",
        "、",
        "。",
        " ",
        "\n",
        "<p>",
    ],
]


@pytest.mark.parametrize("prose", [False, True])
def test_any_spans_of_any_text_get_an_answer_whatever_their_order(prose):
    chance = random.Random(0)
    for _ in range(400):
        text = "".join(chance.choices(PIECES, k=chance.randint(1, 16)))
        starts = [chance.randrange(len(text)) for _ in range(4)]
        spans = list({(start, min(start + chance.randint(1, 3), len(text))) for start in starts})
        found = assess(Analysis(text), spans, prose=prose)
        assert len(found) == len(spans)
        assert assess(Analysis(text), spans[::-1], prose=prose) == found[::-1]
