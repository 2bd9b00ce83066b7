"""Run the steps of project.yml offline on the samples, for two updates each.

`spacy project run smoke` calls this. Name steps as arguments to run only those.
"""

import os
import sys
from pathlib import Path

from weasel.cli.run import project_run
from weasel.util import load_project_config

ROOT = Path(__file__).parents[1]
SAMPLES = "assets/samples"
TINY_BERT = (
    f"base={SAMPLES}/tiny_bert from_scratch=true layers=1 length=32 batch_size=4 epochs=1 "
    "loaders=0 new_character_count=1 held_out_examples=16"
)
VARIABLES = {
    "runs": "runs/smoke",
    "bert": "runs/smoke/encoder",
    "sentence_encoder": "runs/smoke/encoder",
    "books": f"{SAMPLES}/case_book.txt",
    "cases_data": f"{SAMPLES}/cases.jsonl",
    "words_data": f"{SAMPLES}/words.txt",
    "ner_data": f"{SAMPLES}/entities.jsonl",
    "ner_model": "runs/smoke/ner_distilled/model-best",
    "quantities_data": f"{SAMPLES}/quantities.jsonl",
    "treebank": f"{SAMPLES}/trees.conllu",
    "syndrome_data": f"{SAMPLES}/syndrome_records.csv",
    "depression_data": f"{SAMPLES}/depression.jsonl",
    "depression_cohort": f"{SAMPLES}/depression_cohort.csv",
    "intent_data": f"{SAMPLES}/intents.csv",
    "pretrain_args": " ".join(f"--set {setting}" for setting in TINY_BERT.split()),
    "quantities_args": "--generated 40",
    "parser_args": "--components.parser.min_action_freq 1",
    "syndrome_args": "--trees 5",
    "depression_steps": 2,
    "cohort_args": "--label-column diagnosed",
    "intent_args": f"--statements {SAMPLES}/records.csv",
    "intent_teachers": 1,
    "package_build": "none",
}
NEEDS_PUBLIC_CORPORA = ["ner-hospital"]

if __name__ == "__main__":
    os.environ["SPACY_CONFIG_OVERRIDES"] = "--training.max_steps 2 --training.eval_frequency 1"
    overrides = {f"vars.{name}": value for name, value in VARIABLES.items()}
    for step in sys.argv[1:] or load_project_config(ROOT)["workflows"]["all"]:
        if step not in NEEDS_PUBLIC_CORPORA:
            project_run(ROOT, step, overrides=overrides, force=True)
