"""The same records, saved in each ordinary way, read alike."""

import csv
import io
import json
import random

import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import xlwt

from tcm_spacy.io.readers import InputError, read_records, read_table

RECORDS = [
    ("00123", "咳嗽三天,无恶寒发热;舌红苔黄腻。"),
    ("00124", '自述"胃里发堵"，予大黄䗪虫丸。\n处方：黄芩10g\t茯苓12g'),
    ("A-7", "=头痛|失眠"),
]
HEADER = ["id", "text"]
TITLES = {
    "none": [],
    "title": [["门诊医案导出"]],
    "padded title": [["门诊医案导出", ""], ["", ""]],
    "title named like a column": [["医案"], []],
    "title as wide as the table": [["门诊医案导出"], ["导出日期：", "2024-01-01"], []],
}


def pairs(*paths, **options):
    return [(row.id, row.text) for row in read_records(*paths, **options)]


def delimited(rows, separator=",", quoting=csv.QUOTE_MINIMAL):
    out = io.StringIO()
    csv.writer(out, delimiter=separator, lineterminator="\n", quoting=quoting).writerows(rows)
    return out.getvalue()


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "gb18030", "utf-16"])
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("separator", ",\t;|")
def test_encodings_line_ends_and_separators(tmp_path, encoding, newline, separator):
    path = tmp_path / "cases.csv"
    path.write_text(delimited([HEADER, *RECORDS], separator), encoding, newline=newline)
    assert pairs(path) == RECORDS


@pytest.mark.parametrize("title", TITLES)
@pytest.mark.parametrize("header", [HEADER, ["ID", " Text "], ["ｉｄ", "TEXT"], ["編號", "醫案"]])
def test_titles_header_case_and_empty_rows(tmp_path, title, header):
    rows = [*TITLES[title], header, RECORDS[0], [], ["", ""], header, *RECORDS[1:], []]
    (tmp_path / "cases.csv").write_text(delimited(rows), "utf-8")
    book = openpyxl.Workbook()
    for number, row in enumerate(rows, 2):
        for column, value in enumerate(row, 2):
            book.active.cell(number, column, value).data_type = "s"
    book.save(tmp_path / "cases.xlsx")
    assert pairs(tmp_path / "cases.csv") == pairs(tmp_path / "cases.xlsx") == RECORDS


@pytest.mark.parametrize("title", TITLES)
def test_a_title_above_unusual_column_names(tmp_path, title):
    path = tmp_path / "cases.csv"
    path.write_text(delimited([*TITLES[title], ["Pid", "Story"], *RECORDS]), "utf-8")
    assert pairs(path, text_columns=["story"], id_column="PID") == RECORDS
    assert pairs(path, id_column="pid") == RECORDS
    assert pairs(path) == [(str(n), text) for n, (_, text) in enumerate(RECORDS, 1)]


@pytest.mark.parametrize(
    "content",
    [
        "sep=;\n" + delimited([HEADER, *RECORDS], ";"),
        delimited([HEADER, *RECORDS], quoting=csv.QUOTE_ALL),
        delimited([[*row, "", ""] for row in [HEADER, *RECORDS]]),
        delimited([["", *HEADER], *([n, *row] for n, row in enumerate(RECORDS))]),
        delimited([HEADER, *RECORDS]).rstrip(),
    ],
    ids=["sep line", "all quoted", "empty columns", "pandas index", "no last line end"],
)
def test_other_habits_of_exporters(tmp_path, content):
    (tmp_path / "cases.csv").write_text(content, "utf-8")
    assert pairs(tmp_path / "cases.csv") == RECORDS


def test_spaces_are_text_unless_the_header_has_them(tmp_path):
    (path := tmp_path / "a.csv").write_text('id, text\n1, "头痛,咳嗽"\n', "utf-8")
    assert pairs(path) == [("1", "头痛,咳嗽")]
    path.write_text("id,text\n 1, 头痛\0\n", "utf-8")
    assert pairs(path) == [("1", " 头痛\0")]


