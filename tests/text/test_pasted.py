import html
import re
import unicodedata

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tcm_spacy import to_record
from tcm_spacy.text.analysis import Analysis
from tcm_spacy.text.folding import fold

LOOK_ALIKES = {
    ord(unicodedata.normalize("NFKC", chr(code))): code
    for code in [*range(0xF900, 0xFA6E), *range(0x2F00, 0x2FD6)]
} | str.maketrans("黄风骨", "⻩⻛⻣")

FORMS = {
    "radicals": lambda text: text.translate(LOOK_ALIKES),
    "spaced": " ".join,
    "spaced but for numbers": lambda text: " ".join(re.findall(r"[!-~]+|.|\n", text)),
    "html": lambda text: '<div class="note"><p>{}</p></div>'.format(
        re.sub("[痛热认g]", r"<b>\g<0></b>", html.escape(text)).replace("\n", "<br/>")
    ),
    "latex": lambda text: re.sub(r"([\d.]+)([a-z]+)", r" $\1 \\mathrm{\2}$ ", text),
}
CLEAN = [
    "主诉：头痛三天。否认高血压、糖尿病史，口干，无发热。\n家族史：母亲患骨质疏松。",
    "张某，女，45岁。2019年3月5日初诊：胃痛，舌红苔黄。处方：党参15g，黄芩10g，山药12g。7剂。"
    "\n3月12日二诊：胃痛已止。上方去黄芩，加防风6g。",
    "2018年6月行阑尾切除术。已停用格列美脲2mg，改用二甲双胍0.5g，每日2次。血糖<7.8。",
    "我最近整夜睡不着，没有想过自杀。",
]


def without_places(value):
    if isinstance(value, dict):
        skipped = ("start", "end", "text")
        return {k: without_places(v) for k, v in value.items() if not k.endswith(skipped)}
    if isinstance(value, list):
        return list(map(without_places, value))
    if isinstance(value, float):
        return round(value, 2)
    return fold(value) if isinstance(value, str) else value


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("clean", CLEAN, ids=range(len(CLEAN)))
def test_pasted_text_gives_the_findings_of_clean_text(nlp, clean, form):
    pasted = FORMS[form](clean)
    expected, found = to_record(nlp(clean)), to_record(nlp(pasted))
    assert found["text"] == pasted
    assert without_places(found) == without_places(expected)
    for wanted, entity in zip(expected["entities"], found["entities"], strict=True):
        typed = pasted[entity["start"] : entity["end"]]
        assert fold(re.sub(r"\s|</?b>", "", typed)) == fold(wanted["text"])


@pytest.mark.parametrize(
    ("typed", "standard"),
    [
        ("欬嗽，蔴黃", "咳嗽,麻黄"),
        ("脇痛，脈濇", "胁痛,脉涩"),
        ("⻝⾁\U0002f801", "食肉丸"),
        ("𝐂𝐓﹤３", "ct<3"),
    ],
)
def test_old_forms_fold_to_standard_ones(typed, standard):
    assert fold(typed) == standard


def test_folding_leaves_standard_characters_and_its_own_output_alone():
    assert fold("瘀淤疼痛证症炮泡朴柏") == "瘀淤疼痛证症炮泡朴柏"
    folded = fold("".join(map(chr, range(0x30000))))
    assert fold(folded) == folded


@pytest.mark.parametrize(
    ("pasted", "read"),
    [
        ("否\t认\t高\t血\t压", "否认高血压"),
        ("无\t发\t热\t。\n黄\t芪\t3\t0\tg", "无发热。\n黄芪30g"),
        ("男\t是\t否\t无", "男:是:否:无"),  # the cells of a table
        ("否 认高血 压，无发 热", "否认高血压,无发热"),
        ("主　　诉：头痛", "主诉:头痛"),
        ("桑叶 菊花 半 夏 10g 陈 皮 6g", "桑叶 菊花 半夏10g 陈皮6g"),
        ("桑 叶 菊 花", "桑叶 菊花"),
        ("黄 芪  当 归\n9 6", "黄芪 当归\n9 6"),
        ("白细胞3&times;10<sup>9</sup>/L&nbsp;血糖&amp;lt;6", "白细胞3×10⁹/l 血糖<6"),
        ("<style>p {}</style><!-- 发热 -->咳嗽_x000D_", "咳嗽"),
        ('<input type="checkbox" checked>咳嗽<input type="checkbox">发热', "☑咳嗽□发热"),
        (r"白细胞 $1 2 . 5 \times 1 0 ^ { 9 } / \mathrm { L }$ 。", "白细胞12.5×10⁹/l。"),
        (r"$\mathrm{SpO}_2 95\%$，血糖\geq 7\,mmol/L\n咳", "spo2 95%,血糖≥7mmol/l\n咳"),
        (r"体温\(38.5^{\circ}\mathrm{C}\)，$5\sim10\,\text{mg}$", "体温38.5°c,5~10mg"),
    ],
)
def test_what_is_read(pasted, read):
    assert Analysis(pasted).reading.chars == read


