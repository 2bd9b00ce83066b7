from pathlib import Path

import pytest
import spacy
from hypothesis import given
from hypothesis import strategies as st

from tcm_spacy import add_intent, remove_intent, to_record
from tcm_spacy.components.intent.gate import features, log_odds
from tcm_spacy.components.intent.ngrams import Ngrams
from tcm_spacy.components.intent.question import QUERY_CHARS, find_candidate, plain
from tcm_spacy.training.rows import read_rows

STORY = (
    "我今年五十六岁，三年前体检发现血压偏高，一直没有重视。最近两个月经常头晕，早上起来尤其明显，"
    "晚上睡不好，饭量也小了。上周去社区量了血压，医生给开了药。"
)
# Written and labelled by a language model, and never trained on.
UNSEEN = read_rows(Path(__file__).with_name("unseen_queries.jsonl"))
INVOICES = ["怎么申请发票", "我需要一张发票", "发票在哪里领"]


@pytest.fixture
def own(nlp):
    """A pipeline that shares the default's matcher."""
    pipeline = spacy.blank("zh")
    pipeline.add_pipe("tcm_intent", source=nlp)
    return pipeline


@pytest.mark.parametrize(
    ("text", "label"),
    [
        ("过敏性鼻炎应该怎么治疗", "治疗方案"),
        ("做一次无痛胃镜要多少钱？", "医疗费用"),
        ("耳鸣应该挂什么科", "就医建议"),
        ("诊断：慢性胃炎，该怎么治？", "治疗方案"),
        ("陈皮山楂水的功效", "功效作用"),
        ("　做ＣＴ要花多少錢？\r\n", "医疗费用"),
    ],
)
def test_queries_get_their_intent(nlp, text, label):
    assert nlp(text)._.intent.label == label


def test_alternatives_are_ranked_shares_of_one(nlp):
    record = to_record(nlp("胃疼是什么原因，该吃什么药"))["intent"]
    ranked = [record, *record["alternatives"]]
    scores = [entry["score"] for entry in ranked]
    assert len({entry["label"] for entry in ranked}) == 4
    assert scores == sorted(scores, reverse=True)
    assert 0.8 < sum(scores) <= 1.001


@pytest.mark.parametrize(
    "text",
    [
        "咳嗽三天，无恶寒发热，舌红苔黄腻。证属痰热壅肺。黄芩、桑白皮各10g。",
        "患者女，43岁，因右下腹痛6小时入院。查体：麦氏点压痛。初步诊断：急性阑尾炎？",
        STORY + "\n入院诊断：\n1.高血压病\n2.后循环缺血？",
        "患者头痛，无发热。",
        STORY,
        STORY * 3 + "这是怎么回事？" + STORY * 4,
        "？？？",
        "how much is it?",
    ],
)
def test_what_is_no_query_gets_null(nlp, text):
    assert nlp(text)._.intent is None


def test_the_network_never_reads_a_case_record(own, monkeypatch):
    own("失眠怎么办")
    for method in ("forward", "run"):
        monkeypatch.setattr(own.get_pipe("tcm_intent").network, method, None)
    assert own("胃脘胀痛三月，舌红苔黄腻，脉滑数。治宜清热化湿。" * 20)._.intent is None


@pytest.mark.parametrize("before", [STORY, STORY * 200, STORY.replace("。", "。\r\n")])
@pytest.mark.parametrize("after", ["", "谢谢医生！", " \n" * 300])
def test_a_long_consultation_gets_the_intent_of_its_closing_question(own, before, after):
    question = "请问我应该挂什么科？"
    doc = own(before + question + after)
    assert doc._.intent.label == "就医建议"
    assert doc.text[doc._.intent.start : doc._.intent.end] == question


def test_a_question_in_the_title_counts_too(own):
    assert own("做动态血压要多少钱？" + STORY * 4)._.intent.label == "医疗费用"


@given(st.text("头痛吗怎么办，。？Ａ \n\r\u200b", max_size=300))
def test_the_query_is_the_folded_text_between_its_bounds(text):
    if found := find_candidate(text):
        assert found.query == plain(text[found.start : found.end])
        assert 0 < len(found.query) <= QUERY_CHARS


@given(st.text("头痛吗怎么办，、？Ａ1", max_size=40))
def test_a_closing_blank_does_not_change_the_query(text):
    assert find_candidate(text) == find_candidate(text + " " * QUERY_CHARS)


def test_cats_are_left_to_others(nlp):
    doc = nlp.make_doc("失眠怎么办")
    doc.cats = {"theirs": 1.0}
    nlp.get_pipe("tcm_intent")(doc)
    assert doc._.intent is not None
    assert doc.cats == {"theirs": 1.0}


@pytest.mark.parametrize("label", ["索要发票", "invoice"])
def test_an_added_intent_takes_its_own_queries_and_leaves_the_rest(own, label):
    add_intent(own, label, INVOICES)
    assert own("请给我补一张发票")._.intent.label == label
    assert own("过敏性鼻炎应该怎么治疗")._.intent.label == "治疗方案"
    assert own("患者头痛，无发热。")._.intent is None


