import io
import json
import sys
from pathlib import Path

import pytest

from tcm_spacy.cli import COMMANDS, main
from tcm_spacy.io import run
from tcm_spacy.io.workers import Workers


def contents(folder):
    return {path.name: path.read_bytes() for path in Path(folder).iterdir()}


def test_help_lists_the_commands(capsys):
    with pytest.raises(SystemExit):
        main(["--help"])
    shown = capsys.readouterr().out
    assert all(name in shown for name in COMMANDS)


def test_saved_forms_give_the_same_tables(extract, samples):
    text = samples.read_text("utf-8")
    titled = "门诊医案\n\nID,Text" + text.removeprefix("id,text") + ",\n"
    Path("windows.csv").write_text(titled, "gb18030", newline="\r\n")
    assert extract(samples, "-o", "clean").status == 0
    assert extract("windows.csv", "-o", "windows").status == 0
    assert contents("clean") == contents("windows")


@pytest.mark.parametrize(("enough", "workers"), [(10**6, 1), (100, 3)])
def test_only_a_large_input_gets_every_core(extract, samples, monkeypatch, enough, workers):
    counts = []

    def counted(pipeline, count, **settings):
        counts.append(count)
        return Workers(pipeline, count, **settings)

    monkeypatch.setattr(run, "most_workers", lambda: 3)
    monkeypatch.setattr(run, "_WORTH_A_WORKER", enough)
    monkeypatch.setattr(run, "Workers", counted)
    assert "12 record(s)" in extract(samples, "-o", "out").err and counts == [workers]


def test_processes_change_nothing(extract, samples, small_chunks):
    extract(samples, "-o", "one")
    assert extract(samples, "-o", "three", "--processes", 3).status == 0
    assert contents("one") == contents("three")


@pytest.mark.parametrize(
    ("piped", "options", "ids"),
    [
        ("咳嗽三天，无发热。", [], ["stdin"]),
        ("咳嗽三天。\n咳嗽。\n", ["--split", "lines"], ["stdin:1", "stdin:2"]),
        ("id,text\n007,咳嗽三天\n", [], ["007"]),
        ('{"id": 7, "text": "咳嗽"}\n', [], ["7"]),
    ],
)
def test_standard_input_and_output(extract, monkeypatch, piped, options, ids):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(piped.encode("gbk"))))
    done = extract("-", "-o", "-", *options)
    records = [json.loads(line) for line in done.out.splitlines()]
    assert [record["id"] for record in records] == ids
    assert records[0]["entities"][0]["text"] == "咳嗽"
    assert not list(Path().iterdir())


def test_columns_are_sections(extract, read_csv):
    Path("a.csv").write_text("主诉,舌象,脉象,备注\n咳嗽三天,红，苔黄,滑数,头痛\n", "utf-8")
    extract("a.csv", "-o", "b.csv", "--text-column", "主诉,舌象,脉象", "--text-column", "备注")
    assert [(row["normal"], row["section"], row["column"]) for row in read_csv("b.csv")] == [
        ("咳嗽", "主诉", "主诉"),
        ("舌红", "舌脉", "舌象"),
        ("苔黄", "舌脉", "舌象"),
        ("脉滑数", "舌脉", "脉象"),
        ("头痛", "备注", "备注"),
    ]


def test_several_inputs_and_repeated_ids_stay_apart(extract, read_csv):
    for name in ("a.csv", "b.csv"):
        Path(name).write_text("id,text\n1,头痛\n", "utf-8")
    extract("a.csv", "b.csv", "-o", "out")
    rows = [(row["record"], row["id"], row["source"]) for row in read_csv("out/records.csv")]
    assert rows == [("1", "1", "a.csv"), ("2", "1", "b.csv")]


def test_users_terms(extract, write_cases, read_csv):
    Path("terms.txt").write_text("安宁九号方,FORMULA\n", "utf-8")
    extract(write_cases(["予安宁九号方"]), "-o", "a.csv", "--terms", "terms.txt")
    assert [(row["text"], row["label"]) for row in read_csv("a.csv")] == [("安宁九号方", "FORMULA")]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["missing.csv", "-o", "out"], "no file missing.csv"),
        (["in.csv", "-o", "out", "--text-column", "正文"], "id, text"),
        (["in.csv", "-o", "out.xls"], ".xlsx"),
        (["in.csv", "-o", "out.csv", "--table", "herbs"], "prescriptions"),
        (["in.csv", "-o", "in.csv", "--overwrite"], "also an input"),
        (["in.csv", "-o", "out", "--terms", "none.txt"], "none.txt"),
        (["in.csv", "-o", "out", "--format", "text", "--split-at", "("], "regular expression"),
    ],
)
def test_refusals_name_the_cause_and_leave_nothing(extract, write_cases, arguments, message):
    before = contents(write_cases(["头痛"]).parent)
    done = extract(*arguments)
    assert done.status == 2 and message in done.err
    assert contents(".") == before


def test_no_records_and_no_model(extract, write_cases):
    assert "no records" in extract(write_cases([]), "-o", "out").err
    assert "Cannot load" in extract(write_cases(["头痛"]), "-o", "out", model="no_such_model").err


@pytest.mark.parametrize("name", ["out.jsonl", "out/entities.csv"])
def test_nothing_is_overwritten_unasked(extract, write_cases, name):
    Path("out").mkdir()
    for mine in (name, "out/notes.txt"):
        Path(mine).write_text("mine")
    arguments = [write_cases(["头痛"]), "-o", Path(name).parts[0]]
    refused = extract(*arguments)
    assert refused.status == 2 and "--overwrite" in refused.err
    assert Path(name).read_text() == "mine"
    assert extract(*arguments, "--overwrite").status == 0
    assert "头痛" in Path(name).read_text("utf-8")
    assert Path("out/notes.txt").read_text() == "mine"
    assert not list(Path().rglob(".*"))
