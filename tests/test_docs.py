"""The manual's Python examples run, and its links lead somewhere."""

import re
import shutil
from pathlib import Path

import pytest

from tcm_spacy.cli import main

ROOT = Path(__file__).parent.parent
PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md"), *ROOT.glob("components/*.md")])
EXAMPLE = re.compile(r"^```python\n(.*?)^```\n(?:\n```text\n(.*?)^```)?", re.DOTALL | re.MULTILINE)


def name(page):
    return str(page.relative_to(ROOT))


@pytest.mark.parametrize(
    "page", [p for p in PAGES if EXAMPLE.search(p.read_text("utf-8"))], ids=name
)
def test_examples_run_and_print_what_the_page_shows(page, tmp_path, monkeypatch, capsys):
    shutil.copytree(ROOT / "assets/samples", tmp_path / "assets/samples")
    monkeypatch.chdir(tmp_path)
    variables = {}
    for code, shown in EXAMPLE.findall(page.read_text("utf-8")):
        exec(compile(code, name(page), "exec"), variables)
        printed = capsys.readouterr().out
        assert not shown or printed == shown


def commands(page):
    return re.findall(r"^tcm-spacy (.*)", (ROOT / page).read_text("utf-8"), re.MULTILINE)


def test_the_commands_of_the_guide_run_in_order(tmp_path, monkeypatch):
    assert commands("docs/guide.md") == commands("docs/guide.zh-CN.md")
    shutil.copytree(ROOT / "assets/samples", tmp_path / "assets/samples")
    monkeypatch.chdir(tmp_path)
    for command in commands("docs/guide.md"):
        with pytest.raises(SystemExit) as stop:
            main(command.split())
        assert not stop.value.code, command
    assert (tmp_path / "corrected_study/herb_frequencies.csv").exists()


@pytest.mark.parametrize("page", PAGES, ids=name)
def test_links_lead_to_files(page):
    targets = re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text("utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_every_component_has_a_page_with_an_example(nlp):
    for component in nlp.pipe_names:
        assert EXAMPLE.search((ROOT / f"components/{component}.md").read_text("utf-8"))
