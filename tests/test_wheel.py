"""The built wheel works outside the checkout, with nothing but its own files."""

import os
import shutil
import subprocess
import sys
from importlib.metadata import distributions
from pathlib import Path

import pytest
import spacy
from spacy.util import registry

from tcm_spacy import to_record

ROOT = Path(__file__).parent.parent


@pytest.fixture(scope="module")
def run_installed(tmp_path_factory):
    """Run Python in an empty folder, with the wheel installed ahead of the checkout."""
    source, site, empty = map(tmp_path_factory.mktemp, ("source", "site", "empty"))
    shutil.copytree(ROOT / "tcm_spacy", source / "tcm_spacy")
    for name in ("setup.py", "pyproject.toml", "README.md", "LICENSE"):
        shutil.copy(ROOT / name, source)
    pip = [sys.executable, "-m", "pip", "install", "--quiet", "--no-deps", "--no-build-isolation"]
    subprocess.run([*pip, "--no-compile", "--target", site, source], check=True)

    def run(*arguments):
        environment = {**os.environ, "PYTHONPATH": str(site)}
        command = [sys.executable, *map(str, arguments)]
        return subprocess.check_output(command, cwd=empty, env=environment, encoding="utf-8")

    assert run("-c", "import tcm_spacy; print(tcm_spacy.__file__)").startswith(str(site))
    return run, site, empty


def test_every_data_file_is_in_the_wheel(run_installed):
    def files(root):
        found = (p for p in (root / "tcm_spacy").rglob("*") if p.is_file() and p.suffix != ".pyc")
        return {path.relative_to(root) for path in found}

    assert files(run_installed[1]) == files(ROOT)


def test_the_metadata_states_the_terms_of_code_and_weights(run_installed):
    [wheel] = distributions(path=[str(run_installed[1])])
    assert wheel.metadata["License-Expression"] == "MIT AND LicenseRef-Research-Only-Weights"
    assert "not for commercial use" in wheel.read_text("licenses/LICENSE")


def test_the_command_line_writes_tables_and_a_report(run_installed):
    run, _, folder = run_installed
    records = ROOT / "assets/samples/records.csv"
    run("-m", "tcm_spacy.cli", "extract", records, "-o", "tables", "-o", "report.html")
    assert "咳嗽" in (folder / "tables/entities.csv").read_text("utf-8")
    assert "咳嗽" in (folder / "report.html").read_text("utf-8")
    run("-m", "tcm_spacy.cli", "mine", "tables", "-o", "study")
    assert "茯苓" in (folder / "study/herb_frequencies.csv").read_text("utf-8")


@pytest.mark.parametrize(
    ("component", "data", "changed"),
    [
        ("ner", "entities.jsonl", ["tcm_ner"]),
        ("syndrome", "syndrome_records.csv", ["tcm_syndrome", "tcm_syndrome_rules"]),
        ("quantities", "quantities.jsonl", ["tcm_quantities", "tcm_quantity_linker"]),
        ("depression", "depression.jsonl", ["tcm_depression"]),
        ("intent", "intents.csv", ["tcm_intent"]),
    ],
)
def test_each_component_trains_into_a_whole_pipeline(run_installed, nlp, component, data, changed):
    run, _, folder = run_installed
    command = ["train", component, ROOT / "assets/samples" / data, "-o", component, "--steps", 2]
    assert "before   after" in run("-m", "tcm_spacy.cli", *command)
    tuned = spacy.load(folder / component)
    assert tuned.pipe_names == nlp.pipe_names
    assert [n for n, p in tuned.pipeline if p.files() != nlp.get_pipe(n).files()] == changed
    assert to_record(tuned("咳嗽三天，黄芩10g。"))["entities"]


@pytest.mark.parametrize(
    "kind", ["tokenizers", "architectures", "readers", "callbacks", "batchers", "scorers", "misc"]
)
def test_each_registered_name_is_a_declared_entry_point(kind, run_installed):
    [wheel] = distributions(path=[str(run_installed[1])])
    declared = {e.name: e.load() for e in wheel.entry_points.select(group=f"spacy_{kind}")}
    registered = getattr(registry, kind).get_all()
    assert declared == {k: v for k, v in registered.items() if k.startswith("tcm_spacy.")}
