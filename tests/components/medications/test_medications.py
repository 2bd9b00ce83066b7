from pathlib import Path

import pytest
import spacy
from hypothesis import given, settings
from hypothesis import strategies as st

from tcm_spacy import add_terms, to_dataframes, to_record
from tcm_spacy.components.medications.status import status_of
from tcm_spacy.components.medications.training.status import fit_weights, read_labels

LABELS = Path(__file__).parents[3] / "assets/labels/medications.jsonl"


@pytest.fixture(scope="module")
def reader(nlp):
    """The default pipeline, as far as the medications."""
    host = spacy.blank("zh")
    for name in nlp.pipe_names[: nlp.pipe_names.index("tcm_medications") + 1]:
        host.add_pipe(name, source=nlp)
    return host


def read(nlp, text, *keys):
    return [tuple(row[key] for key in keys) for row in to_record(nlp(text))["medications"]]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("呋塞米20mg隔日一次。", [(20, "mg", 0.5)]),
        ("硝苯地平30mg早晚各一次。", [(30, "mg", 2)]),
        ("美托洛尔25mg q12h口服", [(25, "mg", 2)]),
        ("美托洛尔半片，每日2次", [(0.5, "片", 2)]),
        ("甲氨蝶呤10mg qw", [(10, "mg", 0.1429)]),
        ("阿司匹林肠溶片100mg×30片，每次2片", [(2, "片", None)]),
        ("阿莫西林胶囊 0.25g×24粒\n用法：每次2粒，每日3次", [(2, "粒", 3)]),
        ("氨氯地平片(5mg)。", [(None, None, None)]),
        ("氨氯地平由5mg加至10mg qd", [(10, "mg", 1)]),
        ("二甲双胍控制血糖，每次0.5g，每日3次。", [(0.5, "g", 3)]),
        ("奥沙利铂130mg/m2 200mg d1", [(200, "mg", None)]),
        ("阿司匹林100mg，每晚服用阿托伐他汀20mg。", [(100, "mg", None), (20, "mg", 1)]),
        ("阿司匹林、氯吡格雷各75mg qd。", [(75, "mg", 1), (75, "mg", 1)]),
        ("生理盐水250ml+头孢曲松2g ivgtt qd", [(250, "ml", 1), (2, "g", 1)]),
        ("口服阿司匹林后呕血200ml，每日3次。", [(None, None, None)]),
        ("卡培他滨D1-141500MG BID", [(None, None, 2)]),
        ("羟氯喹0.2/日", [(None, None, None)]),
        ("华法林3mg，每周复查1次。", [(3, "mg", None)]),
    ],
)
def test_dose_and_schedule(reader, text, expected):
    assert read(reader, text, "dose", "unit", "per_day") == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("二甲双胍每日1.5g，分3次口服", (0.5, 1.5, 3)),
        ("泼尼松30mg/d", (None, 30, None)),
        ("门冬胰岛素8-6-6U三餐前皮下注射。", (None, 20, 3)),
        ("甘精胰岛素早14u 晚10u", (None, 24, 2)),
        ("诺和灵30R 早11u晚11u", (11, 22, 2)),
    ],
)
def test_a_days_total_is_not_one_dose(reader, text, expected):
    assert read(reader, text, "dose", "daily_dose", "per_day") == [expected]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("口服阿司匹林、氯吡格雷，静滴依达拉奉。", ["oral", "oral", "intravenous"]),
        ("予奥美拉唑、依替米星静滴。", ["intravenous", "intravenous"]),
        ("阿司匹林100mg qd、胰岛素10u皮下注射", [None, "subcutaneous"]),
        ("布地奈德1mg，口服中药。", [None]),
    ],
)
def test_a_route_reaches_its_own_list_only(reader, text, expected):
    assert [route for (route,) in read(reader, text, "route")] == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("已停用格列美脲2mg，改用达格列净10mg qd。", ["stopped", "current"]),
        ("辛伐他汀改为瑞舒伐他汀。", ["stopped", "current"]),
        ("暂停阿司匹林，美托洛尔照常。", ["stopped", "current"]),
        ("长期口服阿司匹林，1周前停用。", ["stopped"]),
        ("服用华法林，已于2020年3月5日停药。", ["stopped"]),
        ("青霉素（+）。", ["allergy"]),
        ("不可自行停用泼尼松。", ["current"]),
        ("对青霉素过敏，否认磺胺过敏。", ["allergy", "not_taken"]),
        ("空腹葡萄糖7.8mmol/L。", []),
    ],
)
def test_status(reader, text, expected):
    assert [status for (status,) in read(reader, text, "status")] == expected


def test_subject_date_and_table(reader):
    doc = reader("母亲服用氨氯地平。患者2019年3月5日予头孢曲松2g，次日改为莫西沙星。")
    rows = to_dataframes([doc])["medications"]
    assert list(rows.subject) == ["other", "patient", "patient"]
    assert list(rows.date[1:]) == ["2019-03-05", "2019-03-06"]


def test_the_lexicon_alone_gives_whole_names(rules):
    rules.add_pipe("tcm_medications")
    add_terms(rules, [("试验药甲", "DRUG", "甲药")])
    text = "盐酸二甲双胍缓释片（格华止）、培哚普利氨氯地平片、连花清瘟胶囊、试验药甲及桂枝汤"
    assert read(rules, text, "text", "normal") == [
        ("盐酸二甲双胍缓释片", "二甲双胍"),
        ("培哚普利氨氯地平片", "培哚普利氨氯地平"),
        ("连花清瘟胶囊", "连花清瘟胶囊"),
        ("试验药甲", "甲药"),
    ]


@settings(max_examples=25)
@given(
    st.lists(
        st.tuples(
            st.sampled_from(["阿司匹林", "缬沙坦", "二甲双胍", "泼尼松"]),
            st.integers(1, 500),
            st.sampled_from([(" bid", 2), ("，每日3次", 3), ("隔日一次", 0.5), ("", None)]),
        ),
        min_size=1,
        max_size=4,
    ),
    st.sampled_from("，；、\n"),
)
def test_each_drug_of_a_list_keeps_its_own_order(reader, orders, sign):
    text = sign.join(f"{name}{dose}mg{words}" for name, dose, (words, _) in orders)
    expected = [(name, dose, times) for name, dose, (_, times) in orders]
    assert read(reader, text, "normal", "dose", "per_day") == expected


def test_accuracy_floor_on_written_sentences_that_were_not_fitted():
    drugs = list(read_labels(LABELS, None, "test"))
    assert len(drugs) > 30
    assert sum(status_of(drug.around) == drug.status for drug in drugs) >= 0.9 * len(drugs)
    assert sum(drug.found_route == drug.route for drug in drugs) >= 0.9 * len(drugs)


def test_fitting_follows_the_labels():
    drugs = list(read_labels(LABELS, None, "train"))
    weights = fit_weights(drugs, strength=30)
    assert sum(status_of(drug.around, weights) == drug.status for drug in drugs) > 0.95 * len(drugs)
