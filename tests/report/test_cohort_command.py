import csv
from pathlib import Path
from xml.etree import ElementTree

import pytest
from scipy.stats import binomtest

from tcm_spacy.cli import main
from tcm_spacy.components.depression.cohort import Cohort
from tcm_spacy.core.intervals import wilson_interval

SAMPLE = Path(__file__).parents[2] / "assets/samples/depression_cohort.csv"


def cohort(*arguments):
    with pytest.raises(SystemExit) as stopped:
        main(["cohort", *map(str, arguments)])
    return stopped.value.code


def rows(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def test_rates_by_stated_severity(tmp_path):
    assert cohort(SAMPLE, "-o", tmp_path) == 0
    harm = {r["group"]: r for r in rows(tmp_path / "rates.csv") if r["category"] == "self_harm"}
    assert list(harm) == ["mild", "moderate", "severe", "unspecified", "none stated"]
    assert (harm["severe"]["records"], harm["severe"]["affirming"]) == ("4", "3")
    assert harm["mild"]["rate"] == "0.0"
    assert "自杀" in rows(tmp_path / "records.csv")[0]["self_harm"]
    assert rows(tmp_path / "cooccurrence.csv")
    for chart in ("rates.svg", "network.svg"):
        assert "self_harm" in "".join(ElementTree.parse(tmp_path / chart).getroot().itertext())


def test_any_column_of_a_gbk_file_and_its_text_stays_text(tmp_path):
    file, output = tmp_path / "in.csv", tmp_path / "out"
    lines = ["科室,text", "<b>甲</b>,失眠", "=1+1,没有失眠", ",她失眠", "乙,"]
    file.write_bytes("\r\n".join(lines).encode("gbk"))
    assert cohort(file, "-o", output, "--by", " 科室") == 3
    sleep = {r["group"]: r["rate"] for r in rows(output / "rates.csv") if r["category"] == "sleep"}
    assert sleep == {"<b>甲</b>": "1.0", "'=1+1": "0.0", "(blank)": "0.0"}
    assert "<b>" not in (output / "cohort.html").read_text("utf-8")
    assert [row["row"] for row in rows(output / "errors.csv")] == ["5"]


def test_other_seeds(tmp_path):
    (tmp_path / "seeds.tsv").write_text("咳嗽\t咳嗽\n", "utf-8")
    options = ["--by", "department", "--seeds", tmp_path / "seeds.tsv"]
    assert cohort(SAMPLE, "-o", tmp_path / "out", *options) == 0
    counts = {r["group"]: int(r["affirming"]) for r in rows(tmp_path / "out/rates.csv")}
    assert counts["心理科"] == 0 < counts["内科"]


def test_a_refusal_names_its_cause_and_keeps_earlier_results(tmp_path, capsys):
    (tmp_path / "rates.csv").write_text("earlier")
    assert cohort(SAMPLE, "-o", tmp_path) == 2
    assert "--overwrite" in capsys.readouterr().err
    assert cohort(SAMPLE, "-o", tmp_path, "--overwrite", "--by", "ward") == 2
    assert "no column 'ward'" in capsys.readouterr().err
    assert [(p.name, p.read_text()) for p in tmp_path.iterdir()] == [("rates.csv", "earlier")]


def test_a_table_that_is_open_in_excel_changes_no_result(tmp_path, monkeypatch, capsys):
    for name in ("cohort.html", "records.csv"):
        (tmp_path / name).write_text("earlier")
    replace = Path.replace

    def as_on_windows(path, target):
        if path == tmp_path / "records.csv":
            raise PermissionError
        return replace(path, target)

    monkeypatch.setattr(Path, "replace", as_on_windows)
    assert cohort(SAMPLE, "-o", tmp_path, "--overwrite") == 2
    assert "records.csv is open" in capsys.readouterr().err
    assert [file.read_text() for file in tmp_path.iterdir()] == ["earlier"] * 2


def test_an_input_is_never_replaced(tmp_path):
    file = tmp_path / "records.csv"
    file.write_bytes(SAMPLE.read_bytes())
    assert cohort(file, "-o", tmp_path, "--overwrite") == 2
    assert file.read_bytes() == SAMPLE.read_bytes()


@pytest.mark.parametrize(("hits", "total"), [(0, 5), (3, 4), (40, 1000), (7, 7)])
def test_intervals_against_scipy(hits, total):
    expected = binomtest(hits, total).proportion_ci(method="wilson")
    assert wilson_interval(hits, total) == pytest.approx(tuple(expected), abs=1e-4)


def test_cooccurrence():
    counted = Cohort(["a", "b", "c"])
    for affirmed in ({"a", "b"}, {"a", "b"}, {"a"}, {"c"}):
        counted.add("all", affirmed)
    assert counted.pairs() == [("a", "b", 2, 2 / 3, 4 / 3)]
