"""Default settings, apart from the code that uses them so that `--help` imports little."""

MODEL = "tcm_spacy"
MATRIX_TERMS = 200
REPORT_RECORDS = 10_000
TIMEOUT = 300.0
