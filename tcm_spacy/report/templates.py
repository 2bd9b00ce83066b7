"""The templates under data/, and the Chinese words for our codes."""

import re
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from tcm_spacy.text.labels import CHINESE_NAMES
from tcm_spacy.text.tables import data_rows

DATA = Path(__file__).with_name("data")
_NOT_IN_XML = re.compile("[\0-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


@cache
def _words() -> dict[str, str]:
    return CHINESE_NAMES | {row[0]: row[1] for row in data_rows(DATA / "words.tsv")}


@lru_cache(maxsize=1024)
def chinese(code: str | None) -> str:
    """A code without a word, such as a user's own label, is shown as it is."""
    return _words().get(code or "", code or "")


def number(value: float | list[float] | None) -> str:
    if isinstance(value, list):
        return "、".join(map(number, value))
    return "" if value is None else f"{value:.10g}"


def amount(low: float | list[float] | None, high: float | None, unit: str | None) -> str:
    """10 g, or 3–6 g. It is empty where there is no number."""
    bounds = number(low) + (f"–{number(high)}" if high is not None else "")
    return f"{bounds} {unit or ''}".strip() if bounds else ""


def percent(share: float) -> str:
    return f"{share:.1%}"


def p_value(p: float) -> str:
    return "<0.001" if p < 0.001 else f"{p:.3f}"


def as_xml(text: str) -> str:
    """Without the control characters that no XML file may hold."""
    return _NOT_IN_XML.sub("\ufffd", text)


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=FileSystemLoader(DATA),
        autoescape=True,
        auto_reload=False,
        undefined=StrictUndefined,
        finalize=lambda value: "" if value is None else value,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters.update(zh=chinese, number=number, grouped="{:,}".format)
    environment.filters.update(percent=percent, p_value=p_value)
    environment.globals.update(amount=amount)
    return environment


def render(template: str, **values: Any) -> str:
    return _environment().get_template(template).render(values)


def stream(template: str, path: Path, **values: Any) -> None:
    """Write a page piece by piece, so that a large one is never whole in memory."""
    _environment().get_template(template).stream(values).dump(str(path), "utf-8", "replace")
