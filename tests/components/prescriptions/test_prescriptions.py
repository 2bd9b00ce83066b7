import pytest
import spacy

from tcm_spacy import add_terms, to_record


@pytest.fixture(scope="module")
def prescribe():
    nlp = spacy.blank("zh")
    nlp.add_pipe("tcm_prescriptions")
    return lambda text: to_record(nlp(text))["prescriptions"]


@pytest.fixture(scope="module")
def herbs(prescribe):
    return lambda text, *keys: [
        tuple(herb[key] for key in keys) for found in prescribe(text) for herb in found["herbs"]
    ]


def test_one_prescription_a_visit(nlp):
    text = "初诊：方用四君子汤合四物汤加减：党参15g，川连3g。每日1剂，共7剂。\n"
    text += "二诊：上方去黄连，加干姜6g。"
    first, second = to_record(nlp(text))["prescriptions"]
    assert (first["visit"], first["formula"], first["packets"]) == (1, "四君子汤合四物汤", 7)
    assert [(h["text"], h["normal"], h["dose"], h["unit"]) for h in first["herbs"]] == [
        ("党参", "党参", 15, "g"),
        ("川连", "黄连", 3, "g"),
    ]
    assert second["visit"] == 2
    assert [(h["normal"], h["dose"], h["change"]) for h in second["herbs"]] == [
        ("黄连", None, "removed"),
        ("干姜", 6, "added"),
    ]
    assert all(text[h["start"] : h["end"]] == h["text"] for h in first["herbs"] + second["herbs"])


@pytest.mark.parametrize(
    ("text", "processing", "note"),
    [
        ("炙甘草6g", "炙", None),
        ("麸炒白术10g", "麸炒", None),
        ("白芍（酒炒）二钱", "酒炒", None),
        ("厚朴姜汁制，五分", "姜汁制", None),
        ("茯苓（包，三钱）", None, "包"),
        ("石膏30g（先煎）", None, "先煎"),
        ("砂仁后下3克", None, "后下"),
        ("砂仁3克，后下", None, "后下"),
        ("山药（三钱，炒，打）", "炒", "打"),
    ],
)
def test_processing_and_notes(herbs, text, processing, note):
    assert herbs(text, "processing", "note") == [(processing, note)]


def test_a_note_goes_to_the_right_herb(herbs):
    assert herbs("桂枝3克薄荷5克，后下连翘9克", "note") == [(None,), ("后下",), (None,)]
    assert herbs("桂枝3克，知母9克，先煎石膏30克", "note") == [(None,), (None,), ("先煎",)]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("赤白芍各12克", [("赤芍", 12), ("白芍", 12)]),
        ("赤、白芍各12克", [("赤芍", 12), ("白芍", 12)]),
        ("焦三仙各10g", [("山楂", 10), ("六神曲", 10), ("麦芽", 10)]),
        ("上方加焦三仙", [("山楂", None), ("六神曲", None), ("麦芽", None)]),
        ("竹叶茹各6克", [("竹叶", 6), ("竹茹", 6)]),
    ],
)
def test_fused_names_expand(herbs, text, expected):
    assert herbs(text, "normal", "dose") == expected


def test_one_weight_for_a_fused_name_is_not_divided_or_repeated(herbs):
    assert herbs("焦三仙30g", "dose", "shared_dose", "processing") == [(None, 30, "焦")] * 3


def test_ranges_and_damaged_doses(herbs):
    assert herbs("麻黄3-6g，川连1.克", "dose", "dose_max", "doubtful") == [
        (3, 6, False),
        (None, None, True),
    ]


