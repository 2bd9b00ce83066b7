"""Tables as people lay them out: no patient is lost, invented or taken for another."""

import csv
import datetime
import random
from decimal import Decimal

import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import xlsxwriter
import xlwt

from tcm_spacy import extract_dataframes
from tcm_spacy.io.readers import InputError, read_records

LONG = "咳嗽三天，无恶寒发热，舌红苔黄腻，脉滑数。"


def pairs(path, **options):
    rows = read_records(path, **options)
    return [(row.id, getattr(row, "text", None) or row.reason) for row in rows]


@pytest.fixture
def save(tmp_path):
    """Save rows in a format. A merge is (first row, last row, first column, last column)."""

    def save(rows, suffix="xlsx", merges=()):
        path = tmp_path / f"a.{suffix}"
        if suffix == "csv":
            with path.open("w", encoding="utf-8", newline="") as file:
                csv.writer(file).writerows(rows)
            return path
        new, old = openpyxl.Workbook(), xlwt.Workbook()
        sheet = old.add_sheet("一", cell_overwrite_ok=True)
        for number, row in enumerate(rows):
            new.active.append([cell or None for cell in row])
            for column, cell in enumerate(row):
                sheet.write(number, column, cell or None)
        for top, bottom, left, right in merges:
            new.active.merge_cells(None, top + 1, left + 1, bottom + 1, right + 1)
            sheet.merge(top, bottom, left, right)
        (new if suffix == "xlsx" else old).save(path)
        return path

    return save


workbooks = pytest.mark.parametrize("suffix", ["xlsx", "xls"])
sheets = pytest.mark.parametrize("suffix", ["xlsx", "xls", "csv"])


@workbooks
def test_a_merged_id_belongs_to_each_of_its_visits(save, suffix):
    rows = [["编号", "医案"], ["A001", "头痛"], ["", "咳嗽"], ["", "便溏"], ["", "纳差"]]
    found = pairs(save(rows, suffix, [(1, 3, 0, 0)]))
    assert found == [("A001", "头痛"), ("A001", "咳嗽"), ("A001", "便溏"), ("#4", "纳差")]


@workbooks
def test_a_merged_text_is_one_record(save, suffix):
    rows = [["编号", "医案", "费用"], ["A1", "头痛", 5], ["", "", 6], ["A2", "咳嗽", 7]]
    path = save(rows, suffix, [(1, 2, 0, 0), (1, 2, 1, 1)])
    assert pairs(path) == [("A1", "头痛"), ("A2", "咳嗽")]


@sheets
@pytest.mark.parametrize("title", [[], [["门诊医案", "", "", ""]]])
@pytest.mark.parametrize(
    ("names", "headings"),
    [(["舌象", "脉象"], ["舌象", "脉象"]), (["望", "脉象"], ["四诊", "脉象"])],
)
def test_a_header_of_two_rows(save, suffix, title, names, headings):
    rows = [*title, ["编号", "主诉", "四诊", ""], ["", "", *names], ["A1", "头痛", "舌红", "脉弦"]]
    top = len(title)
    path = save(rows, suffix, [(top, top + 1, 0, 0), (top, top + 1, 1, 1), (top, top, 2, 3)])
    assert pairs(path) == [("A1", "主诉：头痛\n\n{}：舌红\n\n{}：脉弦".format(*headings))]


@pytest.mark.parametrize(
    "top",
    [
        [["编号", "四诊", ""], ["", "望", "切"]],
        [["PAT_NO", "WANG", "QIE"], ["病历号", "四诊", "四诊"]],
    ],
)
def test_a_second_row_of_names_is_no_record(save, top):
    assert pairs(save([*top, ["A1", "舌红", "脉弦"]], "csv")) == [
        ("A1", "四诊：舌红\n\n四诊：脉弦")
    ]


def test_records_above_the_first_header_are_no_title(save):
    path = save([["1", LONG], ["id", "text", "科室"], *[["2", LONG, "内科"]] * 4], "csv")
    assert pairs(path)[:2] == [("#1", "it stands above the header"), ("2", LONG)]


