import pytest
import spacy
from hypothesis import given, settings
from hypothesis import strategies as st

from tcm_spacy import to_record
from tcm_spacy.text.lexicon import builtin_lexicon

FIRST = {"桑叶": 10, "菊花": 10}
NEXT = {**FIRST, "苦杏仁": 10}
OPENING = "咳嗽。处方：桑叶10g，菊花10g。"


def reader(**config):
    nlp = spacy.blank("zh")
    nlp.add_pipe("tcm_prescriptions", config=config)
    return lambda text: to_record(nlp(text))["visits"]


@pytest.fixture(scope="module")
def visits():
    return reader()


def doses(visits):
    return [{herb["normal"]: herb["dose"] for herb in visit["herbs"]} for visit in visits]


@pytest.mark.parametrize(
    ("later", "expected"),
    [
        ("二诊：效不更方，再进7剂。", FIRST),
        ("二诊咳减，上方加杏仁10g。", NEXT),
        ("4月2日：咳减，加杏仁10g。", NEXT),
        ("服3剂后咳减，原方加杏仁10g。", NEXT),
        ("二诊：改菊花为薄荷6g。", {"桑叶": 10, "薄荷": 6}),
        ("二诊：去桑叶，改菊花15g。", {"菊花": 15}),
        ("二诊：上方去菊，加杏仁。", {"桑叶": 10, "苦杏仁": None}),
        ("二诊：上方菊花减半。", {"桑叶": 10, "菊花": 5}),
        ("二诊：原方倍桑叶。", {"桑叶": 20, "菊花": 10}),
        ("二诊：上方菊花减3g。", {"桑叶": 10, "菊花": 7}),
        ("\n覆诊 咳减。桑叶二钱 杏仁三钱", {"桑叶": 2, "苦杏仁": 3}),
    ],
)
def test_changes_apply_to_the_last_prescription(visits, later, expected):
    found = visits(OPENING + later)
    assert doses(found) == [FIRST, expected]
    assert not found[1]["doubtful"]


def test_a_named_visit_is_taken_up_and_its_herbs_point_back(visits):
    text = OPENING + "二诊：处方：麻黄6g，桂枝6g。三诊：初诊方加杏仁10g。"
    *_, third = visits(text)
    assert [(h["normal"], h["inherited"]) for h in third["herbs"]] == [
        ("桑叶", True),
        ("菊花", True),
        ("苦杏仁", False),
    ]
    assert third["herbs"][0]["start"] == text.index("桑叶")


def test_short_names_match_the_list(visits):
    text = "处方：党参15g，黄芪20g，白术10g。二诊：上方去参、芪。"
    assert doses(visits(text))[1] == {"白术": 10}


@pytest.mark.parametrize(
    "text",
    [
        "二诊：上方加杏仁10g。",
        "予小柴胡汤加石膏30g。",
        OPENING + "二诊：上方合二陈汤。",
        "予桑菊饮三剂。二诊：原方加杏仁10g。",
    ],
)
def test_a_part_never_passes_for_the_whole(visits, text):
    last = visits(text)[-1]
    assert (last["doubtful"], last["herbs"]) == (True, [])


def test_a_short_name_that_fits_two_herbs_leaves_the_visit_in_doubt(visits):
    assert visits("处方：党参15g，丹参20g，白术10g。二诊：上方去参。")[1]["doubtful"]


@pytest.mark.parametrize(
    "text",
    [
        OPENING + "外洗方：苦参30g，甘草15g。",
        OPENING + "若咳甚加紫菀10g。",
        OPENING + "按：方中桑叶10g疏风，亦可加薄荷、连翘。",
        "前医拟归脾汤，未服。处方：桑叶10g，菊花10g。",
        "曾自服大黄10g、芒硝6g无效。处方：桑叶10g，菊花10g。",
    ],
)
def test_what_is_not_taken_is_left_out(visits, text):
    [visit] = visits(text)
    assert (doses([visit]), visit["formula"]) == ([FIRST], None)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("处方：制香附、川芎各10g", {"香附": 10, "川芎": 10}),
        ("处方：当归、炙甘草、白术各10g", {"当归": 10, "甘草": 10, "白术": 10}),
        ("处方：当归0g，川芎6g", {"当归": None, "川芎": 6}),
        ("处方：黄芪配方颗粒2袋 当归配方颗粒1袋", {"黄芪": 2, "当归": 1}),
        ("陈皮三钱去白茯苓五钱半夏二钱", {"陈皮": 3, "茯苓": 5, "半夏": 2}),
        ("处方：三七三钱黄芪一两二钱甘草钱半", {"三七": 3, "黄芪": 1.2, "甘草": 1.5}),
        ("黄芪  当归  附子\n30g  10g  6g", {"黄芪": 30, "当归": 10, "附子": 6}),
        ("处方：黄芪  当归  附子\n30g  10g", {"黄芪": None, "当归": None, "附子": None}),
        ("处方：10g黄芪，15g党参，6g甘草", {"黄芪": 10, "党参": 15, "甘草": 6}),
        ("处方：当归1 5克，川芎4。5克，白芍l0克", {"当归": None, "川芎": None, "白芍": None}),
        ("处方：土人参15g，白术10g", {"土人参": 15, "白术": 10}),
    ],
)
def test_lists_as_people_write_them(visits, text, expected):
    assert doses(visits(text)) == [expected]


def test_grams_follow_the_chosen_standard(visits):
    text = "处方：黄芪一两，当归二钱，白芍9g，生姜三片"
    assert [h["grams"] for h in visits(text)[0]["herbs"]] == [30, 6, 9, None]
    assert [h["grams"] for h in reader(weights="qing")(text)[0]["herbs"]] == [37.3, 7.46, 9, None]
    with pytest.raises(ValueError, match="pharmacy"):
        reader(weights="tang")


HERBS = sorted({term.normal for term in builtin_lexicon().terms.values() if term.label == "HERB"})


@settings(max_examples=150)
@given(
    st.lists(st.sampled_from(HERBS), min_size=2, max_size=6, unique=True),
    st.lists(st.sampled_from(["", "制", "炒", "炙", "麸炒"]), min_size=6, max_size=6),
    st.sampled_from(["、", "，", "10g，", "三钱 "]),
    st.sampled_from(["各10g", "10g"]),
)
def test_no_herb_is_invented(visits, names, prefixes, between, ending):
    typed = [prefix + name for prefix, name in zip(prefixes, names, strict=False)]
    text = f"处方：{between.join(typed)}{ending}"
    # A prefix may complete another listed name, as 炙 does with 甘草.
    listed = [builtin_lexicon().terms.get(name) for name in typed]
    allowed = {*names, *(term.normal for term in listed if term)}
    for herb in visits(text)[0]["herbs"]:
        assert text[herb["start"] : herb["end"]] == herb["text"]
        assert herb["normal"] in allowed or not herb["in_lexicon"]


def test_two_lists_at_one_visit_are_one_prescription(visits):
    text = "咳嗽。处以二方：\n第一方：\n桑叶10g 菊花10g\n第二方：\n杏仁10g\n上二方交替服。"
    assert doses(visits(text)) == [NEXT]


def test_a_formula_that_was_only_considered_is_not_the_visits(visits):
    [visit] = visits("头痛。初拟桂枝汤，细审其脉浮紧无汗，乃用麻黄汤：麻黄9g，桂枝6g，杏仁9g。")
    assert visit["formula"] == "麻黄汤"
