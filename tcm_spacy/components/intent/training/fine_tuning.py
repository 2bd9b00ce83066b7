"""`tcm-spacy train intent`: fine-tune the matcher on a user's queries and intents.

The matcher compares a query with the names of the intents, so it needs no new weights for new ones.
"""

from collections import Counter
from pathlib import Path

from tcm_spacy.components.intent.component import IntentMatcher
from tcm_spacy.components.intent.gate import are_queries
from tcm_spacy.components.intent.ngrams import Ngrams
from tcm_spacy.components.intent.question import find_candidate
from tcm_spacy.components.intent.results import INTENT
from tcm_spacy.components.intent.training.calibrate import fit_temperature, fit_usual, folded
from tcm_spacy.components.intent.training.convert import split_queries
from tcm_spacy.components.intent.training.gate import fit_gate
from tcm_spacy.components.intent.training.rows import read_labelled, read_texts
from tcm_spacy.core.extras import needs
from tcm_spacy.training.fine_tuning import (
    FineTuning,
    Scores,
    check_enough,
    invented_texts,
    steps_for,
)
from tcm_spacy.training.rows import Row, write_rows

_CONFIG = Path(__file__).with_name("data") / "fine_tune.cfg"
# The old gate, which tells queries from records, is kept if it lets this share of them through.
_GATE_PASSES = 0.95
# A temperature fitted on fewer held-out queries would be noise.
_FEWEST_TO_CALIBRATE = 50


def _gate_fits(matcher: IntentMatcher, rows: list[Row]) -> bool:
    found = [candidate for row in rows if (candidate := find_candidate(row["text"]))]
    passed = are_queries(matcher.tables.get("gate"), found, Ngrams([one.asking for one in found]))
    return sum(passed) >= _GATE_PASSES * len(found)


def fine_tune_intent(
    run: FineTuning,
    data: Path,
    text_column: str = "text",
    label_column: str = "label",
    statements: Path | None = None,
) -> None:
    """Fine-tune `tcm_intent`, whose intents become those of the table.

    Args:
        run: The pipeline and the user's settings.
        data: A table of queries and their intents.
        text_column: The column of queries.
        label_column: The column of intents.
        statements: Texts that ask nothing, from which a new gate learns.
    """
    with needs("train"):
        import sklearn  # noqa: F401  It is needed after the training, which would be too late.

    matcher: IntentMatcher = run.component("tcm_intent")
    rows = read_labelled(data, text_column, label_column)
    usable = [row for row in rows if find_candidate(row["text"])]
    if len(usable) < len(rows):
        print(f"Left out {len(rows) - len(usable)} row(s): no Chinese query is in the text.")
    train, tune = split_queries(usable)
    check_enough(len(train) + len(tune), data)
    counts = Counter(row["label"] for row in train)
    if len(counts) < 2 or not tune:
        raise ValueError(f"{data} needs two intents or more, and several queries for each.")
    negatives = read_texts(statements) or invented_texts("findings")
    write_rows(run.work / "train.jsonl", train)
    write_rows(run.work / "tune.jsonl", tune)
    print("The model's intents will be:", ", ".join(f"{k} ({n})" for k, n in counts.most_common()))

    def score() -> Scores:
        found = map(INTENT.read, run.nlp.pipe(row["text"] for row in tune))
        right = [bool(x and x.label == row["label"]) for x, row in zip(found, tune, strict=True)]
        return {"accuracy": sum(right) / len(right)}

    with run.scored(score, len(tune)):
        queries = [row["text"] for row in folded(train)]
        if statements or not _gate_fits(matcher, usable):
            matcher.tables["gate"] = fit_gate(queries, [], negatives)
        matcher.cfg["labels"] = sorted(counts)
        run.train("tcm_intent", _CONFIG, steps_for(len(train), batch=48))
        if len(tune) >= _FEWEST_TO_CALIBRATE:
            matcher.cfg["temperature"] = fit_temperature(matcher, folded(tune))
        matcher.tables.update(fit_usual(matcher, queries))
        matcher.set_added(matcher.added)  # their vectors are worked out anew
