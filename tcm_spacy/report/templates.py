"""The templates under data/, and the Chinese words for our codes."""

from functools import cache
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from tcm_spacy.text.labels import CHINESE_NAMES
from tcm_spacy.text.tables import data_rows

DATA = Path(__file__).with_name("data")


@cache
def _words() -> dict[str, str]:
    return CHINESE_NAMES | {row[0]: row[1] for row in data_rows(DATA / "words.tsv")}


def chinese(code: str | None) -> str:
    """A code without a word, such as a user's own label, is shown as it is."""
    return _words().get(code or "", code or "")


def number(value: float | list[float] | None) -> str:
    if isinstance(value, list):
        return "、".join(map(number, value))
    return "" if value is None else f"{value:.10g}"


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=FileSystemLoader(DATA),
        autoescape=True,
        undefined=StrictUndefined,
        finalize=lambda value: "" if value is None else value,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters.update(zh=chinese, number=number, grouped="{:,}".format)
    return environment


def render(template: str, **values: Any) -> str:
    return _environment().get_template(template).render(values)
