import pytest
import spacy

from tcm_spacy import to_record


@pytest.mark.parametrize(
    ("text", "expected", "how"),
    [
        ("心率达120次/分钟", [("心率", 120)], "adjacent"),
        ("黄芩、桑白皮各10g", [("黄芩", 10), ("桑白皮", 10)], "each"),
        ("龙骨牡蛎各30g", [("龙骨", 30), ("牡蛎", 30)], "each"),
        ("川芎、失笑散(分2次吞)各9克", [("川芎", 9), ("失笑散", 9)], "each"),
        ("赤白芍各12克", [("赤白芍", 12)], "each"),
        ("ALT、AST分别为45、60U/L", [("ALT", 45), ("AST", 60)], "respective"),
        ("输注3600 mL血浆", [("血浆", 3600)], "following"),
        ("肝内见直径约2cm的囊肿", [("囊肿", 2)], "following"),
        ("右肺见一结节，边界清，大小约8mm", [("结节", 8)], "sole"),
        ("肿块位于胰头，质硬，约5cm", [("肿块", 5)], "gatm"),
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
        ("炒白\n术10g", ["炒白术"]),
        ("美托洛尔25mg调整为50mg", ["美托洛尔", "美托洛尔"]),
        ("血压最高180/110mmHg，平时控制在130/80mmHg", ["血压", "血压"]),
        ("距肛门8cm见肿物", []),
        ("白术、甘草，每服三钱", []),
    ],
)
def test_entities_are_as_typed(linked, text, entities):
    assert [entity for entity, *_ in linked(text)] == entities


def test_a_change_and_an_axis_are_kept_as_the_attribute(measure):
    rows = measure("体重下降5kg，淋巴结短径约1.2cm，体重降至60kg")
    assert [row["attribute"] for row in rows] == ["下降", "短径", None]


@pytest.mark.parametrize(
    ("text", "attributes"),
    [
        ("肌酐较前下降30μmol/L", ["下降"]),
        ("血压较前升高20mmHg", ["升高"]),
        ("泼尼松30mg/d，每周减5mg", [None, "减"]),
        ("白细胞降低2.1×10^9/L，血红蛋白下降至80g/L", [None, None]),
    ],
)
def test_a_difference_is_told_from_a_level(measure, text, attributes):
    assert [row["attribute"] for row in measure(text)] == attributes


def test_the_tagger_alone_finds_a_name_outside_the_lexicon(nlp):
    config = {"components": {"tcm_quantities": {"use_rules": False}}}
    others = [name for name in nlp.pipe_names if not name.startswith("tcm_quantit")]
    neural = spacy.load("tcm_spacy", config=config, exclude=others)
    rows = to_record(neural("给予洛沙替尼80mg口服。"))["measurements"]
    assert [(row["entity"], row["value"]) for row in rows] == [("洛沙替尼", 80)]


def test_without_the_linker_rows_have_no_entity(nlp):
    doc = nlp.get_pipe("tcm_quantities")(nlp.make_doc("黄芪30g"))
    assert [(row.entity, row.value) for row in doc._.measurements] == [(None, 30)]


def test_only_sentences_in_doubt_are_parsed(measure, monkeypatch):
    from tcm_spacy.components.quantities import linker as quantity_linker

    parsed, own_trees = [], quantity_linker.own_trees

    def spy(config, weights, sentences):
        parsed.extend(chars[words[0][0] : words[-1][1]] for chars, words in sentences)
        return own_trees(config, weights, sentences)

    monkeypatch.setattr(quantity_linker, "own_trees", spy)
    measure("体温38℃。黄芩、黄连各6g。肿块位于胰头，质硬，约5cm。")
    assert parsed == ["肿块位于胰头,质硬,约5cm"]
