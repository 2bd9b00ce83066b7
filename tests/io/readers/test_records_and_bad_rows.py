import pytest

from tcm_spacy.io.readers import BadRow, InputError, Record, read_records


@pytest.fixture
def read(tmp_path):
    def read(content, name="a.csv", **options):
        path = tmp_path / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return list(read_records(path, **options))

    return read


def test_an_ambiguous_text_column_lists_the_columns(read):
    content = "dept,ask,answer\n内科,最近总是头晕是什么原因,建议先量血压再来门诊检查\n"
    with pytest.raises(InputError, match=r"dept, ask, answer.*--text-column"):
        read(content)
    with pytest.raises(InputError, match=r"no column 'question'.*dept, ask, answer"):
        read(content, text_columns=["question"])
    with pytest.raises(InputError, match=r"text, text \(2\)"):
        read("text,text\n头痛,咳嗽\n")


def test_a_first_record_is_not_taken_for_a_header(read):
    with pytest.raises(InputError, match="no header"):
        read("咳嗽三天，无恶寒发热，舌红。\n胃脘胀痛三个月，嗳气泛酸。\n")


@pytest.mark.parametrize("asked", [(), ["主诉", "现病史", "舌象"], ["主诉,现病史，舌象"]])
def test_several_columns_become_sections(read, asked):
    content = "编号,科室,主诉,现病史,舌象\n01,内科,咳嗽三天,,舌象：舌红\n"
    (record,) = read(content, text_columns=asked)
    assert (record.id, record.text) == ("01", "主诉：咳嗽三天\n\n舌象：舌红")
    assert record.parts == (("主诉", 0, 7), ("舌象", 9, 14))


def test_sections_do_not_depend_on_the_order_of_columns(read):
    (record,) = read("舌象,主诉\n舌红,咳嗽\n")
    assert record.text == "主诉：咳嗽\n\n舌象：舌红"


def test_a_section_does_not_hide_a_column_of_prose(read):
    with pytest.raises(InputError, match="诊断, 患者自述"):
        read("诊断,患者自述\n感冒,咳嗽三天无恶寒发热咽痛口渴\n")


def test_a_label_beside_the_text_is_not_read(read):
    (record,) = read("医案,证型\n咳嗽三天,风寒束肺\n")
    assert record.text == "咳嗽三天"


def test_rows_without_an_id_are_known_by_position(read):
    assert [row.id for row in read("text\n\n头痛\n\n咳嗽\n")] == ["1", "2"]
    assert [row.id for row in read("id,text\n2,头痛\n,咳嗽\n")] == ["2", "#2"]


@pytest.mark.parametrize(
    ("line", "reason"),
    [
        ('{"text": NaN}', "NaN"),
        ('{"text": null}', "empty"),
        ('{"other": "头痛"}', "empty"),
        ('{"text": 3.5}', "number"),
        ('{"text": true}', "truth value"),
        ('{"text": ["头痛"]}', "list"),
        ('{"text": "头痛\\ud83d"}', "surrogate"),
        ('{"text": "' + "痛" * 11 + '"}', "11 characters, over the limit of 10"),
        ('{"text": "头', "JSON"),
        pytest.param("[" * 100_000, "JSON", id="deep"),
    ],
)
def test_a_bad_json_row_has_a_reason_and_the_rest_go_on(read, line, reason):
    content = f'{{"text": "头痛"}}\n\n{line}\n{{"text": "咳嗽"}}'
    first, bad, last = read(content, "a.jsonl", max_length=10)
    assert (first.text, last.text, bad.row) == ("头痛", "咳嗽", 3)
    assert reason in bad.reason


@pytest.mark.parametrize(
    ("line", "reason"),
    [
        (b"2,", "empty"),
        (b"2,#N/A", "NaN"),
        (b"2,12.5", "number"),
        (b"2,a,b", "3 cells under 2 columns"),
        (b'2,"never closed', "quotation"),
        (b"2,\xff\xfe", "--encoding"),
    ],
)
def test_a_bad_csv_row_swallows_no_other(read, line, reason):
    content = "id,text\n1,头痛\n".encode() + line + '\n3,咳嗽\n4,"便溏"\n'.encode()
    rows = read(content, encoding="utf-8")
    assert [row.id for row in rows if isinstance(row, Record)] == ["1", "3", "4"]
    (bad,) = (row for row in rows if isinstance(row, BadRow))
    assert bad.row == 3 and reason in bad.reason


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.xlsx", b"PK\x03\x04 cut short", "damaged"),
        ("a.xls", b"<html><table></table></html>", "web page"),
        ("a.parquet", b"id,text", "Parquet"),
        ("a.csv", b"\xff\xff\x81\x00", "--encoding"),
        ("a.pdf", b"", "--format"),
        ("a.doc", b"\xd0\xcf\x11\xe0 cut short", "damaged"),
    ],
)
def test_an_unreadable_file_is_refused_with_the_cause(read, name, content, message):
    with pytest.raises(InputError, match=message):
        read(content, name)


def test_a_folder_of_text_files(tmp_path):
    (tmp_path / "二月").mkdir()
    (tmp_path / "001.txt").write_bytes("头痛三天。\r\n舌红苔黄。\r\n".encode("gbk"))
    (tmp_path / "二月" / "002.TXT").write_text("咳嗽", "utf-16")
    (tmp_path / "003.txt").write_bytes(b"\xff\xff\x81\x00")
    for name in ("~$open.xlsx", ".hidden.txt", "photo.jpg"):
        (tmp_path / name).write_bytes(b"\0")
    source = read_records(tmp_path)
    first, bad, last = source
    assert (first.id, first.text) == ("001", "头痛三天。\n舌红苔黄。")
    assert (last.id, last.text) == ("二月/002", "咳嗽")
    assert isinstance(bad, BadRow) and bad.source == "003.txt"
    assert "1 file(s) of other types" in source.notes[0]


CASES = [
    "一、感冒\n例1 发热两天，咽痛。\n二诊：热退。",
    "某某，女，42岁。胃痛三个月。\n\n处方\n\n白芍15g。",
    "某左 咳嗽半载，诊得\n脉左 弦右滑。",
    "<篇名>泄泻\n\n属性：某（三六） 便溏腹胀。\n白术 茯苓 陈皮 厚朴",
    "不 寐\n\n陈右 彻夜难眠，心烦。\n黄连五分 阿胶二钱",
    "7.男。腰痛。\n杜仲 续断",
    "某某，男，9岁。遗尿。",
    "风温2(肺炎)\n某某，男，30岁。高热。",
]


def test_a_book_is_split_into_cases(read):
    book = "\n\n".join(CASES).replace("\n", "\r\n").encode("gb18030")
    records = read(book, "book.txt", split="cases")
    assert [record.text for record in records] == CASES
    assert (records[1].id, records[1].row) == ("book:2", 5)


@pytest.mark.parametrize(
    ("how", "texts"),
    [
        (None, ["甲\n乙\n\n丙"]),
        ("lines", ["甲", "乙", "丙"]),
        ("paragraphs", ["甲\n乙", "丙"]),
        ("乙", ["甲", "乙\n\n丙"]),
    ],
)
def test_other_splits(read, how, texts):
    assert [record.text for record in read("\n甲\n乙\n\n丙\n", "a.txt", split=how)] == texts
