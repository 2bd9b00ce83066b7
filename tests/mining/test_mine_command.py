"""`tcm-spacy mine`, from a book to its files, and from tables that were corrected."""

import random
from pathlib import Path
from types import SimpleNamespace
from xml.etree import ElementTree

import networkx as nx
import openpyxl
import pandas as pd
import pytest

from tcm_spacy.cli import main
from tcm_spacy.text.lexicon import builtin_lexicon

BOOK = Path(__file__).parents[2] / "assets" / "samples" / "prescribing_book.txt"


@pytest.fixture
def mine(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)

    def mine(*arguments):
        with pytest.raises(SystemExit) as stop:
            main(["mine", *map(str, arguments)])
        return SimpleNamespace(status=stop.value.code, err=capsys.readouterr().err)

    return mine


@pytest.fixture(scope="module")
def extracted(tmp_path_factory):
    folder = tmp_path_factory.mktemp("extracted")
    outputs = [f"--output={folder / name}" for name in ("tables", "results.xlsx")]
    with pytest.raises(SystemExit):
        main(["extract", str(BOOK), "--split=cases", *outputs])
    return folder


def table(path):
    return pd.read_csv(path, encoding="utf-8-sig")


def write_lists(lists, **columns):
    pd.DataFrame({"处方": lists, **columns}).to_csv("lists.csv", index=False, encoding="gb18030")
    return "lists.csv"


def test_a_book_gives_every_file(mined_book, extracted):
    herbs = table(extracted / "tables/visit_herbs.csv").query("not visit_doubtful")
    expected = herbs.drop_duplicates(["record", "visit", "normal"]).normal.value_counts().to_dict()
    frequencies = table(mined_book / "herb_frequencies.csv")
    assert list(frequencies)[:3] == ["herb", "prescriptions", "share"]
    assert frequencies.set_index("herb").prescriptions.to_dict() == expected
    rules = table(mined_book / "herb_rules.csv")
    assert list(rules)[:5] == ["antecedent", "consequent", "support", "confidence", "lift"]
    assert (
        len(pd.read_excel(mined_book / "mining.xlsx", "herb_rules", engine="openpyxl"))
        == len(rules)
        > 0
    )
    figures = {path.stem: ElementTree.parse(path).getroot() for path in mined_book.glob("*.svg")}
    assert len(figures) == 10
    for name in ("herb_frequencies", "herb_doses", "herb_network", "herb_clusters"):
        assert "附子" in "".join(figures[name].itertext())
        assert "Microsoft YaHei" in figures[name].get("font-family")
    graph = nx.read_graphml(mined_book / "herb_network.graphml")
    pair = table(mined_book / "herb_pairs.csv").iloc[0]
    assert graph.edges[pair.herb, pair.other]["weight"] == pair.prescriptions


@pytest.mark.parametrize("source", ["tables", "results.xlsx"])
def test_extracted_tables_give_the_figures_of_their_book(mine, mined_book, extracted, source):
    assert mine(extracted / source, "-o", "out", "--by", "sex").status == 0
    for path in mined_book.glob("*.csv"):
        pd.testing.assert_frame_equal(table(Path("out", path.name)), table(path))


def test_corrections_in_excel_count(mine, extracted):
    book = openpyxl.load_workbook(extracted / "results.xlsx")
    sheet = book["visit_herbs"]
    column = {cell.value: cell.column for cell in sheet[1]}
    sheet.cell(2, column["normal"], "川连")
    sheet.cell(2, column["dose"], 77)  # its grams stay as they were
    sheet.cell(3, column["normal"], "天麻")
    sheet.cell(3, column["doubtful"], True)
    sheet.append({column["normal"]: "全蝎"})
    book.save("corrected.xlsx")
    result = mine("corrected.xlsx", "-o", "out")
    assert result.status == 3 and "1 row(s) have grams that differ" in result.err
    assert table("out/mined_visits.csv").herbs[0].startswith("黄连77g、天麻、")
    assert table("out/errors.csv").reason.tolist() == ["the herb has no record or no visit"]


def test_the_table_of_written_changes_is_not_taken_for_prescriptions(mine, extracted):
    result = mine(extracted / "tables/prescriptions.csv", "-o", "out")
    assert result.status == 2 and "visit_herbs" in result.err


@pytest.mark.parametrize(
    "options, message",
    [
        (["--min-support", "10"], "For 10%, give 0.1"),
        (["--by", "医师"], "Its columns are: 处方, 医生"),
        (["--by", "医生"], "nothing to compare"),
        (["--herbs-column", "方"], "No table has a column"),
        (["-o", "out.csv"], "name a folder"),
        (["--weights", "han"], "pharmacy"),
    ],
)
def test_a_wrong_option_is_refused(mine, options, message):
    result = mine(write_lists(["黄芪 白术"] * 6, 医生="甲"), "-o", "out", *options)
    assert result.status == 2 and message in result.err
    assert [path.name for path in Path().iterdir()] == ["lists.csv"]


def test_too_few_prescriptions_leave_nothing_behind(mine):
    Path("one.txt").write_text("张某，男，40岁。咳嗽。处方：桑叶10g，菊花10g，桔梗6g。", "utf-8")
    result = mine("one.txt", "-o", "out")
    assert result.status == 2 and "Too few prescriptions to mine: 1 " in result.err
    assert [path.name for path in Path().iterdir()] == ["one.txt"]


def test_too_many_sets_are_refused_but_not_by_default(mine):
    herbs = sorted({t.normal for t in builtin_lexicon().terms.values() if t.label == "HERB"})
    draw = random.Random(0)
    lists = write_lists(["、".join(draw.sample(herbs, 22)) for _ in range(10)] * 3)
    result = mine(lists, "-o", "out.xlsx", "--min-support", "0.01")
    assert result.status == 2 and "more than 20,000 sets" in result.err
    result = mine(lists, "-o", "out.xlsx")
    assert result.status == 0 and "a support of at least 0.2" in result.err


def test_results_are_replaced_only_when_asked(mine):
    lists = write_lists(["黄芪 白术"] * 6, 医生=["=1+1", "<b>\1"] * 3)
    assert mine(lists, "-o", "out").status == 0
    assert "--overwrite" in mine(lists, "-o", "out").err
    assert mine(lists, "-o", "out", "--overwrite", "--by", "医生").status == 0
    assert "'=1+1" in set(table("out/group_frequencies.csv").group)
    assert "<b>" in "".join(ElementTree.parse("out/herbs_by_group.svg").getroot().itertext())


def test_own_terms_give_standard_names_in_a_table(mine):
    Path("terms.csv").write_text("米洋参,HERB,西洋参\n", "utf-8")
    lists = write_lists(["米洋参10g 麦冬10g 五味子6g 黄芪15g", "西洋参6g 麦冬10g"] * 3)
    assert mine(lists, "-o", "out", "--terms", "terms.csv").status == 0
    assert table("out/herb_frequencies.csv").set_index("herb").prescriptions["西洋参"] == 6
