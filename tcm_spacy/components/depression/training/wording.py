"""The project's own paraphrases and hard negatives, and sentences made up from them."""

import random
import re
from collections.abc import Iterable
from pathlib import Path

from tcm_spacy.components.depression.results import LabelledText, PhraseLabel
from tcm_spacy.components.depression.seeds import SELF_HARM, Seeds
from tcm_spacy.text.folding import fold
from tcm_spacy.text.tables import read_text, tab_rows

DATA = Path(__file__).with_name("data")
PARAPHRASES, FRAMES = DATA / "paraphrases.tsv", DATA / "frames.tsv"
MESSAGES = DATA / "self_harm_messages.txt"
NONE = "none"
WRITTEN = "written"  # the source of the messages
_MARKED = re.compile(r"\[(.+?)\]")
# 不 before one of these may well make a symptom.
_NOT_DENIED = (NONE, "wellbeing", "healthy_habits")
_DENIAL = re.compile("[不没无未否]")
_JOINS = ("", "", "也", "还", "又", "而且", "和", "而且总是")


def read_paraphrases(path: Path, seeds: Seeds) -> dict[str, str]:
    """The class of each phrase and seed: one of the scheme's, a neighbouring one, or NONE."""
    classes: dict[str, str] = {}
    for category, phrases in tab_rows(read_text(path)):
        classes |= dict.fromkeys(fold(phrases).split("|"), category)
    return classes | {fold(seed): name for name, group in seeds.items() for seed in group}


def read_frames(path: Path) -> list[str]:
    return [frame for (line,) in tab_rows(read_text(path)) for frame in fold(line).split("|")]


def read_messages(path: Path) -> list[LabelledText]:
    """Read messages such as 我[不想活了] (I do not want to live), where brackets mark self-harm."""
    messages = []
    for message in (one for (line,) in tab_rows(read_text(path)) for one in line.split("|")):
        # Each earlier phrase has lost its two brackets.
        labels = [
            PhraseLabel(found.start() - 2 * n, found.end() - 2 * n - 2, SELF_HARM)
            for n, found in enumerate(_MARKED.finditer(message))
        ]
        messages.append(LabelledText(_MARKED.sub(r"\1", message), labels, WRITTEN))
    return messages


def hard_negatives(clauses: Iterable[LabelledText]) -> dict[str, str]:
    """The written clauses that only look like a symptom, each with the class NONE."""
    return {one.text: NONE for one in clauses if one.source == WRITTEN and not one.labels}


class Composer:
    """Makes training sentences by putting one or two phrases into a sentence pattern.

    A class with more phrases is drawn more often.
    """

    def __init__(
        self,
        classes: Iterable[tuple[str, str]],
        frames: list[str],
        seeds: Seeds,
        rng: random.Random,
    ) -> None:
        self._symptoms: dict[str, list[str]] = {category: [] for category in seeds}
        self._others: list[str] = []
        self._complaints: list[str] = []
        for phrase, category in dict.fromkeys(classes):
            if category not in seeds and category not in _NOT_DENIED:
                self._complaints.append(phrase)
            self._symptoms.get(category, self._others).append(phrase)
        self._sizes = [len(phrases) for phrases in self._symptoms.values()]
        self._frames, self._rng = frames, rng

    def __call__(self) -> LabelledText:
        rng = self._rng
        text, after = rng.choice(self._frames).split("{}") if rng.random() < 0.8 else ("", "")
        others = self._complaints if _DENIAL.search(text) else self._others
        labels = []
        for position in range(2 if rng.random() < 0.25 else 1):
            text += rng.choice(_JOINS) if position else ""
            if others and rng.random() < 0.35:
                text += rng.choice(others)
            else:
                [category] = rng.choices(list(self._symptoms), self._sizes)
                phrase = rng.choice(self._symptoms[category])
                labels.append(PhraseLabel(len(text), len(text) + len(phrase), category))
                text += phrase
        return LabelledText(text + after, labels)
