import itertools

import pytest
import spacy
from hypothesis import given, settings
from hypothesis import strategies as st

from tcm_spacy import to_record
from tcm_spacy.components.depression import matching
from tcm_spacy.components.depression.seeds import load_seeds


@pytest.fixture(scope="module")
def read(nlp):
    host = spacy.blank("zh")
    host.add_pipe("tcm_depression", source=nlp)
    return lambda text: host(text)._.depression


def test_every_seed_is_found_in_its_class(read):
    missed = [
        seed
        for category, seeds in load_seeds().items()
        for seed in seeds
        if {s.category for s in read(f"最近{seed}。").symptoms} != {category}
    ]
    assert not missed


def test_two_symptoms_in_one_clause_each_have_a_span_and_score(nlp):
    sleep, appetite = to_record(nlp("整夜睡不着也吃不下"))["depression"]["symptoms"]
    assert (sleep["category"], appetite["category"]) == ("sleep", "appetite")
    assert sleep["text"].endswith("睡不着") and appetite["text"].endswith("吃不下")
    assert sleep["end"] <= appetite["start"]
    assert 0.7 < sleep["score"] <= 1 and 0.7 < appetite["score"] <= 1
    assert sleep["seed"] in load_seeds()["sleep"]


def test_the_span_is_the_phrase_and_not_the_sentence(read):
    (symptom,) = read("自从搬到新的城市以后我就一直失眠到现在也不知道去哪里看").symptoms
    assert "失眠" in symptom.text and len(symptom.text) <= 5


@pytest.mark.parametrize(
    ("text", "category"),
    [
        ("凌晨三点就醒了", "sleep"),
        ("眼泪止不住地往下掉", "low_mood"),
        ("我就是个窝囊废", "low_self_esteem"),
        ("真想从楼顶跳下去", "self_harm"),
        ("饮食不香", "appetite"),
    ],
)
def test_wording_that_is_no_seed_matches_by_meaning(read, text, category):
    assert not any(seed in text for seeds in load_seeds().values() for seed in seeds)
    assert read(text).affirmed == {category}


@pytest.mark.parametrize(
    "text",
    [
        "笑死我了",
        "今天热死了，作业多得要死",
        "好久不见，想死你了",
        "我得了抑郁症，量表是中度抑郁",
        "睡得很好，胃口也不错",
        "纳可，眠可，二便调，脉沉细无力。",
        "证属肝郁脾虚，治宜疏肝解郁，养心安神。郁金10g，合欢皮15g，夜交藤30g。",
        "咳嗽三天，无恶寒发热，舌红苔黄腻。",
        "脉沉细，舌淡。此证多死，急予附子、干姜。",
        "少腹胀痛，小便自遗。怀山药、石决明、夜交藤各15g，一剂而愈。",
    ],
)
def test_no_symptom_is_invented(read, text):
    assert read(text).symptoms == []


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("我睡不着", [("sleep", "present", "patient")]),
        ("我不想活了", [("self_harm", "present", "patient")]),
        ("我不想死", [("self_harm", "absent", "patient")]),
        ("我从来没有想过自杀", [("self_harm", "absent", "patient")]),
        ("没有一天不想死", [("self_harm", "present", "patient")]),
        ("时不时想死", [("self_harm", "present", "patient")]),
        ("早就不想死了", [("self_harm", "absent", "patient")]),
        ("如果死了就好了", [("self_harm", "present", "patient")]),
        ("父母一吵架就想死", [("self_harm", "present", "patient")]),
        ("疼得生不如死", [("self_harm", "uncertain", "patient")]),
        ("怎么才能不想死", [("self_harm", "present", "patient")]),
        ("虽然自残反反复复", [("self_harm", "present", "patient")]),
        ("失眠好了一点", [("sleep", "present", "patient")]),
        ("没有朋友很自卑", [("low_self_esteem", "present", "patient")]),
        ("否认自杀观念", [("self_harm", "absent", "patient")]),
        ("无头晕、乏力", [("fatigue", "absent", "patient")]),
        ("无失眠及乏力", [("sleep", "absent", "patient"), ("fatigue", "absent", "patient")]),
        ("无失眠，纳差", [("sleep", "absent", "patient"), ("appetite", "present", "patient")]),
        ("以前失眠，现在已经好了", [("sleep", "absent", "patient")]),
        ("失眠未见好转", [("sleep", "present", "patient")]),
        ("如果失眠该吃什么药", [("sleep", "uncertain", "patient")]),
        ("我朋友想自杀", [("self_harm", "present", "other")]),
        ("她失眠，也没胃口", [("sleep", "present", "other"), ("appetite", "present", "other")]),
        ("妈妈失眠，我很自责", [("sleep", "present", "other"), ("guilt", "present", "patient")]),
        ("心里满是对父亲的愧疚", [("guilt", "present", "patient")]),
        ("他走了，想死", [("self_harm", "present", "patient")]),
        ("目睹同学跳楼，整夜失眠",
         [("self_harm", "present", "other"), ("sleep", "present", "patient")]),
        ("我该如何面对父亲的自卑", [("low_self_esteem", "present", "other")]),
        ("跟最要好的同学闹掰了，想死", [("self_harm", "present", "patient")]),
        ("落榜以后整夜失眠，我该怎么开导她", [("sleep", "present", "other")]),
        ("整夜失眠，我该怎么和他沟通", [("sleep", "present", "patient")]),
        ("整夜失眠，总担心他不要我了", [("sleep", "present", "patient")]),
        ("和男朋友分手以后很难过", [("low_mood", "present", "patient")]),
    ],
)  # fmt: skip
def test_status_and_subject(read, text, expected):
    assert [(s.category, s.status, s.subject) for s in read(text).symptoms] == expected


