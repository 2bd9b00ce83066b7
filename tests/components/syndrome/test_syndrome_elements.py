import itertools
from pathlib import Path

import pytest
import spacy
from spacy.tokens import DocBin

from tcm_spacy import extract_dataframes, to_record
from tcm_spacy.components.syndrome.training.cases import Case
from tcm_spacy.components.syndrome.training.observations import scored
from tcm_spacy.text.analysis import Analysis
from tcm_spacy.text.parents import parent_terms
from tcm_spacy.text.tables import read_text, tab_rows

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
    assert lung.evidence[0].text.startswith("咳嗽")
    assert {span.text for span in lung.evidence} < evidence(doc)


@pytest.mark.parametrize(
    "aside",
    [
        "无明显喉间漉漉有声。",
        "其母咳嗽气喘。",
        "证属痰热壅肺，咳嗽不已。",
        "\n诊断：咳嗽。\n治法：清肺化痰。\n处方：黄芩10g，桑白皮10g。\n按语：咳嗽痰黄，责之于肺。",
        "黄芩10g，桑白皮10g。",
    ],
)
def test_denied_wording_other_people_and_the_answer_are_not_read(default_syndrome, aside):
    assert scores(default_syndrome(KIDNEY + aside)) == pytest.approx(
        scores(default_syndrome(KIDNEY))
    )


@pytest.mark.parametrize("aside", ["无咳嗽、咳痰、气喘。", "否认胸痛、咯血。", "咳嗽已止。"])
def test_a_denied_finding_is_never_evidence(default_syndrome, aside):
    doc = default_syndrome(KIDNEY + aside)
    assert {"肾", "阴虚"} <= scores(doc).keys() and "肺" not in scores(doc)
    assert all(text in KIDNEY for text in evidence(doc))


def test_evidence_is_whole_findings_and_never_a_name(default_syndrome):
    doc = default_syndrome("黄痰红，男，45岁。患者咳嗽三天，痰多黄稠，口渴。舌红苔黄腻，脉滑数。")
    assert "痰多黄稠" in evidence(doc)
    assert evidence(doc) <= {"咳嗽", "痰多黄稠", "口渴", "舌红", "苔黄腻", "脉滑数"}


COLD_THEN_HOT = (
    "初诊：恶寒无汗，鼻流清涕，头身疼痛。苔薄白，脉浮紧。辨证：风寒束表。处方：麻黄6g，桂枝6g。\n"
    "二诊：高热口渴，咽喉肿痛，痰多黄稠。舌红苔黄，脉滑数。辨证：痰热壅肺。处方：黄芩10g。"
)


def test_each_visit_has_its_own_elements_and_the_record_has_the_first(default_syndrome):
    record = to_record(default_syndrome(COLD_THEN_HOT))
    first, second = record["visit_elements"]
    names = [{element["name"] for element in visit["elements"]} for visit in (first, second)]
    assert "寒" in names[0] - names[1] and "火(热)" in names[1] - names[0]
    assert record["syndrome_elements"] == first["elements"]
    assert all(x["start"] >= second["start"] for e in second["elements"] for x in e["evidence"])


def test_the_stated_syndrome_stands_beside_each_visits_elements(tmp_path):
    (tmp_path / "case.txt").write_text(COLD_THEN_HOT, "utf-8")
    tables = extract_dataframes(tmp_path / "case.txt")
    visits = tables["visit_syndromes"]
    assert list(visits["visit"]) == [1, 2]
    assert "风寒束表" in visits["stated_syndrome"][0] and "寒" in visits["predicted_natures"][0]
    [heat] = tables["syndrome_elements"].query("name == '火(热)'").itertuples()
    assert heat.visit == 2 and heat.is_stated and "痰热壅肺" in heat.stated_syndrome


def test_accuracy_on_the_invented_vignettes_that_were_held_out(default_syndrome):
    rows = tab_rows(read_text(Path(__file__).parents[3] / "assets/labels/syndrome_vignettes.tsv"))
    cases = [Case(text, names.split()) for names, text in rows]
    cases = [case for case in cases if case.bucket(20) < 4]
    for case in cases:
        case.unknown = [name[1:] for name in case.elements if name.startswith("?")]
        case.elements = [name for name in case.elements if name[0] not in "?-"]
    predicted = [list(scores(doc)) for doc in default_syndrome.pipe(case.text for case in cases)]
    assert len(cases) > 100 and scored(cases, predicted)["elements_f"] > 0.9


@pytest.mark.parametrize(
    "text",
    [
        "",
        "体重下降5kg",
        "最近有点头痛，还咳嗽",
        "我姥姥有糖尿病，我舅舅失眠",
        "其父咳嗽、气喘、痰多。",
        "今天天气很好，我们去公园散步。",
        "无发热，无咳嗽。",
        "证属肝郁脾虚。柴胡10g。",
        "无咳嗽，舌淡红，苔薄白，脉平。",
    ],
)
def test_nothing_is_predicted_without_enough_findings(default_syndrome, text):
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
    assert "痰多黄稠" in evidence(doc)


def test_a_visit_of_thousands_of_findings_is_read_to_its_end(default_syndrome):
    doc = default_syndrome(long_record("后头晕") + KIDNEY * 2)
    assert "阴虚" in scores(doc) and "盗汗" in evidence(doc)


def test_an_endless_pulse_is_one_short_finding(default_syndrome):
    doc = default_syndrome(KIDNEY + "脉" + "弦" * 5000)
    assert "阴虚" in scores(doc) and max(map(len, evidence(doc))) < 20


def test_a_named_rule_is_one_that_the_record_meets(default_syndrome):
    doc = default_syndrome(KIDNEY)
    rules = {element.name: element.rule for element in doc._.syndrome_elements if element.rule}
    terms = Analysis(KIDNEY).terms
    facts = {f for t in terms for f in (t.normal, *parent_terms(t.normal, t.label))}
    assert rules
    for name, rule in rules.items():
        head, conditions = rule.split(" ⇐ ")
        assert head == name
        assert set(conditions.split(" ∧ ")) <= facts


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
