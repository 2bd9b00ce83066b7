"""Tables that already list herbs, as users type or correct them."""

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tcm_spacy import mine
from tcm_spacy.mining.herb_cells import read_herbs

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


def mined(rows, columns, **options):
    return mine(pd.DataFrame(rows, columns=columns), **options)["mined_visits"]


@pytest.mark.parametrize(
    "cell, expected",
    [
        ("黄芪，炒白术；川连 生地", "黄芪、白术、黄连、生地黄"),
        ("黃芪１５ｇ 白朮 10克", "黄芪15g、白术10g"),
        ("黄芪15g白术10g茯苓12g", "黄芪15g、白术10g、茯苓12g"),
        ("黄芩、桑白皮各10g，赤白芍各12克", "黄芩10g、桑白皮10g、赤芍12g、白芍12g"),
        ("附子30g(先煎)、生姜3片，水煎服，7剂", "附子30g、生姜3片"),
        ("桂枝汤加减：桂枝三钱 白芍钱半", "桂枝9g、白芍4.5g"),
        ("黄芪 党参\n15g 10g", "黄芪15g、党参10g"),
        ("黄芪10-15g、当归4。5克、三七3g", "黄芪、当归、三七3g"),
        ("生甘草3g、炙甘草6g、五加皮10g", "甘草、五加皮10g"),
        ("百合10g、知母6g", "百合10g、知母6g"),
        ("黄芪、神仙草、白术", "黄芪、神仙草、白术"),
    ],
)
def test_a_list_is_read_as_it_is_meant(cell, expected):
    assert mined([cell] * 5, ["处方"], herbs_column="处方").herbs[0] == expected


@settings(max_examples=60)
@given(
    st.dictionaries(
        st.sampled_from(["黄芪", "三七", "半夏", "五味子", "两面针", "百合", "生地黄", "金钱草"]),
        st.sampled_from([None, 1.5, 3, 10, 120]),
        min_size=1,
    ),
    st.sampled_from([" ", "、", "，", ", ", ";", "\n"]),
    st.sampled_from(["g", "克", " g"]),
)
def test_any_plain_list_round_trips(herbs, separator, unit):
    cell = separator.join(name + (f"{dose}{unit}" if dose else "") for name, dose in herbs.items())
    assert {herb["normal"]: herb["grams"] for herb in read_herbs(cell, "pharmacy").herbs} == herbs


def test_a_part_of_a_prescription_is_left_out_and_counted():
    lists = ["黄芪 白术 防风"] * 5 + ["上方加党参", "去防风", None]
    tables = mine(pd.DataFrame({"编号": range(8), "处方": lists}))
    summary = tables["summary"].set_index("name").value
    assert summary[
        ["prescriptions_counted", "left_out_doubtful", "left_out_no_herbs"]
    ].tolist() == [5, 2, 1]
    assert "党参" not in set(tables["herb_frequencies"].herb)


def test_first_visits_go_by_number_and_not_by_the_order_of_rows():
    rows = [(n, "二诊", "当归 川芎") for n in range(5)] + [
        (n, "初诊", "黄芪 白术") for n in range(5)
    ]
    found = mined([*rows, (9, "复诊", "桂枝 白芍")], ["病历号", "诊次", "处方"], visits="first")
    assert found.query("status == 'counted'").herbs.tolist() == ["黄芪、白术"] * 5


def test_a_pharmacy_export_has_one_herb_a_row():
    rows = [
        (f"R{n}", herb, dose, "g") for herb, dose in [("黄芪", 15), ("川连", 3)] for n in range(5)
    ]
    numbered = [(n, *row) for n, row in enumerate(rows)]
    found = mined(numbered, ["序号", "处方号", "药名", "剂量", "单位"])
    assert found.herbs.tolist() == ["黄芪15g、黄连3g"] * 5


def test_dates_are_compared_by_year():
    rows = [(pd.Timestamp(2018 + n % 2, 1 + n, 5), "黄芪 白术") for n in range(6)]
    assert mined(rows, ["就诊日期", "处方"], by="就诊日期").group.tolist() == ["2018", "2019"] * 3


def test_old_weights_follow_the_standard_that_is_asked_for():
    assert mined(["黄芪一两 白术"] * 5, ["处方"], weights="qing").herbs[0] == "黄芪37.3g、白术"


def test_the_table_of_mined_visits_can_be_mined_again():
    rows = [(n // 2, "咳嗽", "桔梗6g 生姜3片" if n else "上方加桔梗") for n in range(12)]
    first = mined(rows, ["id", "症状", "处方"])
    pd.testing.assert_frame_equal(mine(first)["mined_visits"], first)


def test_the_first_of_several_columns_of_herbs_is_not_taken_for_the_whole():
    with pytest.raises(ValueError, match="one herb a column"):
        mined([(n, "黄芪", "白术", "防风") for n in range(6)], ["id", "中药", "中药2", "中药3"])
