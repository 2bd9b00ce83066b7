from pathlib import Path

import pytest
import spacy

from tcm_spacy import add_terms, to_record
from tcm_spacy.components.quantities.networks.scoring import count_errors, score_rows
from tcm_spacy.components.quantities.training import evaluate
from tcm_spacy.components.quantities.training.convert import read_written

LABELS = Path(__file__).parents[3] / "assets" / "labels"


@pytest.mark.parametrize(
    ("text", "expected", "how"),
    [
        ("心率达120次/分钟", [("心率", 120)], "adjacent"),
        ("黄芩、桑白皮各10g", [("黄芩", 10), ("桑白皮", 10)], "each"),
        ("龙骨牡蛎各30g", [("龙骨", 30), ("牡蛎", 30)], "each"),
        ("川芎、失笑散(分2次吞)各9克", [("川芎", 9), ("失笑散", 9)], "each"),
        ("赤白芍各12克", [("赤白芍", 12)], "each"),
        ("ALT、AST分别为45、60U/L", [("ALT", 45), ("AST", 60)], "respective"),
        ("输注3600 mL血浆", [("血浆", 3600)], "gatm"),
        ("肝内见直径约2cm的囊肿", [("囊肿", 2)], "gatm"),
        ("肿块位于胰头，质硬，约5cm", [("肿块", 5)], "gatm"),
        ("二甲双胍是一线用药，胃肠反应多见，宜从 0. 5 g 开始", [("二甲双胍", 0.5)], "gatm"),
    ],
)
def test_each_link_says_how_it_was_made(measure, text, expected, how):
    rows = [row for row in measure(text) if row["kind"] == "measure"]
    assert [(row["entity"], row["value"]) for row in rows] == expected
    assert {row["link"] for row in rows} == {how}
    assert all(text[row["entity_start"] : row["entity_end"]] == row["entity"] for row in rows)


@pytest.mark.parametrize(
    ("text", "entities"),
    [
        ("5%葡萄糖250ml，维生素B12 0.5mg", ["5%葡萄糖", "维生素B12"]),
        ("炙甘草6g，生石膏（先煎）30g", ["炙甘草", "生石膏"]),
        ("原方黄芪加至60g", ["黄芪"]),
        ("总胆固醇（TC）6.5，另输入两片阿司匹林", ["总胆固醇", "阿司匹林"]),
        ("桂枝5克，后下粉丹皮9克", ["桂枝", "粉丹皮"]),
        ("石膏八钱，先煎知母三钱", ["石膏", "知母"]),
        ("桂枝一钱白芍二钱，酒炒茯苓三钱", ["桂枝", "白芍", "茯苓"]),
        ("血压由180/100mmHg降至130/80mmHg", ["血压", "血压"]),
        ("处方：云苓9克，苍耳风草12克", ["云苓", "苍耳风草"]),
        ("给予洛沙替尼80mg口服。", ["洛沙替尼"]),
        ("炒白\n术10g", ["炒白术"]),
        ("美托洛尔25mg调整为50mg", ["美托洛尔", "美托洛尔"]),
        ("血压最高180/110mmHg，平时控制在130/80mmHg", ["血压", "血压"]),
        ("距肛门8cm见肿物", []),
        ("白术、甘草，每服三钱", []),
    ],
)
def test_entities_are_as_typed(linked, text, entities):
    assert [entity for entity, *_ in linked(text)] == entities


@pytest.mark.parametrize(
    ("name", "value", "normal"),
    [
        ("非高密度脂蛋白胆固醇", "4.1mmol/L", "高密度脂蛋白胆固醇"),
        ("活化部分凝血酶原时间", "31.5秒", "凝血酶原时间"),
        ("空腹葡萄糖", "7.8mmol/L", "葡萄糖注射液"),
    ],
)
def test_a_name_is_never_a_piece_of_a_longer_one(measure, name, value, normal):
    [row] = measure(name + value)
    assert (row["kind"], row["entity"], row["entity_type"]) == ("measure", name, "TEST")
    assert row["normal"] != normal


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("体重下降5kg", [("change", -5, None, None)]),
        ("体重较前减轻3-5kg", [("change", -5, -3, None)]),
        ("体重下降超过5kg", [("change", -5, None, "<")]),
        ("肌酐较前升高30μmol/L", [("change", 30, None, None)]),
        ("血红蛋白下降至80g/L", [("measure", 80, None, None)]),
        ("低密度脂蛋白胆固醇应降至1.8mmol/L。", [("target", 1.8, None, None)]),
        ("阿司匹林肠溶片100mg×30片", [("pack", 100, None, None), ("pack", 30, None, None)]),
    ],
)
def test_a_result_is_told_from_a_change_a_target_and_a_pack(measure, text, expected):
    rows = measure(text)
    assert [(r["kind"], r["value"], r["value_max"], r["comparator"]) for r in rows] == expected
    assert all(row["entity"] for row in rows)