def test_an_added_intent_need_not_be_a_question(own):
    assert own("谢谢医生")._.intent is None
    add_intent(own, "致谢", ["谢谢大夫", "非常感谢", "多谢医生"])
    assert own("谢谢医生")._.intent.label == "致谢"


def test_examples_correct_a_trained_intent(own):
    query = "拍片子会让荷包瘪下去吗"
    assert own(query)._.intent.label != "医疗费用"
    add_intent(own, "医疗费用", ["看牙会让荷包瘪下去吗"])
    intent = own(query)._.intent
    assert intent.label == "医疗费用"
    assert "医疗费用" not in [other.label for other in intent.alternatives]


def test_an_added_intent_reaches_no_other_pipeline(nlp, own):
    before = nlp(INVOICES[0])._.intent
    add_intent(own, "索要发票", INVOICES)
    assert own(INVOICES[0])._.intent.label == "索要发票"
    assert nlp(INVOICES[0])._.intent == before
    assert "索要发票" not in nlp.get_pipe("tcm_intent").labels


def test_an_added_intent_is_saved_and_can_be_removed(own, tmp_path):
    query = "请给我补一张发票"
    before = own(query)._.intent
    add_intent(own, "索要发票", INVOICES)
    own.to_disk(tmp_path)
    loaded = spacy.load(tmp_path)
    assert loaded(query)._.intent == own(query)._.intent != before
    remove_intent(loaded, "索要发票")
    assert loaded(query)._.intent == before


@pytest.mark.parametrize(
    ("label", "examples", "cause"),
    [
        ("索要发票", [], "example list of '索要发票' is empty"),
        ("索要发票", "我要发票", "not one string"),
        ("索要发票", ["我要发票", " "], "Example 2 .* is no query"),
        ("索要发票", ["我要发票", float("nan")], "Example 2 .* is float"),
        (" ", INVOICES, "needs a name"),
    ],
)
def test_bad_examples_are_refused_and_change_nothing(own, label, examples, cause):
    with pytest.raises((TypeError, ValueError), match=cause):
        add_intent(own, label, examples)
    assert len(own.get_pipe("tcm_intent").labels) == 11


@pytest.mark.parametrize(("label", "cause"), [("退款", "is unknown"), ("治疗方案", "was trained")])
def test_only_added_intents_can_be_removed(own, label, cause):
    with pytest.raises(ValueError, match=f"'{label}' {cause}"):
        remove_intent(own, label)


def test_adding_needs_a_trained_matcher():
    pipeline = spacy.blank("zh")
    pipeline.add_pipe("tcm_intent")
    with pytest.raises(ValueError, match="no trained intent matcher"):
        add_intent(pipeline, "索要发票", INVOICES)


@pytest.mark.parametrize(
    "text", ["我这两天肚子老是疼，还拉肚子", "孩子晚上总是咳嗽，吃了药也不见好"]
)
def test_a_patients_own_story_is_a_query(own, text):
    assert own(text)._.intent.label in ("病情诊断", "治疗方案")


def test_a_plain_query_needs_no_network_and_gets_the_networks_label(own, monkeypatch):
    matcher = own.get_pipe("tcm_intent")
    queries = ["做胃镜多少钱", "枸杞的功效与作用", "北京哪家医院看皮肤病好"]
    expected = [matcher.labels[at] for at in matcher.probabilities(queries).argmax(dim=1)]
    monkeypatch.setattr(matcher.network, "run", None)
    assert [doc._.intent.label for doc in own.pipe(queries)] == expected


def test_accuracy_on_unseen_queries(own):
    found = [doc._.intent for doc in own.pipe(row["text"] for row in UNSEEN)]
    right = [one and one.label == row["label"] for one, row in zip(found, UNSEEN, strict=True)]
    assert right.count(True) >= 0.85 * len(UNSEEN)


def test_a_batch_of_any_texts_gets_the_scores_of_the_torch_network(own, monkeypatch):
    texts = [row["text"] for row in UNSEEN] + ["失眠怎么办"] * 40
    texts += [
        STORY + "吃二甲双胍好吗？",
        " 血压１５０/９５\n高吗",
        "<p>胃炎怎么治</p>",
        "头痛\0怎么办",
    ]
    matcher = own.get_pipe("tcm_intent")
    monkeypatch.delitem(matcher.tables, "early_exit")
    for doc in own.pipe(texts):
        intent = doc._.intent
        scores = matcher.probabilities([plain(doc.text[intent.start : intent.end])])[0]
        expected = scores[matcher.labels.index(intent.label)].item()
        assert intent.score == pytest.approx(expected, abs=0.03)
        assert intent == own(doc.text)._.intent


@given(st.lists(st.text("头痛吗怎么办,。? 17", min_size=1, max_size=30), min_size=1, max_size=5))
def test_the_gate_scores_a_batch_by_the_features_that_it_was_trained_on(nlp, sentences):
    weights = nlp.get_pipe("tcm_intent").tables["gate"]
    expected = [weights[ids] @ values + weights[-1] for ids, values in map(features, sentences)]
    assert log_odds(weights, sentences, Ngrams(sentences)) == pytest.approx(expected, abs=1e-4)
