"""Word files, and what hospital systems export under the name of a workbook."""

import csv
import zipfile
from email.message import EmailMessage
from html import escape
from pathlib import Path

import openpyxl
import pytest

from tcm_spacy.io.readers import BadRow, read_records

# One document with a tracked change and merged cells, as LibreOffice saves it in three formats.
WORD_FILES = Path(__file__).parents[2] / "fixtures" / "word_files.zip"


def pairs(*paths, **options):
    return [(row.id, row.text) for row in read_records(*paths, **options)]


def paragraphs(text):
    return "".join(f"<p><r><t>{escape(line)}</t></r></p>" for line in text.split("\n"))


def word_table(rows):
    cells = ("".join(f"<tc>{paragraphs(cell)}</tc>" for cell in row) for row in rows)
    return "<tbl>" + "".join(f"<tr>{row}</tr>" for row in cells) + "</tbl>"


def save_docx(path, body):
    with zipfile.ZipFile(path, "w") as archive:
        relation = '<r><r Type="x/officeDocument" Target="word/document.xml"/></r>'
        archive.writestr("_rels/.rels", relation)
        archive.writestr("word/document.xml", f"<document><body>{body}</body></document>")
    return path


def web_page(rows):
    cells = ("".join("<td>" + escape(c).replace("\n", "<br>") for c in row) for row in rows)
    table = "<table>" + "".join(f"\n<tr>{row}</tr>" for row in cells) + "</table>"
    return f"<html><style>td {{}}</style><table><tr><td>导出<tr><td>{table}</table></html>"


def xml_workbook(rows):
    cells = ("".join(f"<Cell><Data>{escape(c)}</Data></Cell>" for c in row) for row in rows)
    return (
        '<?xml version="1.0"?>\n<Workbook xmlns="urn:schemas-microsoft-com:office:spreadsheet">'
        f"<Worksheet><Table>{''.join(f'<Row>{row}</Row>' for row in cells)}</Table></Worksheet>"
        "</Workbook>"
    )


def test_the_samples_read_alike_in_every_saved_form(tmp_path, samples):
    with samples.open(encoding="utf-8-sig", newline="") as file:
        rows = list(csv.reader(file))
    (tmp_path / "page.xls").write_text(web_page(rows), "gb18030", newline="\r\n")
    (tmp_path / "page.doc").write_text(web_page(rows), "utf-8")
    (tmp_path / "xml.xls").write_text(xml_workbook(rows), "utf-8-sig")
    message = EmailMessage()
    message["MIME-Version"] = "1.0"
    message.set_content(web_page(rows), "html", cte="quoted-printable")
    (tmp_path / "mail.xls").write_bytes(bytes(message))
    for encoding in ("gb18030", "utf-16"):
        with (tmp_path / f"{encoding}.xls").open("w", encoding=encoding, newline="") as file:
            csv.writer(file, delimiter="\t").writerows(rows)
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    for name in ("new.xls", "wps.et", "renamed.csv"):
        book.save(tmp_path / name)
    save_docx(tmp_path / "table.docx", paragraphs("门诊医案") + word_table(rows))
    for path in tmp_path.iterdir():
        assert pairs(path) == pairs(samples), path.name


@pytest.mark.parametrize("suffix", ["docx", "doc", "rtf"])
def test_a_word_file_with_text_and_a_table(tmp_path, suffix):
    with zipfile.ZipFile(WORD_FILES) as archive:
        path = archive.extract(f"cases.{suffix}", tmp_path)
    assert pairs(path) == [
        ("cases", "某某，女，42岁。予大黄䗪虫丸，𠀾。\n处方：附子3g\n甘草6g"),  # 30 was deleted
        ("A1", "主诉：头痛\n\n舌象：红\n\n脉象：滑"),
        ("A1", "主诉：咳嗽\n\n舌象：淡"),
        ("A2", "主诉：便溏\n纳差\n\n舌象：暗\n\n脉象：细"),
    ]


def test_merged_cells_in_a_web_page(tmp_path):
    (tmp_path / "a.xls").write_text(
        "<table><tr><th rowspan=2>编号<th colspan=2>四诊<tr><th>舌象<th>脉象"
        "<tr><td rowspan=2>007<td>红<td>&nbsp;<tr><td>淡<td>细</table>",
        "utf-8",
    )
    assert pairs(tmp_path / "a.xls") == [("007", "舌象：红"), ("007", "舌象：淡\n\n脉象：细")]


def test_a_web_page_with_its_header_apart_and_an_unescaped_sign(tmp_path):
    page = "<table><tr><td>编号<td>病历</table> <table><tr><td>1<td>PLT<N，头痛</td></table>"
    (tmp_path / "a.xls").write_text(page, "gbk")
    assert pairs(tmp_path / "a.xls") == [("1", "PLT<N，头痛")]


def test_word_paragraphs_are_split_like_a_text_file(tmp_path):
    text = "某某，女，42岁。胃痛。\n白芍15g。\n\n某某，男，9岁。遗尿。"
    (tmp_path / "a.txt").write_text(text, "utf-8")
    save_docx(tmp_path / "a.docx", paragraphs(text))
    for split in (None, "lines", "paragraphs"):
        assert pairs(tmp_path / "a.docx", split=split) == pairs(tmp_path / "a.txt", split=split)


def test_a_form_and_a_table_inside_a_case_are_text(tmp_path):
    form = [["姓名", "某某", "门诊号", "12"], ["主诉", "头痛三天"], ["处方", "川芎10g"]]
    path = save_docx(tmp_path / "a.docx", word_table(form))
    assert pairs(path) == [("a", "姓名\t某某\t门诊号：12\n主诉：头痛三天\n处方：川芎10g")]
    case = "某某，女，42岁。胃脘胀痛三个月，嗳气泛酸。"
    save_docx(path, paragraphs(case) + word_table([["药物", "剂量"], ["白芍", "15g"]]))
    assert pairs(path) == [("a", f"{case}\n药物：剂量\n白芍\t15g")]


def test_a_damaged_word_file_in_a_folder_is_one_bad_row(tmp_path):
    save_docx(tmp_path / "1.docx", paragraphs("头痛"))
    (tmp_path / "2.docx").write_bytes((tmp_path / "1.docx").read_bytes()[:90])
    good, bad = read_records(tmp_path)
    assert good.text == "头痛" and isinstance(bad, BadRow) and "damaged" in bad.reason
