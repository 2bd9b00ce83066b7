import pytest
from spacy.tokens import Doc


def sections(doc):
    return [(section.name, doc.text[section.start : section.end]) for section in doc._.sections]


def test_headings_last_until_the_next(rules):
    doc = rules("主诉：咳嗽。已三天。\n【舌脉】舌红。\n處方\n桑叶10g。\n[按]此属风热。")
    assert sections(doc) == [
        ("主诉", "主诉：咳嗽。已三天。\n"),
        ("舌脉", "【舌脉】舌红。\n"),
        ("处方", "處方\n桑叶10g。\n"),
        ("按语", "[按]此属风热。"),
    ]


def test_openers_last_for_their_sentence_and_its_doses(rules):
    doc = rules("头痛。证属风寒，治宜散寒。方用桂枝汤。桂枝9g。次日痛止。")
    assert sections(doc) == [
        ("辨证", "证属风寒，"),
        ("治法", "治宜散寒。"),
        ("处方", "方用桂枝汤。桂枝9g。"),
    ]


def test_a_heading_inside_a_word_is_none(rules):
    assert sections(rules("腹痛拒按：无")) == []


def test_visits(rules):
    doc = rules("初诊：头痛。四诊：舌红。\n二诊：痛减。3月5日复诊，痛止。按：二诊时已效。")
    assert [(v.number, v.name) for v in doc._.visits] == [(1, "初诊"), (2, "二诊"), (3, "复诊")]
    assert "".join(doc.text[v.start : v.end] for v in doc._.visits) == doc.text


def test_a_hard_wrap_ends_no_sentence(rules):
    wrapped = "患者三天前受凉以后于家中休息至今自觉一般情况良好并且\n没有不适。"
    assert [s.text for s in rules("头痛\n" + wrapped + "好！").sents] == ["头痛\n", wrapped, "好！"]


def test_existing_sentences_are_kept(rules):
    doc = Doc(rules.vocab, list("好。好好"), [False] * 4, sent_starts=[True, False, False, True])
    assert [s.text for s in rules(doc).sents] == ["好。好", "好"]


@pytest.mark.parametrize(
    "heading",
    [
        "主 诉：",
        "主　　诉 :",
        "一、主诉\n",
        "（一）主诉：",
        "1. 主诉 ",
        "第一部分 主诉\n",
        "## 主诉\n",
        "**主诉**：",
        "【主 诉】",
        "主诉（家属代诉）：",
        "<h2>主诉</h2>",
        "主诉\t",
    ],
)
def test_spaced_and_numbered_headings(rules, heading):
    first, second = (
        heading + "头痛三天。\n",
        heading.replace("主", "查").replace("诉", "体", 1) + "神清。",
    )
    found = sections(rules(first + second))
    assert [name for name, _ in found] == ["主诉", "查体"]
    assert "".join(text for _, text in found) == first + second
    assert found[1][1] == second.removeprefix("<h2>")


@pytest.mark.parametrize(
    ("section", "rest"),
    [
        ("家族史：父亲患高血压。\n", "诊疗经过：入院后出现发热。"),
        ("家族史：父亲患高血压。", "今晨所见要点：发热。"),
        ("现病史：头痛。\n", "五、其他\n发热。"),
        ("家族史：父亲患高血压。", "入院情况：发热。"),
        ("家族史：\n父亲：高血压\n母亲情况：体健\n", "今日所察：发热。"),
        ("既往史：\n高血压：10年\n手术史：无\n否认肝炎史\n", "三、诊 疗 计 划\n退热。"),
        ("查体：\n腹部：软\n神经系统：正常\n", "【会诊】发热。"),
        ("处方：\n黄芪：30g\n加减：痛甚加延胡索\n", "随访：痛止。"),
        ("按语：此为虚证。\n经云：虚则补之。其理有二：补气，养血。\n", "参考文献\n略"),
    ],
)
def test_an_unlisted_heading_ends_a_section_and_a_field_does_not(rules, section, rest):
    assert sections(rules(section + rest))[0][1] == section
