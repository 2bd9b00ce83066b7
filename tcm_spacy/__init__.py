"""Structured data from Chinese and Traditional Chinese Medicine clinical text, for spaCy."""

from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any

from spacy.language import Language
from spacy.util import load_model_from_path

# These register our factories, architectures and readers with spaCy.
from tcm_spacy import components as components
from tcm_spacy import training as training
from tcm_spacy.core import encoders as encoders
from tcm_spacy.core.fields import Field as Field
from tcm_spacy.core.tables import declare_safe as declare_safe
from tcm_spacy.core.tables import table as table

if TYPE_CHECKING:
    from tcm_spacy.components.codes.user_tables import add_codes as add_codes
    from tcm_spacy.components.codes.user_tables import find_codes as find_codes
    from tcm_spacy.components.context.results import Assertion as Assertion
    from tcm_spacy.components.depression.configure import (
        configure_depression as configure_depression,
    )
    from tcm_spacy.components.intent.user_intents import add_intent as add_intent
    from tcm_spacy.components.intent.user_intents import remove_intent as remove_intent
    from tcm_spacy.components.quantities.conversion import convert_unit as convert_unit
    from tcm_spacy.components.syndrome.elements import ElementTable as ElementTable
    from tcm_spacy.components.syndrome.elements import split_syndrome as split_syndrome
    from tcm_spacy.core.record import to_record as to_record
    from tcm_spacy.core.user_terms import add_terms as add_terms
    from tcm_spacy.io.frames import extract_dataframes as extract_dataframes
    from tcm_spacy.io.frames import to_dataframes as to_dataframes
    from tcm_spacy.io.spark import spark_records as spark_records
    from tcm_spacy.io.spark import spark_tables as spark_tables
    from tcm_spacy.report.mining import mine as mine
    from tcm_spacy.report.notebook import show as show

# Imported on first use: spaCy imports this package for unrelated pipelines too.
_PUBLIC = {
    "add_codes": "tcm_spacy.components.codes.user_tables",
    "find_codes": "tcm_spacy.components.codes.user_tables",
    "Assertion": "tcm_spacy.components.context.results",
    "add_intent": "tcm_spacy.components.intent.user_intents",
    "remove_intent": "tcm_spacy.components.intent.user_intents",
    "ElementTable": "tcm_spacy.components.syndrome.elements",
    "add_terms": "tcm_spacy.core.user_terms",
    "convert_unit": "tcm_spacy.components.quantities.conversion",
    "configure_depression": "tcm_spacy.components.depression.configure",
    "split_syndrome": "tcm_spacy.components.syndrome.elements",
    "extract_dataframes": "tcm_spacy.io.frames",
    "mine": "tcm_spacy.report.mining",
    "show": "tcm_spacy.report.notebook",
    "spark_records": "tcm_spacy.io.spark",
    "spark_tables": "tcm_spacy.io.spark",
    "to_dataframes": "tcm_spacy.io.frames",
    "to_record": "tcm_spacy.core.record",
}
__all__ = ["Field", "declare_safe", "load", "table", *_PUBLIC]


def load(**overrides: Any) -> Language:
    """The trained default pipeline. `spacy.load("tcm_spacy", ...)` calls this."""
    return load_model_from_path(Path(__file__).with_name("pipeline"), **overrides)


def __getattr__(name: str) -> Any:
    if name not in _PUBLIC:
        raise AttributeError(f"module 'tcm_spacy' has no attribute {name!r}")
    return getattr(import_module(_PUBLIC[name]), name)
