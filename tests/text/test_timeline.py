from datetime import date, timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tcm_spacy.text.analysis import Analysis
from tcm_spacy.text.timeline import date_at


def date_of(text):
    """The date of the place that is marked with @."""
    return date_at(Analysis(text.replace("@", "")), text.index("@"))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("2018年6月行@阑尾切除术。", "2018-06"),
        ("2018年6月行阑尾切除术。口服@阿司匹林。", None),
        ("2018年6月行阑尾切除术，术后予@头孢曲松。", None),
        ("2010年行胆囊切除术，@高血压病史10年。", None),
        ("2010年行胆囊切除术，3年前行@胃镜。", None),
        ("2010年行胆囊切除术，现服@氨氯地平。", None),
        ("2015-9-17@CT示结节", "2015-09-17"),
        ("于2017-1月10日复查@CT", "2017-01-10"),
        ("@胸部CT（2019-3-5）及MRI（2019-3-8）未见异常", "2019-03-05"),
        ("胸部CT（2019-3-5）及@MRI（2019-3-8）未见异常", "2019-03-08"),
        ("胸部CT（外院，2019-3-5）：双肺纹理增多，@结节5mm", "2019-03-05"),
        ("阑尾切除术（2018年），口服@阿司匹林", None),
        ("2016-5-29、2016-6-25予@紫杉醇", "2016-05-29"),
        ("2020年3月复查CT，较2019-12-10缩小，予@洛铂", "2020-03"),
        ("末次月经2019-06-23，予@来曲唑", None),
        ("患者于2019年6月23日，行@胃镜", "2019-06-23"),
        ("末次@化疗2015-2。", "2015-02"),
        ("3个月前（2014年2月）行@胃镜", "2014-02"),
        ("2016-11-3行手术，2月5日复查@CT", "2017-02-05"),
        ("2019年3月5日初诊：胃痛。查@血常规。", "2019-03-05"),
        ("2019年3月5日初诊：1月20日查@胃镜。", "2019-01-20"),
        ("2019年1月5日初诊：12月20日查@胃镜。", "2018-12-20"),
        ("2019年3月5日初诊：曾在外院住院。查@胃镜。", None),
        ("2019年3月5日初诊：3年前胃痛。处方：@党参15g。", "2019-03-05"),
        ("2019年3月5日初诊：胃痛。二诊：查@血常规。", None),
        ("2019年12月25日初诊：胃痛。二诊（1月4日）：痛减。查@血常规。", "2020-01-04"),
        ("2019年3月5日初诊：去年5月查胃镜。7天后复诊：查@血常规。", "2019-03-12"),
    ],
)
def test_a_date_governs_its_own_stretch(text, expected):
    assert date_of(text) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("2020年2月28日入院，次日行@胃镜。", "2020-02-29"),
        ("2020年5月1日入院，3天前查@CT。", "2020-04-28"),
        ("入院日期：2020-05-01。入院第3天查@CT。", "2020-05-03"),
        ("2020年5月1日行胃切除术，5月3日查CT。术后第7天查@血常规。", "2020-05-08"),
        ("2018年6月行手术，同年9月5日查@CT。", "2018-09-05"),
        ("2018年6月行手术，次年3月查@CT。", "2019-03"),
        ("2018年11月2日行手术，3个月后查@CT。", "2019-02"),
        ("2018年11月2日行手术，半年后查@CT。", "2019-05"),
        ("2018年11月2日住院，于8日行@手术。", "2018-11-08"),
        ("2018年6月行手术，3天后查@CT。", None),
        ("就诊日期：2020-05-01。2年前行@手术。", "2018"),
        ("就诊日期：2020-05-01。1月余前行@手术。", None),
        ("就诊日期：2020-05-01。两三天前查@CT。", None),
        ("就诊日期：2020-05-01。昨日查@CT。", "2020-04-30"),
        ("3月5日行手术，两周后查@CT。", "--03-19"),
        ("3天前查@CT。", None),
    ],
)
def test_a_relative_date_counts_from_a_known_one(text, expected):
    assert date_of(text) == expected


@given(st.dates(date(1950, 1, 1), date(2090, 1, 1)), st.integers(1, 400))
def test_days_are_counted_as_the_calendar_does(day, count):
    assert date_of(f"{day}行手术，{count}天后查@CT") == str(day + timedelta(count))


PARTS = "2019年|2月|29日|3|天|前|后|(|)|，|。|二诊|：|术后|次年|现|0"


@given(st.lists(st.sampled_from(PARTS.split("|"))))
def test_any_wording_gives_dates_that_exist(parts):
    known = Analysis("".join(parts))
    for found in filter(None, (date_at(known, at) for at in range(len(known.text)))):
        date.fromisoformat(f"{found.replace('--', '2000-')}-01-01"[:10])
