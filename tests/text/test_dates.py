from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tcm_spacy.text.dates import Date, find_dates
from tcm_spacy.text.folding import fold


def dates(text):
    return [found.iso for *_, found in find_dates(fold(text))]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("２０１９年３月１２日二诊", ["2019-03-12"]),
        ("2018年6月行手术，3月5日复查", ["2018-06", "--03-05"]),
        ("一九六二年十二月廿三日", ["1962-12-23"]),
        ("87年8月2日", ["--08-02"]),
        ("2015年患病", ["2015"]),
        ("咳嗽3月，高血压10年3月", []),
        ("甲子四月十五日", []),
        ("1962年农历三月十二日", []),
        ("2019年2月30日", []),
        ("尿量2000.5ml", []),
    ],
)
def test_dates_go_as_far_as_the_text(text, expected):
    assert dates(text) == expected


@given(
    st.dates(date(1900, 1, 1), date(2099, 12, 31)),
    st.sampled_from(["{}年{}月{}日", "{}-{:02}-{:02}", "{}.{}.{}", "{}/{}/{}"]),
)
def test_any_date_is_read_back(day, form):
    assert dates(f"于{form.format(day.year, day.month, day.day)}就诊") == [day.isoformat()]


def test_a_missing_year_follows_the_earlier_date():
    assert Date(None, 1, 4).following(Date(2019, 12, 28)).iso == "2020-01-04"
    assert Date(None, 12, 30).following(Date(2019, 12, 28)).iso == "2019-12-30"
