"""A saved pipeline loads whole or not at all."""

import json
import pickletools
import shutil
from pathlib import Path

import pytest
import spacy

import tcm_spacy

DEFAULT = Path(tcm_spacy.__file__).with_name("pipeline")
FILES = sorted(str(path.relative_to(DEFAULT)) for path in DEFAULT.glob("*/*"))


def load_only(folder, part):
    others = [path.name for path in DEFAULT.glob("tcm_*") if path.name != part]
    return spacy.load(folder, exclude=others)


def copy_of(part, tmp_path):
    shutil.copytree(DEFAULT, tmp_path, dirs_exist_ok=True, ignore=shutil.ignore_patterns("tcm_*"))
    shutil.copytree(DEFAULT / part, tmp_path / part, dirs_exist_ok=True)


@pytest.mark.parametrize("file", FILES)
def test_a_cut_or_missing_file_is_named(file, tmp_path):
    part, name = Path(file).parts
    copy_of(part, tmp_path)
    (tmp_path / file).write_bytes((DEFAULT / file).read_bytes()[:-1])
    with pytest.raises(ValueError, match=f"{name} is damaged"):
        load_only(tmp_path, part)
    (tmp_path / file).unlink()
    with pytest.raises(ValueError, match=f"{name} is missing"):
        load_only(tmp_path, part)


def test_a_newer_format_is_refused(tmp_path):
    copy_of("tcm_ner", tmp_path)
    manifest = tmp_path / "tcm_ner/manifest.json"
    manifest.write_text(json.dumps({**json.loads(manifest.read_text()), "format": 99}))
    with pytest.raises(ValueError, match=r"format 99.*Upgrade"):
        load_only(tmp_path, "tcm_ner")


@pytest.mark.parametrize("file", FILES)
def test_nothing_saved_is_a_pickle(file):
    content = (DEFAULT / file).read_bytes()
    assert b"data.pkl" not in content  # what torch.save writes
    with pytest.raises(ValueError):
        list(pickletools.genops(content))
