"""`tcm-spacy train depression`: fine-tune the phrase encoder on a user's labelled texts."""

from dataclasses import asdict
from pathlib import Path

from tcm_spacy.components.depression.results import DEPRESSION, LabelledText
from tcm_spacy.components.depression.seeds import load_seeds
from tcm_spacy.components.depression.training.calibrate import COMPONENT, choose, scores_of, sweep
from tcm_spacy.components.depression.training.convert import from_own_file
from tcm_spacy.components.depression.training.texts import clauses_of
from tcm_spacy.components.depression.training.wording import DATA, FRAMES, PARAPHRASES
from tcm_spacy.training.fine_tuning import FineTuning, Scores, held_out, steps_for
from tcm_spacy.training.rows import write_rows

# A threshold chosen on fewer texts would be worse than the one that the model has.
_FEWEST_TO_CALIBRATE = 100


def fine_tune_depression(run: FineTuning, data: Path, seeds: Path | None = None) -> None:
    """Fine-tune `tcm_depression`.

    Args:
        run: The pipeline and the user's settings.
        data: JSON Lines of texts with their labelled phrases.
        seeds: A file of other classes and their seeds, in place of the pipeline's.
    """
    pipe = run.component(COMPONENT)
    if pipe.sentence_encoder:
        raise ValueError("This pipeline uses a sentence encoder, which is not fine-tuned here.")
    scheme = load_seeds(seeds) if seeds else pipe.cfg["seeds"]
    train, dev, _ = from_own_file(data)
    labels = [label for item in (*train, *dev) for label in item.labels]
    if strangers := sorted({label.category for label in labels} - set(scheme)):
        raise ValueError(
            f"{data} has the classes {', '.join(strangers)}, which have no seeds. "
            f"Give them some with --seeds, or use these: {', '.join(scheme)}."
        )
    tune: list[LabelledText] = []
    if len(train) >= 10 * _FEWEST_TO_CALIBRATE:
        train, tune = held_out(train, lambda item: True)
    write_rows(run.work / "train.jsonl", map(asdict, train))
    write_rows(run.work / "dev.jsonl", map(asdict, dev))
    lines = ("\t".join([category, *phrases]) for category, phrases in scheme.items())
    (run.work / "seeds.tsv").write_text("\n".join(lines), "utf-8")
    paths = {"seeds": run.work / "seeds.tsv", "paraphrases": PARAPHRASES, "frames": FRAMES}
    clauses = clauses_of(train)
    wording = {(x.category, c.text[x.start : x.end]) for c in clauses for x in c.labels}
    wording |= {(category, seed) for category in scheme if seeds for seed in scheme[category]}

    def score() -> Scores:
        found = scores_of(dev, [DEPRESSION.read(d) for d in run.nlp.pipe(x.text for x in dev)])
        return {"precision": found.precision, "recall": found.recall, "F1 of classes": found.f()}

    with run.scored(score, len(dev)):
        pipe.reconfigure(seeds=scheme, trained_seeds=scheme, **_triggers(pipe.cfg, wording))
        settings = {f"paths.{name}": path.as_posix() for name, path in paths.items()}
        run.train(COMPONENT, DATA / "fine_tune.cfg", steps_for(len(clauses), batch=40), settings)
        pipe.reconfigure()
        if tune:
            pipe.reconfigure(**choose(tune, sweep(run.nlp, [item.text for item in tune])))


def _triggers(cfg: dict, wording: set[tuple[str, str]]) -> dict:
    """Make the new phrases triggers, so that no clause that holds one is skipped."""

    def extended(triggers: list[str], phrases: set[str]) -> list[str]:
        lacking = {phrase for phrase in phrases if not any(t in phrase for t in triggers)}
        return sorted({*triggers, *lacking})

    if not (cfg.get("gate") or cfg.get("triggers")):
        return {}
    return {
        "triggers": extended(cfg.get("triggers", []), {phrase for _, phrase in wording}),
        "class_triggers": {
            name: extended(triggers, {phrase for category, phrase in wording if category == name})
            for name, triggers in (cfg.get("class_triggers") or {}).items()
        },
    }