def test_twins_under_two_groups_are_both_kept(save):
    rows = [
        ["编号", "治疗前", "", "治疗后", ""],
        ["", *["舌象", "评分"] * 2],
        ["A1", "红", 9, "淡", 2],
    ]
    (record,) = read_records(save(rows, "csv"))
    assert record.text == "舌象：红\n\n舌象：淡"
    assert record.other_cells == {"评分 (治疗前)": "9", "评分 (治疗后)": "2"}


@sheets
@pytest.mark.parametrize(
    "rows",
    [
        [["头痛"], [LONG], [LONG]],
        [["同前"], [LONG]],
        [["ZY1", "头痛"], ["MZ2", LONG]],
        [[1, "头痛"], [2, LONG], [3, LONG]],
        [["张三", "男", "复查"], ["李四", "女", LONG]],
        [["A1", "检查", "头痛"], ["A2", "检查", LONG]],
        [["A1", "头痛"], ["A2", "咳嗽"]],
    ],
)
def test_a_first_patient_is_never_taken_for_a_header(save, suffix, rows):
    path, column = save(rows, suffix), f"column {len(rows[0])}"
    with pytest.raises(InputError, match=f"no header.*{column}"):
        pairs(path)
    assert [text for _, text in pairs(path, text_columns=[column])] == [row[-1] for row in rows]


@sheets
@pytest.mark.parametrize("gap", [0, 250], ids=["at the top", "far down"])
def test_a_column_of_text_without_a_header_is_read(save, suffix, gap):
    rows = [["编号", "主诉", ""], *[["A0", "咳嗽", ""]] * gap, ["A1", "头痛", LONG]]
    assert pairs(save(rows, suffix))[-1] == ("A1", f"主诉：头痛\n\n{LONG}")


def test_short_clinical_columns_are_read_and_the_others_are_named(save, nlp):
    names = ["编号", "姓名", "主诉", "舌质", "舌苔", "脉象", "纳寐"]
    path = save([names, ["A1", "张三", "头痛", "淡红", "薄黄", "弦", "纳差，失眠"]])
    with pytest.warns(UserWarning, match="not read: 姓名$"):
        found = extract_dataframes(path, nlp=nlp)["entities"]
    assert list(found["normal"]) == ["头痛", "舌淡红", "苔薄黄", "脉弦", "纳差", "失眠"]


def test_tongue_columns_are_read_beside_a_column_of_whole_records(rules):
    frame = pd.DataFrame({"医案": ["头痛三天。"], "舌苔": ["黄腻"]})
    assert list(extract_dataframes(frame, nlp=rules)["entities"]["normal"]) == ["头痛", "苔黄腻"]


def test_a_formula_without_its_result_is_a_bad_row(save, tmp_path):
    rows = [["编号", "主诉", "现病史"], ["A1", "头痛", "=B2"], ["=A2", "咳嗽", ""], ["", "", "=B2"]]
    assert all("no saved result" in text for _, text in pairs(save(rows)))
    assert len(pairs(save(rows))) == 3
    with xlsxwriter.Workbook(path := tmp_path / "b.xlsx") as book:
        sheet = book.add_worksheet()
        for number, row in enumerate(rows[:2]):
            sheet.write_row(number, 0, row)
        sheet.write_formula(2, 1, "=B2", None, "头痛")
    unknown, saved = pairs(path)
    assert "no saved result" in unknown[1] and saved[1] == "主诉：头痛"


@sheets
@pytest.mark.parametrize(
    "total",
    [["合计", "", 2], ["合 计：", "2例", 83.5], ["", "共2条", ""], ["制表人：张三", "", ""]],
)
def test_units_and_totals_are_no_records(save, suffix, total):
    rows = [
        ["编号", "医案", "年龄"],
        ["", "", "（岁）"],
        ["A1", "头痛", 40],
        ["合计", "咳嗽", 43],
        total,
    ]
    assert pairs(save(rows, suffix)) == [("A1", "头痛"), ("合计", "咳嗽")]


def test_excel_escapes_are_decoded(save):
    path = save([["id", "text"], ["1", "头痛_x000B_咳嗽_x000D_\n便溏_x005F_x0009_"]])
    assert pairs(path) == [("1", "头痛\v咳嗽\n便溏_x0009_")]
    path = save([["id", "text"], ["1", "头痛_x000B_咳嗽_x000D_\n便溏"]], "csv")
    assert pairs(path) == [("1", "头痛\v咳嗽\n便溏")]


