import pytest

from tcm_spacy import convert_unit


@pytest.mark.parametrize(
    ("text", "value", "unit"),
    [
        ("黄芪３０ｇ", 30, "ｇ"),
        ("体温３８．５℃", 38.5, "℃"),
        ("体温三十八点五度", 38.5, "度"),
        ("体温38度5", 38.5, "度"),
        ("甘草一钱半", 1.5, "钱"),
        ("甘草钱半", 1.5, "钱"),
        ("黄连钱半", 1.5, "钱"),
        ("郁金钱五分", 1.5, "钱"),
        ("人参一两二钱", 1.2, "两"),
        ("人参一两二钱五分", 1.25, "两"),
        ("芍药一两六铢", 1.25, "两"),
        ("白细胞1万2", 1.2, "万"),
        ("白细胞1万2千", 1.2, "万"),
        ("白细胞3千5", 3.5, "千"),
        ("体重60千克", 60, "千克"),
        ("血红蛋白 98 ↓ g/L", 98, "g/L"),
        ("沙库巴曲缬沙坦49/51mg", [49, 51], "mg"),
        ("缬沙坦氨氯地平80/5mg", [80, 5], "mg"),
        ("诺和锐30U", 30, "U"),
        ("门冬胰岛素30单位", 30, "单位"),
        ("门冬胰岛素30 早14单位", 14, "单位"),
        ("人参半两", 0.5, "两"),
        ("人参两钱", 2, "钱"),
        ("熟地二两", 2, "两"),
        ("大枣两枚", 2, "枚"),
        ("莲子廿粒", 20, "粒"),
        ("黃耆三錢", 3, "錢"),
        ("茯苓（包，三钱）", 3, "钱"),
        ("三七3g", 3, "g"),
        ("三七三钱", 3, "钱"),
        ("白细胞12,500/mm3", 12500, "/mm3"),
        ("HBV-DNA 3.8E+05IU/ml", 380000, "IU/ml"),
        ("BE -3.5mmol/L", -3.5, "mmol/L"),
        ("黄芪-30g", 30, "g"),
        ("血氧饱和度95%", 95, "%"),
        ("血压120/80mmHg", [120, 80], "mmHg"),
        ("结节13mm×14mm", [13, 14], "mm"),
        ("肿块3*2.5*1CM", [3, 2.5, 1], "CM"),
        ("地高辛1/2片", 0.5, "片"),
        ("桂枝4. 5克", 4.5, "克"),
        ("血糖5.6（mmol/L）", 5.6, "mmol/L"),
        ("血肌酐164", 164, None),
        ("白芍10\n克", 10, "克"),
    ],
)
def test_values(measure, text, value, unit):
    [row] = measure(text)
    assert (row["kind"], row["value"], row["unit"]) == ("measure", value, unit)
    assert row["entity"] and not row["doubtful"] and row["value_max"] is None
    assert text[row["start"] : row["end"]] == row["text"]


@pytest.mark.parametrize(
    "typed", ["×10⁹/L", "×10^9/L", "×10~9/L", "×109／L", "*10E9/L", "x10*9/l", " 10^9/L", " 10~9/L"]
)
def test_every_spelling_of_a_cell_count_has_one_code(measure, typed):
    [row] = measure(f"白细胞12{typed}")
    assert (row["value"], row["value_max"], row["unit_code"]) == (12, None, "10*9/L")
    assert row["unit"] == typed.strip()


@pytest.mark.parametrize(
    ("text", "low", "high"),
    [
        ("生姜两三片", 2, 3),
        ("附子二三钱", 2, 3),
        ("石膏二三十克", 20, 30),
        ("大枣三至五枚", 3, 5),
        ("麻黄3～6g", 3, 6),
        ("体温37.5℃-38℃", 37.5, 38),
        ("白细胞(4-10)×10^9/L", 4, 10),
    ],
)
def test_ranges(measure, text, low, high):
    [row] = measure(text)
    assert (row["value"], row["value_max"]) == (low, high)


@pytest.mark.parametrize(
    ("words", "sign"),
    [("高于", ">"), ("超过", ">"), ("＜", "<"), ("不超过", "≤"), ("≥", "≥"), ("约", None)],
)
def test_comparators(measure, words, sign):
    [row] = measure(f"血糖{words}7.0mmol/L")
    assert (row["entity"], row["value"], row["comparator"]) == ("血糖", 7, sign)


@pytest.mark.parametrize(
    "text",
    [
        "川连1.克",
        "桂枝4。5克",
        "桂枝4，5克",
        "防风lO克",
        "沙参1 5克",
        "川贝.5g",
        "生地一斤四两",
        "白术15-2g",
    ],
)
def test_a_damaged_or_ambiguous_number_is_doubtful_and_has_no_value(measure, text):
    [row] = measure(text)
    assert row["doubtful"] and row["value"] is None
    assert row["entity"] == text[:2] and row["text"] == text[2:]