def test_excel_unicode_text_is_a_table(tmp_path):
    (tmp_path / "cases.txt").write_text(delimited([HEADER, *RECORDS], "\t"), "utf-16")
    assert pairs(tmp_path / "cases.txt") == RECORDS


def test_json_and_parquet(tmp_path):
    objects = [{"ID": key, "text": text} for key, text in RECORDS]
    lines = "\r\n\r\n".join(json.dumps(one, ensure_ascii=False) for one in objects)
    (tmp_path / "a.jsonl").write_bytes(lines.encode("gb18030"))
    (tmp_path / "b.json").write_text(json.dumps(objects, indent=1), "utf-8-sig")
    pq.write_table(pa.Table.from_pylist(objects), tmp_path / "c.parquet")
    assert pairs(tmp_path) == RECORDS * 3


def test_workbook_ids_are_what_the_cell_shows(tmp_path):
    new, old = openpyxl.Workbook(), xlwt.Workbook()
    sheet = old.add_sheet("医案")
    for number, row in enumerate([HEADER, [123, "头痛"], [45.0, "咳嗽"], ["007", "便溏"]]):
        new.active.append(row)
        sheet.write(number, 0, row[0], xlwt.easyxf(num_format_str="00000" if number == 1 else "0"))
        sheet.write(number, 1, row[1])
    new.active["A2"].number_format = "00000"
    new.save(tmp_path / "a.xlsx")
    old.save(tmp_path / "a.xls")
    expected = [("00123", "头痛"), ("45", "咳嗽"), ("007", "便溏")]
    assert pairs(tmp_path / "a.xlsx") == pairs(tmp_path / "a.xls") == expected


def test_every_visible_sheet_of_records_is_read(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["说明"])
    for title in ("一月", "二月", "草稿"):
        sheet = book.create_sheet(title)
        sheet.append(HEADER)
        sheet.append([title, "头痛"])
    book["草稿"].sheet_state = "hidden"
    book.save(path := tmp_path / "a.xlsx")
    assert pairs(path) == [("一月", "头痛"), ("二月", "头痛")]
    assert "Left out a.xlsx[Sheet]" in read_records(path).notes[0]
    assert pairs(path, sheet="草稿") == [("草稿", "头痛")]
    with pytest.raises(InputError, match="一月, 二月"):
        pairs(path, sheet="三月")
    with pytest.raises(InputError, match="several sheets"):
        read_table(path)


def test_one_column_keeps_its_unquoted_commas(tmp_path):
    texts = ["咳嗽三天,无发热,舌红。", "头痛", "纳差,便溏，脉细"]
    (tmp_path / "a.csv").write_text("\n".join(["导出", "text", *texts]), "utf-8")
    assert [text for _, text in pairs(tmp_path / "a.csv")] == texts


@pytest.mark.parametrize("encoding", ["utf-8", "gb18030", "utf-16"])
def test_a_file_larger_than_the_sample_for_its_encoding(tmp_path, encoding):
    records = [(str(n), "上腹胀痛𠀾，" * 300 + "a" * (n % 3)) for n in range(330)]
    (tmp_path / "a.csv").write_text(delimited([HEADER, *records]), encoding)
    assert pairs(tmp_path / "a.csv") == records


def test_other_encodings_by_name(tmp_path):
    (path := tmp_path / "a.csv").write_bytes("id,text\n1,頭痛，發熱\n".encode("big5"))
    assert pairs(path, encoding="big5") == [("1", "頭痛，發熱")]
    with pytest.raises(InputError, match="Unknown encoding"):
        pairs(path, encoding="chinese-windows")


@pytest.mark.parametrize("seed", range(40))
def test_any_cells_survive_a_round_trip(tmp_path, seed):
    draw = random.Random(seed)
    records = [
        (f"{n:03}", "咳" + "".join(draw.choices('痛热,，;|\t"\n 1a', k=draw.randrange(12))))
        for n in range(draw.randint(1, 8))
    ]
    content = delimited([*draw.choice([*TITLES.values()]), HEADER, *records], draw.choice(",;\t|"))
    (tmp_path / "a.csv").write_text(content, draw.choice(["utf-8", "gb18030", "utf-16"]))
    assert pairs(tmp_path / "a.csv") == records