def test_herbs_without_doses_that_run_together(herbs):
    found = herbs("治宜清化。|桑叶菊花槟榔粉萆薢云雾仙草光杏仁|", "text", "dose", "in_lexicon")
    assert [text for text, *_ in found] == ["桑叶", "菊花", "槟榔", "粉萆薢", "云雾仙草", "光杏仁"]
    assert [listed for *_, listed in found] == [True] * 4 + [False, True]
    assert {dose for _, dose, _ in found} == {None}


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("上方去黄连加干姜", [("黄连", "removed"), ("干姜", "added")]),
        (
            "原方去黄连、黄芩，加党参、白术各9g",
            [("黄连", "removed"), ("黄芩", "removed"), ("党参", "added"), ("白术", "added")],
        ),
        ("上方去黄连6g", [("黄连", "removed")]),
        ("前方黄芪加至60g", [("黄芪", "adjusted")]),
        ("前方减石膏五钱", [("石膏", "reduced")]),
        ("上方党参改太子参", [("党参", "removed"), ("太子参", "added")]),
        ("以太子参易党参", [("太子参", "added"), ("党参", "removed")]),
    ],
)
def test_changes(herbs, text, expected):
    assert herbs(text, "normal", "change") == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("原方减黄连为3g", [("黄连", 3, "adjusted")]),
        ("上方加黄芪至50g", [("黄芪", 50, "adjusted")]),
        ("上方减少附子用量至6g", [("附子", 6, "adjusted")]),
        ("上方黄芪30g→60g", [("黄芪", 60, "adjusted")]),
        ("上方黄芪调整为45g，白术改成15g", [("黄芪", 45, "adjusted"), ("白术", 15, "adjusted")]),
        ("上方大黄减半，加厚朴10g", [("大黄", None, "adjusted"), ("厚朴", 10, "added")]),
        ("上方黄连减为3g，加干姜2g", [("黄连", 3, "adjusted"), ("干姜", 2, "added")]),
        ("上方加丹参15g，黄芪用至60g", [("丹参", 15, "added"), ("黄芪", 60, "adjusted")]),
        ("上方加黄芪30g，改白术为15g", [("黄芪", 30, "added"), ("白术", 15, "adjusted")]),
        ("原方不用麻黄，加防风10g", [("麻黄", None, "removed"), ("防风", 10, "added")]),
        ("以太子参30g代党参", [("太子参", 30, "added"), ("党参", None, "removed")]),
        ("上方党参换成红参10g", [("党参", None, "removed"), ("红参", 10, "added")]),
    ],
)
def test_changes_with_their_doses(herbs, text, expected):
    assert herbs(text, "normal", "dose", "change") == expected
    assert set(herbs(text, "note")) == {(None,)}


def test_herbs_in_equal_parts(herbs):
    assert herbs("人参 白术 茯苓各等分", "normal") == [("人参",), ("白术",), ("茯苓",)]


@pytest.mark.parametrize(
    "text",
    [
        "高血压患者能吃党参吗？",
        "既往服用附子30g后心悸。",
        "忌用附子、干姜、肉桂。",
        "按：方中黄芪30g补气，当归、川芎、赤芍活血。",
        "奥沙利铂200mg，洛沙替尼80mg。",
    ],
)
def test_what_is_not_prescribed(prescribe, text):
    assert prescribe(text) == []


def test_a_prescription_may_follow_a_comment(herbs):
    text = "按：此属肝郁，柴胡、香附、川芎皆可选用。\n柴胡6g，白芍9g，枳壳6g"
    assert herbs(text, "normal", "dose") == [("柴胡", 6), ("白芍", 9), ("枳壳", 6)]


def test_a_formula_without_herbs(prescribe):
    [found] = prescribe("予小柴胡汤三剂。")
    assert (found["formula"], found["herbs"], found["packets"]) == ("小柴胡汤", [], 3)


def test_a_users_term_gives_its_normal_form(rules):
    rules.add_pipe("tcm_prescriptions")
    add_terms(rules, [("云雾仙草", "HERB", "云雾草")])
    [herb] = rules("云雾仙草9g")._.prescriptions[0].herbs
    assert (herb.normal, herb.dose, herb.in_lexicon) == ("云雾草", 9, True)
    add_terms(rules, [("某某A/B草", "HERB")])
    herbs = rules("处方：某某A/B草10g，甘草6g。")._.prescriptions[0].herbs
    assert [(herb.text, herb.dose) for herb in herbs] == [("某某A/B草", 10), ("甘草", 6)]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("上方石膏减五钱", [("石膏", 5, "reduced", False)]),
        ("上方黄芪加15g", [("黄芪", None, "adjusted", True)]),
        (
            "上方减石膏五钱，白术改苍术",
            [
                ("石膏", 5, "reduced", False),
                ("白术", None, "removed", False),
                ("苍术", None, "added", False),
            ],
        ),
    ],
)
def test_a_difference_never_passes_for_a_dose(herbs, text, expected):
    assert herbs(text, "normal", "dose", "change", "doubtful") == expected
