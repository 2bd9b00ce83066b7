"""The outputs of one run are never mixed with those of another, and no text is left behind."""

import io
import os
import signal
import sys
import tempfile
from pathlib import Path

import pytest

from tcm_spacy.cli import main
from tcm_spacy.io import drafts
from tcm_spacy.io.writers.tables import TableWriter


def contents():
    files = (path for path in Path().rglob("*") if path.is_file() and ".partial" not in str(path))
    return {path: path.read_bytes() for path in files if path.name != "in.csv"}


@pytest.fixture
def while_writing(monkeypatch):
    """Call a function once, when the first records reach a writer of tables."""

    def while_writing(action):
        write = TableWriter.write

        def writing(self, batch):
            if batch.tables["records"]:
                monkeypatch.setattr(TableWriter, "write", write)
                action()
            write(self, batch)

        monkeypatch.setattr(TableWriter, "write", writing)

    return while_writing


def interrupt():
    raise KeyboardInterrupt


@pytest.mark.parametrize("shared", ["both.jsonl", "both", "a/both.jsonl"])
def test_every_output_is_locked(extract, write_cases, while_writing, shared):
    Path("b.csv").write_text("text\n咳嗽\n", "utf-8")
    second = []
    while_writing(lambda: second.append(extract("b.csv", "-o", "b", "-o", shared, "--overwrite")))
    assert extract(write_cases(["头痛"]), "-o", "a", "-o", shared).status == 0
    assert second[0].status == 2 and f"Another run is writing {Path(shared)}" in second[0].err
    del (written := contents())[Path("b.csv")]
    assert "咳嗽".encode() not in b"".join(written.values())
    assert not Path("b").exists() and not list(Path().rglob(".*"))


@pytest.mark.parametrize("opened", ["before the run", "during the run", "during the move"])
def test_a_file_that_is_open_in_excel_stops_every_output(
    extract, write_cases, while_writing, monkeypatch, opened
):
    arguments = ["in.csv", "-o", "out.jsonl", "-o", "out", "--overwrite"]
    write_cases(["头痛"])
    extract(*arguments)
    before, replace, is_open = contents(), os.replace, [True] * (opened != "during the run")

    def like_windows(source, target):
        is_probe = source == target and opened == "during the move"
        if is_open and Path("out/records.csv") in (source, target) and not is_probe:
            raise PermissionError(13, "Access is denied")
        replace(source, target)

    monkeypatch.setattr(os, "replace", like_windows)
    while_writing(lambda: is_open.append(True))
    write_cases(["咳嗽"])
    done = extract(*arguments)
    assert done.status == 2 and "records.csv is open" in done.err and "Close it" in done.err
    assert contents() == before

    monkeypatch.setattr(os, "replace", replace)
    assert extract(*arguments).status == 0
    assert "头痛".encode() not in b"".join(contents().values())
    assert not list(Path().rglob(".*"))


@pytest.mark.parametrize("again", [["m", "m/report.html"], ["m/report.html", "m"]])
def test_an_output_inside_another_resumes(extract, write_cases, while_writing, again):
    while_writing(interrupt)
    assert extract(write_cases(["头痛"]), "-o", "m", "-o", "m/report.html").status == 130
    done = extract("in.csv", "-o", again[0], "-o", again[1])
    assert done.status == 0 and "1 from the stopped run" in done.err
    assert Path("m/report.html").exists() and not list(Path().rglob(".*"))


def test_the_journal_of_a_run_without_text_is_outside_its_folder(
    extract, write_cases, while_writing
):
    Path("m").mkdir()
    while_writing(interrupt)
    assert extract(write_cases(["头痛"]), "-o", "m", "--no-text").status == 130
    assert not list(Path("m").iterdir())
    assert "1 from the stopped run" in extract("in.csv", "-o", "m", "--no-text").err


def test_two_outputs_cannot_write_one_file(extract, write_cases):
    done = extract(write_cases(["头痛"]), "-o", "m", "-o", "m/records.csv")
    assert done.status == 2 and "Two of the outputs" in done.err


def test_a_terminated_run_leaves_no_copy_of_standard_input(
    extract, while_writing, monkeypatch, tmp_path
):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO("头痛".encode())))
    while_writing(lambda: signal.raise_signal(signal.SIGTERM))
    assert extract("-", "-o", "out").status == 130
    assert [path.name for path in Path().iterdir()] == [".out.partial"]


def test_only_the_journal_is_made_with_a_private_mode(extract, write_cases, monkeypatch):
    private, mkdir = [], os.mkdir

    def recorded(path, mode=0o777):
        private.extend([Path(path).name] * (mode != 0o777))
        mkdir(path, mode)

    monkeypatch.setattr(os, "mkdir", recorded)
    assert extract(write_cases(["头痛"]), "-o", "out", "-o", "out.xlsx").status == 0
    assert private == [drafts.JOURNAL]


@pytest.mark.parametrize(("locale", "written"), [("gbk", "gb18030"), ("cp1252", "utf-8")])
def test_rules_can_be_redirected_on_windows(monkeypatch, locale, written):
    monkeypatch.setattr(sys, "stdout", io.TextIOWrapper(file := io.BytesIO(), locale))
    with pytest.raises(SystemExit) as stop:
        main(["rules"])
    assert stop.value.code == 0 and "气虚" in file.getvalue().decode(written)


def test_a_pattern_as_cmd_passes_it_and_one_that_cuts_nothing(extract):
    Path("a.txt").write_text("病案1 头痛\n病案2 咳嗽\n", "utf-8")
    assert len(extract("a.txt", "-o", "-", "--split-at", r"'病案\d+'").out.splitlines()) == 2
    assert "cuts it nowhere" in extract("a.txt", "-o", "-", "--split-at", "例", "-q").err