@sheets
def test_ids_that_excel_has_rounded_are_reported_and_kept_apart(save, suffix):
    ids = [110101199003074258.0, 110101199003074259.0] if suffix != "csv" else ["1.10101E+17"] * 2
    source = read_records(save([["id", "text"], *([key, "头痛"] for key in ids)], suffix))
    shown = "1.10101E+17" if suffix == "csv" else "1.10101199003074E+17"
    assert [record.id for record in source] == [f"{shown}#1", f"{shown}#2"]
    assert "Excel has lost" in "".join(source.warnings.values())


def test_database_types_in_parquet(tmp_path):
    columns = {
        "id": pa.array([Decimal(120), Decimal("7.5")], pa.decimal128(38, 10)),
        "text": ["头痛", "咳嗽"],
        "born": pa.array([-800_000, 0], pa.date32()),
        "seen": pa.array([2**62, 0], pa.timestamp("ms")),
    }
    pq.write_table(pa.table(columns), path := tmp_path / "a.parquet")
    assert pairs(path) == [("120", "头痛"), ("7.5", "咳嗽")]
    assert list(read_records(path))[1].cells["born"] == datetime.date(1970, 1, 1)


@pytest.mark.parametrize("serial", [-5, 20190312, 13812345678])
def test_a_bad_date_in_another_column_stops_nothing(tmp_path, serial):
    book = xlwt.Workbook()
    sheet = book.add_sheet("一")
    for column, (name, value) in enumerate([("id", 1), ("text", "头痛"), ("日期", serial)]):
        sheet.write(0, column, name)
        sheet.write(1, column, value, xlwt.easyxf(num_format_str="yyyy-mm-dd" if column else "0"))
    book.save(tmp_path / "a.xls")
    assert pairs(tmp_path / "a.xls") == [("1", "头痛")]


@pytest.mark.parametrize("seed", range(30))
def test_stray_quotation_marks_in_tab_separated_text_merge_no_patients(tmp_path, seed):
    draw = random.Random(seed)
    forms = ['"头痛', '咳嗽"', '"胃里发堵"三天', '自述"纳差', "便溏"]
    key = draw.choice(["{}", "{:03}", "A{}", "张三"])
    records = [(key.format(n), draw.choice(forms)) for n in range(7, 14)]
    lines = ["\t".join(row) for row in [("id", "text"), *records]]
    (tmp_path / "a.tsv").write_text("\n".join(lines), "utf-8")
    assert pairs(tmp_path / "a.tsv") == records


@pytest.mark.parametrize("cell", ["处方：\n1,黄芩\n2,茯苓", "血压\n120,80"])
def test_a_quoted_cell_of_several_lines_stays_whole(save, cell):
    assert pairs(save([["id", "text"], ["3", cell]], "csv")) == [("3", cell)]


@pytest.mark.parametrize(
    "second",
    [
        "\ufeffid,text\n2,咳嗽\n",
        '\ufeff"ID","Text"\n2,咳嗽\n\x1a',
        "text,id\n咳嗽,2\n",
        'id,dept,text\n="2",内科,咳嗽\n',
        "导出\n编号,医案\n2,咳嗽\n",
    ],
)
def test_files_joined_end_to_end(tmp_path, second):
    (tmp_path / "a.csv").write_text("导出\nid,text\n1,头痛\n" + second, "utf-8-sig")
    assert pairs(tmp_path / "a.csv") == [("1", "头痛"), ("2", "咳嗽")]


def test_chinese_that_became_question_marks_is_a_bad_row(save):
    ((_, reason),) = pairs(save([["text"], ["????,???10g?"]]))
    assert "question marks" in reason


def test_wildcards_are_expanded(tmp_path):
    for name in ("[1]a.csv", "[1]b.csv", "~$a.csv", "c.csv"):
        (tmp_path / name).write_text(f"id,text\n{name},头痛\n", "utf-8")
    assert [key for key, _ in pairs(tmp_path / "[1]?.csv")] == ["[1]a.csv", "[1]b.csv"]
    assert len(pairs(tmp_path / "*.csv")) == 3
    with pytest.raises(InputError, match="no file"):
        pairs(tmp_path / "*.xlsx")