@pytest.mark.parametrize(
    ("text", "reference"),
    [
        ("总胆固醇6.8mmol/L（3.1-5.2mmol/L）", [3.1, 5.2]),
        ("总胆固醇6.8mmol/L，参考值<5.2", [None, 5.2]),
        ("总胆固醇 6.8 ↑ mmol/L 3.1-5.2", [3.1, 5.2]),
    ],
)
def test_a_reference_range_is_written_on_its_result(measure, text, reference):
    rows = measure(text)
    assert [(row["kind"], row["reference"]) for row in rows] == [
        ("measure", reference),
        ("reference", reference),
    ]


def test_an_axis_and_a_verb_of_change_are_the_attribute(measure):
    rows = measure("体重下降5kg，淋巴结短径约1.2cm，体重降至60kg")
    assert [row["attribute"] for row in rows] == ["下降", "短径", None]


def test_a_frequency_belongs_to_the_drug_before_it(measure):
    rows = measure("呋塞米20mg隔日一次，螺内酯20mg bid。高血压病史10年。")
    assert [(row["entity"], row["value"]) for row in rows if row["kind"] != "measure"] == [
        ("呋塞米", 0.5),
        ("螺内酯", 2),
        ("高血压病", 10),
    ]


def test_rows_have_a_subject_a_date_and_a_standard_name(nlp):
    doc = nlp("2021年3月5日查ALT 80U/L。予川连3g。家族史：母亲血压170/100mmHg。")
    assert [(m.normal, m.subject, m.date) for m in doc._.measurements] == [
        ("丙氨酸氨基转移酶", "patient", "2021-03-05"),
        ("黄连", "patient", None),
        ("血压", "other", None),
    ]


def test_a_users_terms_are_names():
    nlp = spacy.load("tcm_spacy", enable=["tcm_terms", "tcm_quantities", "tcm_quantity_linker"])
    add_terms(nlp, [("一日安3号", "FORMULA", "安神合剂"), ("的确值", "LAB_TEST", "某指标")])
    rows = to_record(nlp("今予一日安3号20ml，复查的确值12。"))["measurements"]
    assert [(r["entity"], r["normal"], r["entity_type"], r["value"]) for r in rows] == [
        ("一日安3号", "安神合剂", "FORMULA", 20),
        ("的确值", "某指标", "TEST", 12),
    ]


def test_without_the_linker_rows_have_no_entity(nlp):
    doc = nlp.get_pipe("tcm_quantities")(nlp.make_doc("黄芪30g"))
    assert [(row.entity, row.value) for row in doc._.measurements] == [(None, 30)]


def test_plain_items_need_neither_network(nlp, measure, monkeypatch):
    for name in ("tcm_quantities", "tcm_quantity_linker"):
        monkeypatch.setattr(nlp.get_pipe(name).network, "forward", None)
    rows = measure("咳嗽三天，体温38℃。黄芩、黄连各6g，炙甘草3g。")
    assert [row["entity"] for row in rows] == ["咳嗽", "体温", "黄芩", "黄连", "炙甘草"]


def test_the_networks_keep_their_accuracy_and_beat_the_rules(nlp):
    passages = read_written(LABELS / "quantities_written_test.txt")
    steps = dict(evaluate.systems(*map(nlp.get_pipe, ("tcm_quantities", "tcm_quantity_linker"))))
    rules, networks, both = (
        evaluate.processed(nlp, passages, steps[name])
        for name in ("rules alone", "networks alone", "both (default)")
    )
    assert score_rows(networks)["measurements_f"] >= 0.8
    assert score_rows(both)["measurements_f"] >= 0.8
    assert count_errors(both) <= count_errors(rules) / 2
