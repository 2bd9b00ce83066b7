import itertools

import pytest
import spacy
from spacy.tokens import DocBin

import tcm_spacy.components.syndrome.component

LUNG = "咳嗽气粗，痰多黄稠，身热口渴。舌红苔黄腻，脉滑数。"
KIDNEY = "腰膝酸软，耳鸣，盗汗，五心烦热。舌红少苔，脉细数。"


def scores(doc):
    return {element.name: element.score for element in doc._.syndrome_elements}


def evidence(doc):
    return {span.text for element in doc._.syndrome_elements for span in element.evidence}


@pytest.mark.parametrize(
    ("text", "present", "absent"),
    [(LUNG, {"肺", "痰", "火(热)"}, {"肾", "寒"}), (KIDNEY, {"肾", "阴虚"}, {"痰", "阳虚"})],
)
def test_plain_cases(default_syndrome, text, present, absent):
    found = scores(default_syndrome(text)).keys()
    assert present <= found
    assert absent.isdisjoint(found)


def test_evidence_is_sparse_spans_whose_weights_sum_to_one(default_syndrome):
    text = " 患者咳嗽氣粗，\r\n痰多黄稠，身热口渴，纳可，眠差。舌红苔黄腻，脉滑数。"
    doc = default_syndrome(text)
    for element in doc._.syndrome_elements:
        assert all(text[span.start : span.end] == span.text for span in element.evidence)
        assert sum(span.weight for span in element.evidence) == pytest.approx(1, abs=1e-3)
    lung = next(element for element in doc._.syndrome_elements if element.name == "肺")
    assert lung.kind == "location"
    assert "咳嗽" in {span.text for span in lung.evidence}
    assert {span.text for span in lung.evidence} < evidence(doc)


@pytest.mark.parametrize(
    "aside",
    [
        "无咳嗽、咳痰、气喘。",
        "否认胸痛、咯血。",
        "无明显喉间漉漉有声。",
        "咳嗽已止。",
        "其母咳嗽气喘。",
        "证属痰热壅肺，咳嗽不已。",
        "\n诊断：咳嗽。\n治法：清肺化痰。\n处方：黄芩10g，桑白皮10g。\n按语：咳嗽痰黄，责之于肺。",
        "黄芩10g，桑白皮10g。",
    ],
)
def test_denials_other_people_and_the_answer_are_not_read(default_syndrome, aside):
    assert scores(default_syndrome(KIDNEY + aside)) == pytest.approx(
        scores(default_syndrome(KIDNEY))
    )


@pytest.mark.parametrize(
    "text",
    [
        "",
        "今天天气很好，我们去公园散步。",
        "无发热，无咳嗽。",
        "证属肝郁脾虚。柴胡10g。",
        "无咳嗽，舌淡红，苔薄白，脉平。",
    ],
)
def test_nothing_is_predicted_without_findings(default_syndrome, text):
    assert default_syndrome(text)._.syndrome_elements == []


def test_script_and_hard_wraps_change_nothing(default_syndrome):
    typed = "咳嗽氣粗,痰多黃\r\n稠,身熱口渴。舌紅苔黃膩,脈滑數。"
    assert scores(default_syndrome(typed)) == pytest.approx(scores(default_syndrome(LUNG)))


def long_record(aside=""):
    words = ["上午", "下午", "散步", "读书", "看报", "下棋", "买菜", "浇花", "写字", "访友"]
    return "".join(f"{''.join(three)}{aside}。" for three in itertools.permutations(words, 3))


def test_findings_after_pages_of_other_text_are_found(default_syndrome):
    doc = default_syndrome(long_record() + LUNG)
    assert {"肺", "痰", "火(热)"} <= scores(doc).keys()
    assert "咳嗽" in evidence(doc)


def test_reading_in_windows_is_reading_whole(default_syndrome, monkeypatch):
    text = KIDNEY + long_record("后咳嗽") + LUNG
    windowed = default_syndrome(text)
    monkeypatch.setattr(tcm_spacy.components.syndrome.component, "_WINDOW", 10_000)
    whole = default_syndrome(text)
    assert "肺" in scores(whole)
    assert scores(windowed) == pytest.approx(scores(whole), abs=0.02)
    assert evidence(windowed) == evidence(whole)


def test_a_named_rule_is_one_that_the_record_meets(default_syndrome):
    doc = default_syndrome(KIDNEY)
    rules = {element.name: element.rule for element in doc._.syndrome_elements if element.rule}
    assert rules
    for name, rule in rules.items():
        head, conditions = rule.split(" ⇐ ")
        assert head == name
        assert all(c in KIDNEY or c.strip("[]") in scores(doc) for c in conditions.split(" ∧ "))


def test_rules_are_named_on_a_doc_saved_between_the_components(default_syndrome):
    halfway = default_syndrome(KIDNEY, disable=["tcm_syndrome_rules"])
    saved = DocBin(docs=[halfway], store_user_data=True).to_bytes()
    [doc] = DocBin().from_bytes(saved).get_docs(default_syndrome.vocab)
    doc = default_syndrome.get_pipe("tcm_syndrome_rules")(doc)
    assert doc._.syndrome_elements == default_syndrome(KIDNEY)._.syndrome_elements


@pytest.mark.parametrize("name", ["tcm_syndrome", "tcm_syndrome_rules"])
def test_an_untrained_component_says_so(name):
    nlp = spacy.blank("zh")
    nlp.add_pipe(name)
    with pytest.raises(ValueError, match="not trained"):
        nlp(LUNG)
