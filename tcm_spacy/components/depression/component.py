"""`tcm_depression`: symptom phrases in their classes, a stated diagnosis, a screening score."""

import json
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property, partial
from pathlib import Path
from typing import Any

import torch
from spacy.language import Language
from spacy.tokens import Doc
from spacy.training import Example
from spacy.util import load_model
from torch import Tensor

from tcm_spacy.components.context import assess
from tcm_spacy.components.depression.candidates import CandidateFinder
from tcm_spacy.components.depression.diagnosis import stated_diagnosis
from tcm_spacy.components.depression.gate import Gate, RequiredWords
from tcm_spacy.components.depression.loss import MARGIN, lesson_loss
from tcm_spacy.components.depression.matching import Encode, Matcher, PhraseMatch, Thresholds
from tcm_spacy.components.depression.results import (
    DEPRESSION,
    GOLD_PHRASES,
    LESSON,
    Depression,
    DepressionSymptom,
)
from tcm_spacy.components.depression.scoring import class_scores
from tcm_spacy.components.depression.screening import BODILY_CLASSES, screen_score
from tcm_spacy.components.depression.seeds import (
    BUILTIN_SEEDS,
    EXPLICIT_SELF_HARM,
    SELF_HARM,
    Seeds,
    load_seeds,
    self_harm_words,
)
from tcm_spacy.core.analyses import analysis
from tcm_spacy.core.encoders.sentence_encoder import SentenceEncoder
from tcm_spacy.core.pipes import TorchPipe
from tcm_spacy.core.saving import json_bytes
from tcm_spacy.text.analysis import Analysis
from tcm_spacy.text.folding import fold
from tcm_spacy.text.labels import labels_with
from tcm_spacy.text.tables import read_text

_CASE_RECORD_TERMS = labels_with("case_record")
_HOSPITAL_TERMS = ("DRUG", "LAB_TEST", "DISEASE")
_PLAIN_SELF_HARM, _CERTAIN_SELF_HARM = 0.86, 0.97
_DERIVED = ("matcher", "_finder")


class DepressionMatcher(TorchPipe):
    """Finds the phrases whose meaning is near a seed phrase, and writes `doc._.depression`.

    `cfg` holds the `seeds` in use and those that the network was trained on; the `phrases` mined
    from a corpus; the weights of the `gate`, which chooses the clauses to read, and the `triggers`
    that also let a clause through; the cosines that a match must reach (ε); and the weights of the
    screening score, `screen`.
    """

    sentence_encoder: Encode | None = None  # takes the network's place

    @property
    def labels(self) -> tuple[str, ...]:
        return tuple(self.cfg.get("seeds", ()))

    def initialize(
        self,
        get_examples: Callable[[], Iterable[Example]],
        *,
        nlp: Language | None = None,
        seeds: Path | None = None,
        phrases: Path | None = None,
        base: str | None = None,
    ) -> None:
        """Make a new network, or start from the weights of a trained one.

        Args:
            get_examples: Not used, since the classes come from the seeds.
            nlp: Not used.
            seeds: A file of classes and their seeds, in place of the built-in ten.
            phrases: A file of mined phrases, one a line, that are always candidates.
            base: The name or folder of a pipeline whose `tcm_depression` has the same sizes.
        """
        scheme = load_seeds(seeds or BUILTIN_SEEDS)
        mined = fold(read_text(phrases)).split() if phrases else []
        self.build({"seeds": scheme, "trained_seeds": scheme, "phrases": mined, "epsilon": MARGIN})
        if base:
            trained: Any = load_model(base, enable="tcm_depression").get_pipe("tcm_depression")
            self.network.load_state_dict(trained.network.state_dict())

    def build(self, cfg: dict[str, Any]) -> None:
        super().build(cfg)
        self.reconfigure()

    def reconfigure(self, **settings: Any) -> None:
        """Replace entries of `cfg`, and forget what was derived from them."""
        self.cfg = self.cfg | settings
        for name in _DERIVED:
            self.__dict__.pop(name, None)

    def __reduce__(self) -> tuple[Any, ...]:
        state = {name: value for name, value in self.__dict__.items() if name not in _DERIVED}
        return _rebuilt, (self.vocab, self.model, self.name, self.cfg, state)

    @cached_property
    def matcher(self) -> Matcher:
        encode = self.sentence_encoder or self.network.encode
        seeds: Seeds = self.cfg["seeds"]
        thresholds = Thresholds(self.cfg["epsilon"], self.cfg.get("class_epsilon", {}))
        phrases = self.cfg.get("phrases", ())
        if self.sentence_encoder:
            return Matcher(seeds, encode, thresholds, phrases=phrases)
        untrained = _phrases(seeds) - _phrases(self.cfg["trained_seeds"])
        # The gate and the triggers only know the wording of the seeds that they were made for.
        gating = {} if untrained else self.cfg
        weights, triggers = gating.get("gate", ""), gating.get("triggers", ())
        required = None
        if triggers and not weights:
            by_class = gating.get("class_triggers") or {}
            required = RequiredWords(triggers, by_class, thresholds.epsilon)
        return Matcher(
            seeds,
            encode,
            thresholds,
            phrases=phrases,
            word_runs=True,
            literal=untrained,
            explicit=EXPLICIT_SELF_HARM,
            gate=Gate(weights, triggers),
            accepts=required,
        )

    def _screen_score(self, affirmed: set[str]) -> float | None:
        screen = self.cfg.get("screen")
        if affirmed and screen and set(screen["classes"]) == set(self.labels):
            return screen_score(screen["trees"], affirmed)
        return None

    @cached_property
    def _finder(self) -> CandidateFinder:
        seeds = map(fold, _phrases(self.cfg["seeds"]))
        return CandidateFinder([*self.cfg["phrases"], *seeds], word_runs=True)

    def predict(self, docs: Sequence[Doc]) -> list[list[PhraseMatch]]:
        known = [analysis(doc) for doc in docs]
        matches = self.matcher([text.reading.chars for text in known])
        if self.sentence_encoder:
            return matches
        credible = partial(_credible, taught=self.cfg.get("triggers", ()))
        return list(map(credible, known, matches))

    def set_annotations(self, docs: Sequence[Doc], matches: list[list[PhraseMatch]]) -> None:
        for doc, found in zip(docs, matches, strict=True):
            known = analysis(doc)
            diagnosis = stated_diagnosis(known)
            if not found:
                DEPRESSION.write_plain(doc, {"symptoms": [], "stated_diagnosis": diagnosis})
                continue
            symptoms = _symptoms(known, found)
            affirmed = {symptom.category for symptom in symptoms if symptom.is_affirmed}
            result = Depression(
                symptoms,
                screen_score=self._screen_score(affirmed),
                self_harm_mentioned=any(
                    symptom.category == SELF_HARM and symptom.status != "absent"
                    for symptom in symptoms
                ),
                stated_diagnosis=diagnosis,
            )
            DEPRESSION.write(doc, result)

    def loss(self, examples: list[Example]) -> Tensor:
        # The seeds' vectors and the cached matches go stale with each update.
        self.__dict__.pop("matcher", None)
        lessons = [lesson for example in examples if (lesson := LESSON.read(example.reference))]
        if not lessons:
            raise ValueError(f"{self.name} trains on the reader tcm_spacy.DepressionLessons.v1.")
        losses = [lesson_loss(self.network, x, self.cfg["seeds"], self._finder) for x in lessons]
        return torch.stack(losses).mean()

    def score(self, examples: Iterable[Example], **kwargs: Any) -> dict[str, Any]:
        pairs = [
            (gold, DEPRESSION.read(example.predicted).affirmed)
            for example in examples
            if (gold := GOLD_PHRASES.read(example.reference))
        ]
        if not pairs:
            return dict.fromkeys(["depression_p", "depression_r", "depression_f"])
        scores = class_scores(pairs)
        return {
            "depression_p": scores.precision,
            "depression_r": scores.recall,
            "depression_f": scores.f(),
        }

    def files(self) -> dict[str, bytes]:
        if isinstance(self.sentence_encoder, SentenceEncoder):
            return {"cfg.json": json_bytes(self.cfg), **self.sentence_encoder.files()}
        return super().files()

    def restore(self, files: dict[str, bytes]) -> None:
        self.sentence_encoder = SentenceEncoder.from_files(files)
        if self.sentence_encoder:
            self.cfg = json.loads(files["cfg.json"])
        else:
            super().restore(files)
        self.reconfigure()


