"""A documented command, whose code is with its feature."""

from runpy import run_module

run_module("tcm_spacy.components.depression.training.screen", run_name="__main__")
