import json
import random

import openpyxl
import pytest

from tcm_spacy.training.pretraining import case_corpus
from tcm_spacy.training.pretraining.case_corpus import build_corpus

COUGH = "某男，四十岁。咳嗽十日，痰白而稀，背部怕冷，舌淡苔白滑，脉弦紧。寒饮停肺，治宜温肺化饮。"
PAIN = "某女，三十岁。右胁隐痛，口干咽燥，两目干涩，舌红少苔，脉细弦。肝阴不足，治宜养阴柔肝。"


def splits(out):
    return {
        name: [json.loads(line)["text"] for line in (out / f"{name}.jsonl").open(encoding="utf-8")]
        for name in ("train", "dev", "test")
    }


def cases(tmp_path, name, content, encoding="utf-8", **options):
    (tmp_path / name).write_bytes(content.encode(encoding))
    build_corpus([tmp_path / name], tmp_path / "out", **options)
    return {text for texts in splits(tmp_path / "out").values() for text in texts}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "gb18030", "utf-16"])
def test_markup_wraps_and_junk_are_removed(tmp_path, encoding):
    book = (
        f"<篇名>咳嗽\r\n书名：示例\r\n\r\n属性：{COUGH[:25]} \r\n{COUGH[25:]}\u200b\r\n"
        f'<p class="case">{PAIN[:9]}<b>{PAIN[9:14]}</b>■{PAIN[14:]}</p>'
    )
    assert cases(tmp_path, "book.txt", book, encoding) == {COUGH, PAIN}


def test_later_visits_and_comparisons_stay_in_their_case(tmp_path):
    case = f"{COUGH}\n二诊：咳减，血沉<20，体温>37℃。"
    assert cases(tmp_path, "book.txt", f"{case}\n{PAIN}") == {case, PAIN}
    assert cases(tmp_path, "book.html", case.replace("<", "&lt;") + "&nbsp;") == {case}


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("export.txt", f"1\t{COUGH}\n2\t{PAIN}\n"),
        ("export.csv", f"编号,病案\n1,{COUGH}\n2,\n3,{PAIN}\n"),
        ("export.jsonl", "\n".join(json.dumps({"病案": text}) for text in (COUGH, None, PAIN))),
    ],
)
def test_each_row_of_an_export_is_a_case(tmp_path, name, content):
    assert cases(tmp_path, name, content, "utf-8-sig", columns=["病案"]) == {COUGH, PAIN}


def test_excel_export(tmp_path):
    book = openpyxl.Workbook()
    for row in [("编号", "text"), (1, COUGH), (2, PAIN)]:
        book.active.append(row)
    book.save(tmp_path / "export.xlsx")
    counts = build_corpus([tmp_path / "export.xlsx"], tmp_path / "out")
    assert counts["characters"] == len(COUGH + PAIN)


def test_a_retyped_case_is_a_duplicate(tmp_path):
    retyped = COUGH.replace("，", ", ").replace("饮", "飲")
    assert cases(tmp_path, "book.txt", f"{COUGH}\n{retyped}\n{PAIN}") == {COUGH, PAIN}


def test_test_passages_and_named_files_are_left_out(tmp_path, monkeypatch):
    (tmp_path / "benchmark.txt").write_text(PAIN, "utf-8")
    book = f"{COUGH}\n{PAIN}"
    assert cases(tmp_path, "book.txt", book, leave_out=[tmp_path / "benchmark.txt"]) == {COUGH}
    monkeypatch.setattr(case_corpus, "is_test_text", lambda text: "寒饮" in text)
    assert cases(tmp_path, "book.txt", book) == {PAIN}


def test_split_is_8_1_1_and_stays_put_when_cases_are_added(tmp_path):
    rng = random.Random(0)
    rows = [
        f"0\t{''.join(chr(rng.randrange(0x4E00, 0x9000)) for _ in range(20))}" for _ in range(1000)
    ]
    cases(tmp_path, "export.txt", "\n".join(rows[500:]))
    before = splits(tmp_path / "out")
    cases(tmp_path, "export.txt", "\n".join(rows))
    after = splits(tmp_path / "out")
    assert [len(texts) for texts in after.values()] == pytest.approx([800, 100, 100], abs=35)
    assert all(set(before[name]) <= set(after[name]) for name in before)


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("book.txt", "", "corpus is empty.*no text"),
        ("book.txt", "头痛。", "corpus is empty.*1 too short"),
        ("export.csv", "编号,年龄\n1,40", "年龄"),
        ("book.pdf", "%PDF", "book.pdf is none of these kinds"),
        ("missing.txt", None, "missing.txt does not exist"),
    ],
)
def test_bad_sources_are_named_and_spare_the_last_corpus(tmp_path, name, content, message):
    cases(tmp_path, "good.txt", COUGH)
    last = splits(tmp_path / "out")
    if content is not None:
        (tmp_path / name).write_text(content, "utf-8")
    with pytest.raises(ValueError, match=message):
        build_corpus([tmp_path / name], tmp_path / "out")
    assert splits(tmp_path / "out") == last
