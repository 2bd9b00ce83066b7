"""`tcm-spacy train quantities`: fine-tune the network for names and the one for links."""

from pathlib import Path

from tcm_spacy.components.quantities.networks.scoring import score_rows
from tcm_spacy.components.quantities.training.labels import read_labelled, to_example
from tcm_spacy.training.fine_tuning import FineTuning, Scores, check_enough, held_out, steps_for
from tcm_spacy.training.rows import write_rows

_CONFIG = Path(__file__).with_name("data") / "fine_tune.cfg"
_COMPONENTS = ("tcm_quantities", "tcm_quantity_linker")


def fine_tune_quantities(run: FineTuning, data: Path) -> None:
    """Fine-tune both components on a JSON Lines file of labelled passages."""
    for name in _COMPONENTS:
        run.component(name)
    passages = list({row["text"]: row for row in read_labelled(data) if row["text"]}.values())
    check_enough(len(passages), data)
    if not any(row["quantities"] for row in passages):
        raise ValueError(f"{data} has no quantities.")
    train, dev = held_out(passages, lambda row: bool(row["quantities"]))
    write_rows(run.work / "train.jsonl", train)
    write_rows(run.work / "dev.jsonl", dev)

    def score() -> Scores:
        examples = [to_example(run.nlp, row) for row in dev]
        for example in examples:
            example.predicted = run.nlp(example.predicted)
        return {"F1 of measurements with their names": score_rows(examples)["measurements_f"]}

    with run.scored(score, len(dev)):
        for name in _COMPONENTS:
            run.train(name, _CONFIG, steps_for(len(train), batch=16))
