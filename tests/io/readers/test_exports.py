"""Text as hospital systems export it: unquoted, joined, and with rows that are no records."""

import json

import openpyxl
import pytest

from tcm_spacy.io.readers import InputError, read_records

A, B, C = "胃脘隐痛两月，舌淡苔白。", "失眠多梦半年，舌淡，脉细弱。", "腰膝酸软，夜尿频多，脉沉迟。"


@pytest.fixture
def read(tmp_path):
    """Give each row's id, and its text or the reason why it has none."""

    def read(content, suffix="csv"):
        path = tmp_path / f"a.{suffix}"
        is_text = isinstance(content, str)
        path.write_bytes(content.replace("\n", "\r\n").encode("gbk") if is_text else content)
        return [(row.id, getattr(row, "text", None) or row.reason) for row in read_records(path)]

    return read


@pytest.mark.parametrize(
    "texts",
    [
        [f'"王某，男，50岁。{A}', f"李某，女，31岁。{B}", f'赵某，男，70岁。{C}"'],
        [f'"主诉：{A}', f'主诉：{B}"', C],
        [f'"胃里发凉"三天，{A}', B, C],
        [f'"{A}', B, f'"{C}'],
    ],
)
def test_stray_marks_in_one_column_merge_no_patients(read, texts):
    assert [text for _, text in read("\n".join(["医案", *texts]))] == texts


def test_a_cell_that_may_be_several_patients_is_a_bad_row(read):
    (_, reason), (_, last) = read(f'医案\n"{A}\n{B}\n{C}"\n头痛\n')
    assert "several patients" in reason and last == "头痛"


@pytest.mark.parametrize(
    ("cell", "row_end"),
    [
        (f"王某，男，50岁。{A}\n处方：黄芪15g\n二诊：痛减。", "\n"),
        ("王某，男，50岁。\n患者男，50岁，因胃痛就诊。", "\n"),
        ("咳嗽三天。\n无发热。\n伴头痛。", "\n"),
        (f"{A}\n{B}\n{C}", "\r\n"),  # as Excel saves it
    ],
)
def test_a_cell_of_several_lines_in_one_column_stays_whole(read, cell, row_end):
    content = row_end.join(["医案", f'"{cell}"', "头痛", ""]).encode()
    assert read(content) == [("1", cell), ("2", "头痛")]


@pytest.mark.parametrize(
    ("separator", "name", "keys"),
    [
        (",", "编号", ["ZY01", "20230002", "MZ-3"]),
        ("\t", "编号", ["1", "", "3"]),
        (",", "性别", ["男", "女", "男"]),
    ],
)
def test_stray_marks_beside_irregular_keys(read, separator, name, keys):
    texts = [f'"{A}', B, f'{C}"']
    rows = [(name, "医案"), *zip(keys, texts, strict=True)]
    assert [text for _, text in read("\n".join(map(separator.join, rows)))] == texts


@pytest.mark.parametrize("after", ["", "\t内科"])
def test_line_breaks_in_text_without_quotes_stay_in_their_row(read, after):
    text = f"{A}\n\n处方：黄芪15g\n七剂"
    content = f"编号\t医案{after and chr(9) + '科室'}\n1\t{text}{after}\n2\t{B}{after}\n共2条\n"
    assert read(content, "xls") == [("1", text), ("2", B)]


def test_short_rows_and_titles_are_not_joined(read):
    assert read(f"分类\t医案\t备注\n咳嗽1\t{A}\n头痛2\t{B}\n", "tsv") == [("1", A), ("2", B)]
    assert read(f"编号\t医案\t备注\n1\t{A}\n2\t{B}\n", "tsv") == [("1", A), ("2", B)]
    assert read(f"编号,医案\n1,{A}\n咳嗽\n2,{B}\n注：仅供科研使用。\n")[::2] == [("1", A), ("2", B)]


@pytest.mark.parametrize(
    "content",
    [
        f"编号,医案\n1,{A}编号,医案\n2,{B}\n",
        f"\ufeff医案\n{A}\ufeff医案\n{B}\n".encode(),
        f"一月门诊,\n医案,编号\n{A},1\n二月门诊,\n医案,编号\n{B},2\n",
        f"编号,医案\n必填,请填写完整病历\n1,{A}\n2,{B}\n",
        f"编号,医案\nVISIT_NO,NOTE_TEXT\n1,{A}\n2,{B}\n",
        f"编号|医案\n----|------\n1|{A}\n2|{B}\n",
        f"医案,费用\n{A},3\n本页合计,3\n{B},4\n小计（二月）,4\n第1页/共1页,\n科主任：张,审核：李\n",
        f"门诊导出<br><table><tr><td>编号<td>医案<tr><td>1<td>{A}<tr><td>2<td>{B}</table>",
    ],
)
def test_joins_titles_hints_and_footers_change_nothing(read, content):
    assert read(content) == [("1", A), ("2", B)]


def test_a_utf8_file_joined_to_a_gbk_one(read):
    content = f"id,text\n1,{A}{B}{C}\n".encode("gbk") + "id,text\n2,胃痛失眠\n".encode()
    assert read(content)[1] == ("2", "胃痛失眠")


def test_a_record_above_the_header_is_not_lost(read):
    assert "above the header" in read(f"编号,医案\n1,{A}\n编号\t医案\n2\t{B}\n")[0][1]


@pytest.mark.parametrize("suffix", ["csv", "jsonl", "xls"])
def test_escapes_are_decoded_in_every_format(read, suffix):
    text = "胃痛_x000D__x000A_失眠_x000b_口干"
    content = {
        "csv": f"text\n{text}",
        "jsonl": json.dumps({"text": text}),
        "xls": f"<table><tr><td>text<tr><td>{text}</table>",
    }
    assert read(content[suffix], suffix) == [("1", "胃痛\n失眠\v口干")]


def test_ids_that_excel_filled_up_with_zeros_are_kept_apart(read):
    lost, whole = "330106198001011000", "330106198001011234"
    assert read(f"编号,医案\n{lost},{A}\n{lost},{B}\n") == [(f"{lost}#1", A), (f"{lost}#2", B)]
    assert read(f"编号,医案\n{lost},{A}\n{whole},{B}\n") == [(lost, A), (whole, B)]


@pytest.mark.parametrize(
    ("number", "code", "shown"),
    [(12, '"ZY"0000', "ZY0012"), (120230012, r"0000\-0000", "12023-0012"), (1.5, "000", "1.5")],
)
def test_an_id_is_what_its_format_shows(tmp_path, number, code, shown):
    book = openpyxl.Workbook()
    book.active.append(["编号", "医案"])
    book.active.append([number, A])
    book.active["A2"].number_format = code
    book.save(tmp_path / "a.xlsx")
    assert [record.id for record in read_records(tmp_path / "a.xlsx")] == [shown]


def test_an_empty_file_and_a_pdf_are_named(read, tmp_path):
    assert read(b"", "xlsx") == []
    assert "is empty" in read_records(tmp_path / "a.xlsx").left_out[0]
    with pytest.raises(InputError, match="PDF"):
        read(b"%PDF-1.4\n", "doc")
