import pytest
import spacy
from spacy.training import Example

# Each entity in order: + present, - absent, ? uncertain, o present in another person.
CASES = {
    "咳嗽，无恶寒发热。": "咳嗽+ 恶寒- 发热-",
    "发热无汗，不寐。": "发热+ 无汗+ 不寐+",
    "否认高血压、糖尿病，有胃痛": "高血压- 糖尿病- 胃痛+",
    "否认高血压，糖尿病，冠心病史。": "高血压- 糖尿病- 冠心病-",
    "无发热，咳嗽。": "发热- 咳嗽+",
    "无尿频、尿急": "尿频- 尿急-",
    "无发热舌红": "发热- 舌红+",
    "无头痛但头晕": "头痛- 头晕+",
    "无明显诱因出现腹痛": "腹痛+",
    "头痛、头晕均已消失，仍有耳鸣": "头痛- 头晕- 耳鸣+",
    "腹泻未再发作，呕吐未见缓解": "腹泻- 呕吐+",
    "盗汗（-）自汗（+）": "盗汗- 自汗+",
    "心悸：无 胸闷：有": "心悸- 胸闷+",
    "无心悸\n胸闷": "心悸- 胸闷+",
    "患者三天前受凉以后于家中休息至今自觉一般情况良好并无心悸、\n胸闷": "心悸- 胸闷-",
    "考虑肺炎，肺结核待排。": "肺炎? 肺结核?",
    "咳嗽止发热退，头痛如故": "咳嗽- 发热- 头痛+",
    "不排除冠心病": "冠心病?",
    "若见便血，即来复诊": "便血?",
    "母亲有糖尿病，患者有高血压。": "糖尿病o 高血压+",
    "其母代诉：腹泻。": "腹泻+",
    "否认高血压，糖尿病，冠心病。": "高血压- 糖尿病- 冠心病-",
    "否认发热，咳嗽，咳痰3天。": "发热- 咳嗽+ 咳痰+",
    "糖尿病史：无 冠心病史：有": "糖尿病- 冠心病+",
    "近日均无发热、咳嗽。": "发热- 咳嗽-",
    "有糖尿病、高血压家族史，近日头晕。": "糖尿病o 高血压o 头晕+",
    "家族史：糖尿病，高血压。": "糖尿病o 高血压o",
    "否认家族遗传病史，现咳嗽。": "咳嗽+",
    "有肺结核患者接触史，咳嗽。": "肺结核o 咳嗽+",
    "与丈夫吵架后胸闷": "胸闷+",
    "照顾母亲后腰痛": "腰痛+",
    "诊断：1.肺炎？2.肺结核？3.糖尿病": "肺炎? 肺结核? 糖尿病+",
    "为什么会头痛？": "头痛+",
    "担心得肺癌": "肺癌?",
    "有便血的风险": "便血?",
    "無惡寒，頭痛": "惡寒- 頭痛+",
}


def signs(doc):
    status = {"present": "+", "absent": "-", "uncertain": "?"}
    return " ".join(
        ent.text + ("o" if ent._.assertion.subject == "other" else status[ent._.assertion.status])
        for ent in doc.ents
    )


@pytest.mark.parametrize(("text", "expected"), CASES.items())
def test_status_and_subject(rules, text, expected):
    assert signs(rules(text)) == expected


def test_a_negative_inside_a_symptom_denies_nothing(nlp):
    doc = nlp("双下肢无力，纳差")
    assert [ent._.assertion.status for ent in doc.ents] == ["present", "present"]
    assert doc.ents[0].text.endswith("无力")


def test_the_cue_is_given_as_typed(rules):
    denied, resolved = (ent._.assertion for ent in rules("未見發熱，咳嗽已止").ents)
    assert (denied.cue, denied.reason) == ("未見", "denied")
    assert (resolved.cue, resolved.reason) == ("已止", "resolved")


def test_it_reads_any_entities_and_saves_added_cues(tmp_path):
    nlp = spacy.blank("zh")
    nlp.add_pipe("tcm_context", config={"cues": [["denied", "forward", "clause", "冇{|得}"]]})
    nlp.to_disk(tmp_path)
    doc = nlp.make_doc("冇得甲乙，无丙丁")
    doc.ents = [doc.char_span(2, 4, "THING"), doc.char_span(5, 8, "THING")]
    assert signs(spacy.load(tmp_path)(doc)) == "甲乙- 无丙丁-"


def test_a_bad_cue_rule_is_refused():
    with pytest.raises(ValueError, match="kind of"):
        spacy.blank("zh").add_pipe(
            "tcm_context", config={"cues": [["no", "forward", "clause", "冇"]]}
        )


def test_a_span_that_holds_its_own_denial_is_absent(rules):
    doc = spacy.tokens.Doc(
        rules.vocab, ["腹不痛", "，", "下肢无浮肿", "，", "下肢无力"], [False] * 5
    )
    doc.ents = [spacy.tokens.Span(doc, i, i + 1, "SYMPTOM") for i in (0, 2, 4)]
    assert signs(rules.get_pipe("tcm_context")(doc)) == "腹不痛- 下肢无浮肿- 下肢无力+"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("无痛性血尿3天", ("无痛性血尿", "present")),
        ("警惕出血", ("出血", "uncertain")),
        ("有感染风险", ("感染", "uncertain")),
        ("头痛？怎么办", ("头痛", "present")),
        ("头痛消失3天后复发", ("头痛", "present")),
        ("头痛消失后未再复发", ("头痛", "absent")),
    ],
)
def test_the_model_leaves_a_cue_its_meaning(nlp, text, expected):
    assert [(ent.text, ent._.assertion.status) for ent in nlp(text).ents] == [expected]


def test_a_span_getter_reaches_overlapping_spans():
    nlp = spacy.blank("zh")
    context = nlp.add_pipe("tcm_context", config={"span_getter": "findings"})
    doc = nlp.make_doc("无胸闷痛，有咳嗽")
    doc.spans["findings"] = [doc[1:3], doc[1:4], doc[6:8]]
    statuses = [span._.assertion.status for span in context(doc).spans["findings"]]
    assert statuses == ["absent", "absent", "present"]


def test_evaluate_scores_the_lexicon_and_the_statuses(rules):
    reference = rules("无发热，有咳嗽")
    rules.replace_pipe(
        "tcm_context", "tcm_context", config={"cues": [["pseudo", "both", "next", "无"]]}
    )
    scores = rules.evaluate([Example(rules.make_doc(reference.text), reference)])
    assert (scores["ents_f"], scores["status_accuracy"], scores["subject_accuracy"]) == (1, 0.5, 1)