@pytest.mark.parametrize(
    "text",
    [
        "芍 桂 草 姜 枣",
        "血糖高 血压高",
        "恶寒 热甚 腰酸 背痛",
        "三诊 脉象已和",
        "性别 男 年龄 45",
        "<ALT>升高，a<b且c>d，A&B;",
        "每盒$30，两盒$55",
        r"C:\text\病历",
    ],
)
def test_clean_text_is_left_alone(text):
    assert Analysis(text).reading.chars == fold(text)


@pytest.mark.parametrize(
    "table",
    [
        "药名\t剂量\n黄芪\t30g\n当归\t10g",
        "药名  剂量(g)\r\n黄芪  30\r\n当归  10",
        "序号\t药名\t用量\t单位\t用法\n1\t黄芪\t30\tg\t水煎\n2\t当归\t10\tg\t水煎",
        "药名,剂量\n黄芪,30g\n当归,10g",
        "药名\t黄芪\t当归\n剂量(g)\t30\t10",
        "┌──┬──┐\n│黄芪│30g│\n│当归│10g│\n└──┴──┘",
        "| 药物 | 剂量/g |\n|---|--:|\n| 黄芪 | 30 |\n| 当归 | 10 |",
        "<table><tr><th>药名</th><th>剂量</th></tr>\n<tr><td>黄芪</td><td>30g</td></tr>"
        "<tr><td><p>当归</p></td><td>10g</td></tr></table>",
    ],
)
def test_a_table_of_doses(nlp, table):
    rows = nlp(table)._.measurements
    assert [(r.entity, r.value, r.unit) for r in rows] == [("黄芪", 30, "g"), ("当归", 10, "g")]
    assert [table[r.entity_start : r.entity_end] for r in rows] == ["黄芪", "当归"]
    herbs = to_record(nlp(table))["visits"][0]["herbs"]
    assert [(herb["normal"], herb["grams"]) for herb in herbs] == [("黄芪", 30), ("当归", 10)]


def test_a_lab_report_with_its_units_after_the_ranges(nlp):
    doc = nlp("项目 结果 参考范围 单位\n白细胞 12.5↑ 3.5-9.5 10^9/L\n血红蛋白 98 115-150 g/L")
    rows = [(r.entity, r.value, r.unit_code) for r in doc._.measurements if r.kind == "measure"]
    assert rows == [("白细胞", 12.5, "10*9/L"), ("血红蛋白", 98, "g/L")]


def test_values_under_their_names(nlp):
    table = "体温\t脉搏\t血压\n36.5℃\t80次/分\t120/80mmHg"
    rows = nlp(table)._.measurements
    found = [(table[r.entity_start : r.entity_end], table[r.start : r.end]) for r in rows]
    assert found == [("体温", "36.5℃"), ("脉搏", "80次/分"), ("血压", "120/80mmHg")]


def test_a_chart_with_a_row_for_each_day(nlp):
    days = ["2020-03-01\t38.5\t98", "2020-03-02\t37.2\t", "2020-03-04\t36.8\t105"]
    table = "\n".join(["日期\t体温(℃)\t血红蛋白(g/L)", *days])
    rows = [row for row in nlp(table)._.measurements if row.kind == "measure"]
    assert [
        (table[r.entity_start : r.entity_end], table[r.start : r.end], r.unit) for r in rows
    ] == [
        ("体温", "38.5", "℃"),
        ("血红蛋白", "98", "g/L"),
        ("体温", "37.2", "℃"),
        ("体温", "36.8", "℃"),
        ("血红蛋白", "105", "g/L"),
    ]


@pytest.mark.parametrize("table", ["发热\t无\n咳嗽\t有", "发热\t咳嗽\n无\t有"])
def test_a_table_of_answers(nlp, table):
    found = [(entity["text"], entity["status"]) for entity in to_record(nlp(table))["entities"]]
    assert found == [("发热", "absent"), ("咳嗽", "present")]


PIECES = [
    *"头痛无黄芪1 \n\t|$，",
    *("<p>", "</td>", "<br>", "<b>", "&lt;", "&nbsp;", "\\mathrm{g}", "药名\t剂量(g)\t单位\n"),
]


@settings(max_examples=300, deadline=None, derandomize=True)
@given(st.lists(st.sampled_from(PIECES), max_size=24).map("".join))
def test_offsets_point_at_the_same_characters_in_the_input(text):
    known = Analysis(text)
    chars = known.reading.chars
    spans = [known.reading.span(at, at + 1) for at in range(len(chars))]
    for at, (start, end) in enumerate(spans):
        assert 0 <= start <= end <= len(text)
        if chars[at] in "头痛黄芪" and start < end:  # a header's unit is written in anew
            assert (text[start:end], known.reading.index(start)) == (chars[at], at)
    assert "".join(text[start:end] for start, end in known.sentences) == text


@settings(max_examples=60, deadline=None, derandomize=True)
@given(
    text=st.lists(
        st.sampled_from([*PIECES, "黄芪\t头痛\n", "3g\t无", "体温\t血糖\n3\t5\n"]), max_size=16
    ).map("".join)
)
def test_any_mixture_of_markup_gives_a_record(nlp, text):
    record = to_record(nlp(text))
    assert record["text"] == text
    assert all(row["start"] < row["end"] for row in record["entities"])