def test_a_self_harm_mention_stands_whatever_the_screen_says(read):
    assert read("血压有点高，有时想自杀").self_harm_mentioned
    assert read("我朋友想自杀").self_harm_mentioned
    assert not read("我不想死").self_harm_mentioned
    assert not read("心情低落，失眠，很自卑").self_harm_mentioned


def test_the_screen_score_rises_with_each_symptom(read):
    phrases = ["心情低落", "失眠", "没胃口", "乏力", "很自责", "注意力不集中", "绝望", "想自杀"]
    scores = [read("，".join(phrases[:count])).screen_score for count in range(1, 9)]
    assert scores[0] > 0 and all(a < b < 1 for a, b in itertools.pairwise(scores))


@pytest.mark.parametrize(
    "text",
    [" ", "今天天气很好，我们去公园散步。", "失眠，乏力，纳差。", "没有情绪低落。", "妈妈很自责。"],
)
def test_there_is_no_screen_score_without_a_symptom_of_mood_or_thought(read, text):
    assert read(text).screen_score is None


@pytest.mark.parametrize("text", ["心痛减轻，胃脘胀满。", "胸闷心痛2天", "胃里难受，心下痛。"])
def test_bodily_words_are_not_mood(read, text):
    assert "low_mood" not in read(text).affirmed


@pytest.mark.parametrize(
    ("text", "mentioned"),
    [
        ("患者昨晚吞服安眠药50片。", True),
        ("2小时前自服阿普唑仑约70片，被家人发现。", True),
        ("真希望一觉睡过去再也不醒来。", True),
        ("每晚服安眠药2片方能入睡。", False),
        ("疗程结束自愿办理离院。", False),
        ("痘印怎样快速消下去", False),
    ],
)
def test_overdoses_and_indirect_wishes_are_self_harm(read, text, mentioned):
    assert read(text).self_harm_mentioned == mentioned


def test_script_width_and_hard_wraps_change_nothing(read):
    plain, typed = read("情绪低落，没有失眠"), read("\u3000情緒低\r\n落，沒有失眠")
    assert [s.text for s in typed.symptoms] == ["情緒低\r\n落", "失眠"]
    for one, other in zip(plain.symptoms, typed.symptoms, strict=True):
        assert (one.category, one.score, one.status) == (other.category, other.score, other.status)


@pytest.mark.parametrize("filler", range(100, 135, 3))
def test_a_phrase_is_found_once_anywhere_in_a_long_unpunctuated_run(read, filler):
    text = ("今天去上班" * 60)[:filler] + "晚上总是失眠" + "今天去上班" * 60
    assert [s.category for s in read(text).symptoms] == ["sleep"]


PIECES = [
    "失眠",
    "没有",
    "想死",
    "她",
    "、",
    "，",
    " ",
    "\r\n",
    "乏力",
    "吃不下",
    "😀",
    "_",
    "1",
    "头晕",
]


@settings(max_examples=60)
@given(st.lists(st.sampled_from(PIECES), max_size=20).map("".join))
def test_spans_are_in_order_and_quote_the_text(read, text):
    reached = 0
    for symptom in read(text).symptoms:
        assert reached <= symptom.start < symptom.end
        assert text[symptom.start : symptom.end] == symptom.text
        reached = symptom.end


def test_the_cache_is_bounded_and_changes_no_answer(nlp, monkeypatch):
    monkeypatch.setattr(matching, "CACHED_CLAUSES", 400)
    matcher = nlp.get_pipe("tcm_depression").matcher
    texts = [f"第{number}天失眠" for number in range(1500)]
    first = matcher(texts)
    assert len(matcher._cache) <= 400
    assert all(first) and [len(found) for found in matcher(texts)] == list(map(len, first))
