"""Bad rows, workers that fail, and runs that are killed."""

import json
import multiprocessing
import os
import sys
import time
from multiprocessing.connection import wait
from pathlib import Path

import pytest

from tcm_spacy.io.writers.records import JsonlWriter

forks = pytest.mark.skipif(sys.platform != "linux", reason="workers inherit the test's component")


def ids(path):
    return [json.loads(line)["id"] for line in Path(path).read_text("utf-8").splitlines()]


def test_bad_rows_go_to_the_errors_table(extract, read_csv, small_chunks):
    texts = ["头痛", float("nan"), 12, "咳\ud800", "痛" * 21, None, "咳嗽"]
    Path("a.jsonl").write_text("\n".join(json.dumps({"text": text}) for text in texts))
    done = extract("a.jsonl", "-o", "out.jsonl", "--max-length", 20, "--processes", 2)
    assert done.status == 3
    assert ids("out.jsonl") == ["1", "7"]
    assert [row["row"] for row in read_csv("out.jsonl.errors.csv")] == list("23456")
    assert "a.jsonl, row 3: the text is a number" in done.err and "痛" not in done.err

    Path("a.jsonl").write_text('{"text": "fever"}')
    assert extract("a.jsonl", "-o", "out.jsonl", "--overwrite").status == 0
    assert not Path("out.jsonl.errors.csv").exists()


def test_without_an_errors_table_every_bad_row_is_listed(extract, write_cases, small_chunks):
    cases = write_cases(["头痛", *[""] * 14])
    assert extract(cases, "-o", "-").err.count("empty or NaN") == 14
    assert extract(cases, "-o", "out.jsonl").err.count("empty or NaN") == 10


@forks
@pytest.mark.parametrize(
    ("word", "reason"), [("RAISE", "KeyError"), ("CRASH", "died"), ("HANG", "--timeout")]
)
def test_a_failing_record_costs_one_row(
    extract, write_cases, troubled_model, read_csv, small_chunks, word, reason
):
    cases = write_cases(["头痛", f"便溏{word}", "咳嗽", "纳差", "失眠"])
    limit = 2 if word == "HANG" else 300
    done = extract(cases, "-o", "out", "--processes", 2, "--timeout", limit, model=troubled_model)
    assert done.status == 3 and "便溏" not in done.err
    assert [row["id"] for row in read_csv("out/records.csv")] == list("1345")
    (error,) = read_csv("out/errors.csv")
    assert (error["id"], error["row"]) == ("2", "3") and reason in error["reason"]


@forks
@pytest.mark.parametrize("edit", [False, True], ids=["same input", "edited input"])
def test_a_killed_run_resumes(
    extract, write_cases, troubled_model, monkeypatch, small_chunks, read_csv, edit
):
    texts = [f"头痛{n}天" for n in range(10)]
    texts[7] += "HANG"
    arguments = [write_cases(texts), "-o", "out.jsonl", "-o", "out"]
    monkeypatch.setenv("HANG_MARKER", "hanging")
    # Every process of the run holds this pipe open for as long as it lives.
    ended, alive = os.pipe()
    run = multiprocessing.get_context("fork").Process(
        target=extract, args=arguments, kwargs={"model": troubled_model}
    )
    run.start()
    os.close(alive)
    try:
        while not Path("hanging").exists():
            assert run.is_alive()
            time.sleep(0.02)
        assert "Another run" in extract(*arguments, model=troubled_model).err
    finally:
        run.kill()
        run.join()
    assert wait([ended], 60), "the worker outlived the run"
    os.close(ended)
    assert not Path("out.jsonl").exists() and not Path("out").exists()

    monkeypatch.setenv("NO_HANG", "")
    if edit:
        texts[1] = "咳嗽"
        write_cases(texts)
    done = extract(*arguments, model=troubled_model)
    assert done.status == 0 and f"({3 if edit else 6} from the stopped run)" in done.err
    assert ids("out.jsonl") == [str(n) for n in range(1, 11)]
    assert [row["text"] for row in read_csv("out/records.csv")] == texts
    assert not list(Path().glob(".*"))


def test_a_failed_write_leaves_the_old_output(extract, write_cases, monkeypatch):
    def full_disk(self):
        raise OSError(28, "No space left on device")

    Path("out.jsonl").write_text("old")
    monkeypatch.setattr(JsonlWriter, "finish", full_disk)
    done = extract(write_cases(["头痛"]), "-o", "out.xlsx", "-o", "out.jsonl", "--overwrite")
    assert done.status == 2 and "No space left" in done.err
    assert Path("out.jsonl").read_text() == "old" and not Path("out.xlsx").exists()
