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
