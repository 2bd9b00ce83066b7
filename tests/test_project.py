"""project.yml runs alike on every system. `make smoke` runs its steps."""

import re
import shlex
from importlib.util import find_spec
from pathlib import Path

import pytest
from weasel.util import load_project_config

ROOT = Path(__file__).parent.parent


@pytest.fixture(scope="module")
def commands():
    return load_project_config(ROOT)["commands"]


def test_windows_splits_each_line_as_other_systems_do(commands):
    lines = [line for command in commands for line in command["script"]]
    assert [x for x in lines if shlex.split(x, posix=False) != shlex.split(x)] == []


def test_filling_in_the_variables_joins_no_items_of_a_list(commands):
    def sizes(steps):
        return [len(step.get(key, ())) for step in steps for key in ("script", "deps", "outputs")]

    assert sizes(commands) == sizes(load_project_config(ROOT, interpolate=False)["commands"])


def test_each_module_and_config_that_a_step_names_exists(commands):
    script = " ".join(line for command in commands for line in command["script"])
    assert [name for name in re.findall(r"python -m (\S+)", script) if not find_spec(name)] == []
    files = re.findall(r"(?<!\S)(?:configs|benchmarks|assets/labels|tcm_spacy)/\S+", script)
    assert [file for file in files if not (ROOT / file).exists()] == []


def test_each_step_that_the_manual_names_exists(commands):
    pages = [*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md"), *ROOT.glob("components/*.md")]
    text = " ".join(page.read_text("utf-8") for page in pages if page.name != "CHANGELOG.md")
    named = set(re.findall(r"spacy project run ([a-z][\w-]+)", text))
    assert named - {command["name"] for command in commands} == {"all"}
