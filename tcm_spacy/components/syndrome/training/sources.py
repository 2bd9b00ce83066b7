"""Readers of the public syndrome corpora. Each gives texts with what is said of their syndrome."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from tcm_spacy.components.cases.results import layout_of
from tcm_spacy.components.syndrome.findings import FINDING_LABELS
from tcm_spacy.text.analysis import Analysis
from tcm_spacy.text.tables import read_text
from tcm_spacy.training.rows import read_rows


class Named(NamedTuple):
    text: str
    name: str  # syndrome names, with the locations where a physician gave them
    possible: str = ""  # a pathogenesis: its elements may or may not be present
    disease: str = ""


_CLOSING_QUESTION = re.compile(
    r"[，, ]*(?:辩证方法以及治疗方法|请诊断|一个医生的角度进行诊断|(?:该患者)?如何治疗)？$"
)


def tcm_sd_500(folder: Path) -> Iterator[Named]:
    for row in read_rows(folder / "tcm_sd_500/medical_case.json"):
        disease = re.search("【诊断】(.*)", row["output"])
        text = _CLOSING_QUESTION.sub("", row["input"])
        yield Named(text, row["syndrome"], disease=disease[1].strip() if disease else "")


def _expert_cases(path: Path) -> Iterator[Named]:
    for row in read_rows(path):
        if "instruction" in row:
            said = dict(line.partition("：")[::2] for line in row["output"])
            possible = f"{said.get('病性', '')}，{said.get('病机', '')}"
            yield Named(row["instruction"], f"{said['证型']}，{said.get('病位', '')}", possible)


def best4sdt(folder: Path) -> Iterator[Named]:
    return _expert_cases(folder / "best4sdt/TCM_SDT.json")


def tcwmsdt(folder: Path) -> Iterator[Named]:
    return _expert_cases(folder / "tcwmsdt/TCWM-PIWEIBING.json")


def tcmeval_sdt(folder: Path) -> Iterator[Named]:
    for row in read_rows(folder / "tcmeval_sdt/Train_TCM_Data_v1.json"):
        yield Named(row["Clinical Data"], row["TCM Syndrome"], row["TCM Pathogenesis"])


_STANDARD_NUMBER = re.compile(r"^\d+(?:\.\d+)+\s*$", re.MULTILINE)
_STANDARD_ENTRY = re.compile(r"(?P<cause>.*?)临床以(?P<signs>.+?)等?为特征")


def gbt_16751_text(folder: Path) -> Iterator[Named]:
    standard = read_text(folder / "gbt_16751_text/中医临床诊疗术语证候.txt")
    for entry in _STANDARD_NUMBER.split(standard):
        name, *lines = entry.split() or [""]
        if found := _STANDARD_ENTRY.match("".join(lines)):
            yield Named(found["signs"] + "。", name, found["cause"])


_UNDER_DISEASE = re.compile(
    r"^(?:\d+[、.．] ?)?(\w{2,12})\n+[^\n。]{0,20}?[症证可]见([^\n]+)", re.MULTILINE
)
_TREATMENT = re.compile(r"治[宜法以当疗则]|方[用选]")


def tcm_sd_knowledge(folder: Path) -> Iterator[Named]:
    """Each syndrome's typical signs, and its signs under each disease that it occurs in."""
    for row in read_rows(folder / "tcm_sd_knowledge/syndrome_knowledge.json"):
        cause = re.split("[，,]以|常见于|。", row["Definition"])[0]
        yield Named(row["Typical_performance"], row["Name"], cause)
        for disease, signs in _UNDER_DISEASE.findall(row["Common_isease"]):
            yield Named(_TREATMENT.split(signs)[0], row["Name"], cause, disease)


_STATES_SYNDROME = re.compile("辨证|辩证|证属|症属|辨为|证[型候为系]")
_NAME_ENDS = re.compile("[。|]|[治法][宜以拟当用法则]|方[用选拟]|[,;][宜拟予投用当]")
_LONGEST_NAME = 40
_FEWEST_FINDINGS = 4


def stated_cases(corpus: Path) -> Iterator[Named]:
    """Unlabelled cases whose first visit states its 辨证, with the text before that line."""
    for row in read_rows(corpus):
        if not _STATES_SYNDROME.search(row["text"]):
            continue
        known = Analysis(row["text"])
        stated = next((section for section in layout_of(known)[0] if section.name == "辨证"), None)
        if stated is None or stated.start >= layout_of(known)[1][0].end:
            continue
        name = _NAME_ENDS.split(known.folded[stated.start : stated.end])[0]
        findings = sum(t.label in FINDING_LABELS and t.end <= stated.start for t in known.terms)
        # 此乃 and 此属 open any remark, and a quotation names what the patient does not have.
        plain = len(name) <= _LONGEST_NAME and not name.startswith("此") and "“" not in name
        if plain and findings >= _FEWEST_FINDINGS:
            yield Named(row["text"][: stated.start], name)
