"""Read the public corpora that tcm_intent learns from, and is measured on."""

from dataclasses import dataclass, field
from pathlib import Path

from tcm_spacy.text.tables import read_text
from tcm_spacy.training.held_out import digest
from tcm_spacy.training.rows import Row, read_rows

# CMID classes that are no intent: several questions, and undecidable.
_NOT_INTENTS = ("多问", "无法确定")


@dataclass
class Sources:
    """The texts to learn from and to measure on. Rows are {"text", "label"}.

    Statements are texts that ask nothing. `written` has queries that a language model wrote and
    labelled. `unread` has queries that must stay out of training, since they measure speed.
    """

    labelled: list[Row]
    unlabelled: list[str] = field(default_factory=list)
    paraphrases: list[tuple[str, str]] = field(default_factory=list)
    statements: list[str] = field(default_factory=list)
    test: list[Row] = field(default_factory=list)
    new_intents: list[Row] = field(default_factory=list)
    written: list[Row] = field(default_factory=list)
    unread: list[str] = field(default_factory=list)


def public_sources(corpora: Path, statements: list[str]) -> Sources:
    train, dev, unread = (
        read_rows(corpora / f"intent/kuake_qic/KUAKE-QIC_{split}.json")
        for split in ("train", "dev", "test")
    )
    pairs = [
        line.split("\t")
        for split in ("train", "dev")
        for line in read_text(corpora / f"intent/cmedqq/{split}.txt").splitlines()
    ]
    consultations = [
        row
        for path in sorted((corpora / "depression/internal_medicine").glob("*.csv"))
        for row in read_rows(path)
    ]
    # Half of CMID is unlabelled text. The other half is kept for the new-intent trials.
    cmid = read_rows(corpora / "intent/cmid/CMID.json")
    trial = [int(digest(row["originalText"]), 16) % 2 for row in cmid]
    return Sources(
        labelled=[{"text": row["query"], "label": row["label"]} for row in train],
        unlabelled=[
            *(row["originalText"] for row, kept in zip(cmid, trial, strict=True) if not kept),
            *(row[column] for row in consultations for column in ("title", "ask")),
            *(text for pair in pairs for text in pair[1:]),
        ],
        paraphrases=[(pair[1], pair[2]) for pair in pairs if pair[0] == "1"],
        statements=[
            *statements,
            *_hospital_notes(corpora),
            *(row["answer"] for row in consultations[::4]),
        ],
        test=[{"text": row["query"], "label": row["label"]} for row in dev],
        unread=[row["query"] for row in unread],
        new_intents=[
            {"text": row["originalText"], "label": label}
            for row, kept in zip(cmid, trial, strict=True)
            if kept and not (label := cmid_label(row)).endswith(_NOT_INTENTS)
        ],
    )


def cmid_label(row: Row) -> str:
    """Join the coarse and the fine class, as in 药物副作用 (drug, side effects).

    The fine name alone would not do, since some occur under several coarse classes.
    """
    return "".join(row[key][0].strip("'") for key in ("label_4class", "label_36class"))


def _hospital_notes(corpora: Path) -> list[str]:
    return [
        *(row["text"] for row in read_rows(corpora / "quantity/yidu_s4k/train.json")),
        *(
            row["input"].rpartition("。")[0]  # each closes with a question to a language model
            for row in read_rows(corpora / "syndrome/tcm_sd_500/medical_case.json")
        ),
    ]