@pytest.mark.parametrize(
    ("text", "kind", "value", "code"),
    [
        ("咳嗽三天", "duration", 3, "d"),
        ("一两天", "duration", 1, "d"),
        ("一个半月", "duration", 1.5, "mo"),
        ("45岁", "age", 45, "a"),
        ("2岁3个月", "age", 2.25, "a"),
        ("每日3次", "frequency", 3, "/d"),
        ("一日两次", "frequency", 2, "/d"),
        ("bid", "frequency", 2, "/d"),
        ("3剂", "course", 3, "{dose}"),
        ("心率80次/分", "measure", 80, "/min"),
        ("凝血酶原时间12秒", "measure", 12, "s"),
        ("白细胞8.0G/L", "measure", 8, "10*9/L"),
    ],
)
def test_kinds(measure, text, kind, value, code):
    [row] = measure(text)
    assert (row["kind"], row["value"], row["unit_code"]) == (kind, value, code)


@pytest.mark.parametrize(
    ("text", "result"),
    [("尿蛋白(++)", "++"), ("尿糖（－）", "-"), ("潜血3+", "3+"), ("HBsAg阳性", "阳性")],
)
def test_results(measure, text, result):
    [row] = measure(text)
    assert (row["kind"], row["result"], row["value"]) == ("qualitative", result, None)
    assert text.startswith(row["entity"])


@pytest.mark.parametrize(
    "text",
    [
        "予5%葡萄糖、维生素B12",
        "三七、五味子、半夏、百合",
        "针足三里、三阴交",
        "2023年5月3日二诊，第3天",
        "2型糖尿病，高血压3级，十二指肠溃疡",
        "分期pT3N1M0，T2WI高信号",
        "一般情况可，十分痛苦",
    ],
)
def test_numbers_in_names_dates_and_grades_are_no_quantities(measure, text):
    assert measure(text) == []


def test_run_together_herbs_are_not_read_as_units(linked):
    assert linked("桔梗五分升麻五分贝母三钱半夏钱半夜交藤一两天冬三钱") == [
        ("桔梗", 5, "分"),
        ("升麻", 5, "分"),
        ("贝母", 3, "钱"),
        ("半夏", 1.5, "钱"),
        ("夜交藤", 1, "两"),
        ("天冬", 3, "钱"),
    ]


@pytest.mark.parametrize(
    ("value", "unit", "to", "standard", "expected"),
    [
        (500, "毫克", "g", None, 0.5),
        (98.6, "℉", "℃", None, 37),
        (12, "×10⁹/L", "/μl", None, 12000),
        (9.5, "克%", "g/L", None, 95),
        (3, "钱", "g", "pharmacy", 9),
        (1, "兩", "克", "qing", 37.3),
        (1, "斤", "g", "market", 500),
    ],
)
def test_conversion(value, unit, to, standard, expected):
    assert convert_unit(value, unit, to, standard=standard) == pytest.approx(expected)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((3, "钱", "g"), "depends on the era"),
        ((3, "片", "g"), "no known size"),
        ((3, None, "g"), "no known size"),
        ((3, "ml", "g"), "different things"),
        ((None, "g", "mg"), "Only a number"),
    ],
)
def test_conversion_never_guesses(arguments, message):
    with pytest.raises(ValueError, match=message):
        convert_unit(*arguments)


@pytest.mark.parametrize("text", ["孕38+2周", "孕38周+2", "孕38周+2天"])
def test_weeks_plus_days_are_one_duration(measure, text):
    [row] = measure(text)
    assert (row["value"], row["unit"]) == (pytest.approx(38 + 2 / 7), "周")


def test_a_value_not_reached_is_an_upper_bound(measure):
    [row] = measure("心率未达100次/分")
    assert (row["comparator"], row["value"]) == ("<", 100)


@pytest.mark.parametrize(
    ("text", "value", "code"),
    [
        ("隔日一次", 0.5, "/d"),
        ("qod", 0.5, "/d"),
        ("早晚各一次", 2, "/d"),
        ("每日早、中、晚各1次", 3, "/d"),
        ("q12h", 2, "/d"),
        ("每8小时一次", 3, "/d"),
        ("1次/12h", 2, "/d"),
        ("三日两次", pytest.approx(2 / 3), "/d"),
        ("日三服", 3, "/d"),
        ("每周2次", 2, "/wk"),
        ("2天/次", 0.5, "/d"),
        ("q2w", 0.5, "/wk"),
        ("今日一次", 1, "1"),
        ("隔两天一次", None, "1"),
    ],
)
def test_a_frequency_is_a_rate_over_its_period(measure, text, value, code):
    [row] = measure(text)
    assert (row["kind"], row["value"], row["unit_code"]) == ("frequency", value, code)


@pytest.mark.parametrize(
    ("text", "value", "code"),
    [
        ("血钾4.1mM", 4.1, "mmol/L"),
        ("结节4MM", 4, "mm"),
        ("干扰素3MIU", 3, "10*6.[IU]"),
        ("干扰素3MU/m2", 3, "MU/m2"),
        ("TSH 3MIU/L", 3, "m[IU]/L"),
        ("脊柱侧弯38度", 38, "deg"),
        ("体温38度", 38, "Cel"),
        ("生姜1½片", 1.5, "{piece}"),
        ("尿量1千5百毫升", 1500, "mL"),
        ("胰岛素 0. 1 U·kg-1·h-1", 0.1, "U/kg/h"),
        ("二甲双胍 1 500 mg / d", 1500, "mg/d"),
    ],
)
def test_unit_codes_heed_capitals_and_pdf_spacing(measure, text, value, code):
    [row] = measure(text)
    assert (row["value"], row["unit_code"]) == (value, code)
