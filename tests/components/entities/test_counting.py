import random

import pytest
import spacy

from tcm_spacy import add_terms, extract_dataframes, to_record
from tcm_spacy.text.parents import parent_terms


def entities(nlp, text):
    return to_record(nlp(text))["entities"]


@pytest.mark.parametrize(
    ("normal", "parents"),
    [
        ("胃脘隐痛", "胃痛"),
        ("脘腹作痛", "胃痛 腹痛"),
        ("右少腹胀痛", "腹胀 腹痛"),
        ("两膝关节冷痛", "关节冷 关节痛"),
        ("干咳", "咳嗽"),
        ("黄黏痰", "痰黄 痰黏 咳痰"),
        ("小溲短黄", "尿少 尿黄"),
        ("夜寐不甜", "失眠"),
        ("反酸", "反酸"),
        ("痛经", "痛经"),
        ("无汗", "无汗"),
        ("体重增加", "体重增加"),
        ("腰不甚痛", "腰不甚痛"),
        ("频频喷嚏", "喷嚏"),
    ],
)
def test_parents_of_symptoms(normal, parents):
    assert parent_terms(normal, "SYMPTOM") == tuple(parents.split())


@pytest.mark.parametrize(
    ("text", "features"),
    [
        ("脉象细而弦数", "脉弦 脉细 脉数"),
        ("脉浮微数", "脉浮 脉数"),
        ("脉微细无力", "脉微 脉细 脉无力"),
        ("舌淡红", "舌淡红"),
        ("舌质黯红有瘀点", "舌暗 舌红 舌有瘀斑"),
        ("黄腻苔", "苔黄 苔腻"),
        ("舌苔淡黄少津", "苔黄 苔燥"),
    ],
)
def test_features_of_tongue_and_pulse(rules, text, features):
    assert [entity["parents"] for entity in entities(rules, text)] == [features.split()]


def test_a_denied_feature_is_none():
    assert parent_terms("脉细不数", "PULSE") == ("脉细",)


@pytest.mark.parametrize(("head", "qualities"), [("脉", "沉弦细滑涩数"), ("苔", "薄黄白厚腻燥")])
def test_the_order_of_features_does_not_change_the_normal_form(rules, nlp, head, qualities):
    chance = random.Random(0)
    for _ in range(8):
        some = chance.sample(qualities, 3)
        expected = head + "".join(sorted(some, key=qualities.index))
        for pipeline in (rules, nlp):
            assert [e["normal"] for e in entities(pipeline, head + "".join(some))] == [expected]


def test_short_and_qualified_symptoms_take_their_usual_name(nlp):
    found = entities(nlp, "咳三日，夜间嗽甚，咽喉仍痛。")
    assert [entity["normal"] for entity in found] == ["咳嗽", "咳嗽", "咽痛"]


def test_the_matrix_counts_parents(nlp, tmp_path):
    (tmp_path / "in.csv").write_text("text\n胃脘隐痛，脉弦细。\n胃痛，脉细数。\n", "utf-8")
    table = extract_dataframes(tmp_path / "in.csv", nlp=nlp)["frequencies"]
    signs = table[table["kind"].isin(["symptom", "pulse"])]
    counts = dict(zip(signs["term"], signs["records"], strict=True))
    assert counts == {"胃痛": 2, "脉细": 2, "脉弦": 1, "脉数": 1}


@pytest.mark.parametrize(
    ("text", "findings"),
    [
        ("主管医师：马勃。患者黄连生，男，70岁。", ""),
        ("姓名：白芷 性别：女", ""),
        ("杜仲，男，45岁，腰痛。", "腰痛"),
        ("请白薇主任会诊，予白薇10g。", "白薇"),
        ("患者马兰花因头痛入院。", "头痛"),
        ("面色红润，曾服消心痛，开水泡服。", ""),
        ("曾服胃痛宁、咳嗽糖浆、眩晕停，仍头痛。", "头痛"),
        ("口服川芎嗪，接种乙肝疫苗。", ""),
        ("王半夏，45岁，咳嗽。家属：王当归（儿子）", "咳嗽"),
        ("阿司匹林1片，胃痛安2片。", ""),
        ("黄疸，男，45岁。", "黄疸"),
        ("医生：黄连3g。", "黄连"),
        ("咳嗽片刻，头痛定时发作。", "咳嗽 头痛"),
        ("服药后头痛停，五味子酸温。", "头痛 五味子"),
    ],
)
def test_a_word_inside_a_name_is_no_finding(nlp, text, findings):
    found = [ent.text for ent in nlp(text).ents if ent.label_ in ("SYMPTOM", "DISEASE", "HERB")]
    assert found == findings.split()


def test_no_model_splits_a_users_term():
    nlp = spacy.load("tcm_spacy", enable=["tcm_ner", "tcm_terms"])
    terms = [("胃炎Ⅱ号方", "FORMULA"), ("Ⅱ度 房室阻滞", "DISEASE"), ("头痛贴甲", "FORMULA")]
    add_terms(nlp, terms)
    doc = nlp("予胃炎Ⅱ号方，有Ⅱ度 房室阻滞，外用头痛贴甲。")
    assert [(ent[0].text, ent.label_) for ent in doc.ents] == terms