def _rebuilt(vocab: Any, model: Any, name: str, cfg: Any, state: Any) -> DepressionMatcher:
    pipe = DepressionMatcher(vocab, model, name)
    pipe.cfg = cfg
    pipe.__dict__.update(state)
    return pipe


def _phrases(seeds: Seeds) -> set[str]:
    return {seed for group in seeds.values() for seed in group}


def _credible(
    known: Analysis, matches: list[PhraseMatch], taught: Sequence[str]
) -> list[PhraseMatch]:
    """Drop the doubtful matches of self-harm.

    The encoder takes some unknown wording for self-harm, so a match needs a word of death or harm,
    or wording that a user has `taught` it. Medical text has such words for other reasons, so there
    it also needs a higher cosine.
    """
    doubtful = [m for m in matches if m.category == SELF_HARM and m.score < _CERTAIN_SELF_HARM]
    if not doubtful:
        return matches
    needed = _PLAIN_SELF_HARM if _is_medical(known, matches) else 0

    def has_word(match: PhraseMatch) -> bool:
        phrase = known.reading.chars[match.start : match.end]
        return bool(self_harm_words().search(phrase)) or any(one in phrase for one in taught)

    dropped = {match for match in doubtful if match.score < needed or not has_word(match)}
    return [match for match in matches if match not in dropped]


def _is_medical(known: Analysis, matches: list[PhraseMatch]) -> bool:
    """Whether the text is a case record, a hospital note, or a question about a bodily illness."""
    if sum(term.label in _CASE_RECORD_TERMS for term in known.terms) >= 2:
        return True
    terms = sum(term.label in _HOSPITAL_TERMS for term in known.terms)
    tells_of_mood = "郁" in known.folded or any(
        match.category != SELF_HARM and match.category not in BODILY_CLASSES for match in matches
    )
    return terms >= (4 if tells_of_mood else 1)


def _symptoms(known: Analysis, matches: list[PhraseMatch]) -> list[DepressionSymptom]:
    spans = [known.reading.span(match.start, match.end) for match in matches]
    assertions = assess(known, spans, prose=True)
    return [
        DepressionSymptom(
            known.text[start:end],
            start,
            end,
            match.category,
            match.score,
            match.seed,
            assertion.status,
            assertion.subject,
            assertion.cue,
        )
        for match, (start, end), assertion in zip(matches, spans, assertions, strict=True)
    ]
