"""The one engine that gives any span its status, subject, time and trend."""

from collections.abc import Container, Sequence
from functools import cache, cached_property
from itertools import pairwise

from tcm_spacy.components.context.cues import (
    SETTINGS,
    STATUS_OF,
    Cue,
    CueFinder,
    Found,
    builtin_cues,
)
from tcm_spacy.components.context.forms import without_boxes
from tcm_spacy.components.context.passage import CLAUSE_END, Passage, passage_of
from tcm_spacy.components.context.phrases import phrase_scopes
from tcm_spacy.components.context.results import AFFIRMED, Assertion
from tcm_spacy.components.context.scopes import Scopes
from tcm_spacy.components.context.setting import Setting
from tcm_spacy.core.span_getters import layers_of
from tcm_spacy.text.analysis import Analysis
from tcm_spacy.text.lexicon import builtin_lexicon
from tcm_spacy.text.reading import Span
from tcm_spacy.text.terms import inner_denial

_BARE = frozenset("不无未没")  # the characters with which Chinese denies


class Engine:
    """The built-in cues, and a user's own, which win where both have the same spelling."""

    def __init__(self, own_cues: Sequence[Cue] = ()) -> None:
        self._own = list(own_cues)
        # A forward cue of the setting is looked for once a text, and the others with the spans.
        self._own_near = [c for c in own_cues if c.kind not in SETTINGS or c.direction != "forward"]
        self._own_openers = tuple(c.text for c in own_cues if c.kind in ("denied", "resolved"))

    def __reduce__(self) -> tuple[type, tuple[list[Cue]]]:
        return Engine, (self._own,)

    @cached_property
    def clinical_cues(self) -> CueFinder:
        return CueFinder([*builtin_cues("context"), *self._own_near])

    @cached_property
    def _prose_cues(self) -> CueFinder:
        # In everyday writing a denial seldom reaches past the words that it touches.
        shared = [
            cue._replace(scope="next") if cue.kind == "denied" else cue
            for cue in builtin_cues("context")
            if cue.kind not in ("uncertain", "hypothetical")
        ]
        return CueFinder([*shared, *builtin_cues("prose"), *self._own_near])

    @cached_property
    def _setting_cues(self) -> CueFinder:
        own = (
            c for c in self._own if c.kind in (*SETTINGS, "pseudo") and c.direction != "backward"
        )
        return CueFinder([*builtin_cues("setting"), *own])

    def setting(self, known: Analysis) -> Setting:
        if self not in known.memo:
            known.memo[self] = Setting(known, self._setting_cues)
        return known.memo[self]

    def assess(
        self, known: Analysis, spans: Sequence[Span], apart: Container[int], prose: bool
    ) -> list[Assertion]:
        """See `context.assess`."""
        if not spans:
            return []
        if all(earlier[1] <= later[0] for earlier, later in pairwise(spans)):
            return self._assess_in_order(known, spans, apart, prose)
        found: dict[int, Assertion] = {}
        for layer in layers_of(spans):
            layer_apart = {at for at, index in enumerate(layer) if index in apart}
            layer_spans = [spans[index] for index in layer]
            assertions = self._assess_in_order(known, layer_spans, layer_apart, prose)
            found.update(zip(layer, assertions, strict=True))
        return [found[index] for index in range(len(spans))]

    def _assess_in_order(
        self, known: Analysis, spans: Sequence[Span], apart: Container[int], prose: bool
    ) -> list[Assertion]:
        passage, setting = passage_of(known), self.setting(known)
        places = passage.spans_of(spans)
        places = [
            (start if index in apart else self._past_own_cue(passage, start, end, prose), end)
            for index, (start, end) in enumerate(without_boxes(passage.chars, places))
        ]
        indices: Sequence[int] = range(len(places))
        if prose:
            scopes, indices = phrase_scopes(passage, places, self._prose_cues)
        else:
            scopes = Scopes(passage.chars, places, apart, self.clinical_cues)
        assertions = []
        for index, (start, end) in zip(indices, places, strict=True):
            status, trend = scopes.statuses.get(index), scopes.trends.get(index)
            subject = scopes.subjects.get(index) or setting.subject(start, end)
            time = scopes.times.get(index)
            is_past = time.cue.kind == "past" if time else setting.is_past(start)
            if status or trend or subject or is_past:
                assertions.append(_combine(passage, status, subject, trend, is_past))
            else:
                assertions.append(AFFIRMED)
        return assertions

    def _past_own_cue(self, passage: Passage, start: int, end: int, prose: bool) -> int:
        """A span may take its cue in, as 无压痛 (no tenderness) does. A term such as 无汗 stays."""
        mention = passage.chars[start:end]
        if mention.startswith(self._own_openers):
            cue = max(filter(mention.startswith, self._own_openers), key=len)
            return start + len(cue) if len(cue) < len(mention) else start
        if prose or _BARE.isdisjoint(mention):
            return start
        if inner := inner_denial(mention):
            return start + inner[1]
        if mention[0] in "无未" and mention not in builtin_lexicon().terms:
            for found in self.clinical_cues(mention[:6])[:1]:
                is_denial = found.cue.kind == "denied" and found.end + 2 <= len(mention)
                if found.start == 0 and is_denial:
                    return start + found.end
        return start

    def denials(self, known: Analysis) -> list[int]:
        """See `context.denials`."""
        passage = passage_of(known)
        masked = passage.without_terms
        return [
            passage.in_reading(found.start)
            for found in self.clinical_cues(masked)
            if found.cue.kind in ("denied", "resolved")
            and found.cue.direction != "backward"
            # The bare 不 is part of the next word, as in 不渴 (not thirsty).
            and found.cue.text not in "不非"
            and not CLAUSE_END.match(masked, found.end)
        ]


@cache
def _builtin_engine() -> Engine:
    return Engine()


def use_engine(known: Analysis, engine: Engine) -> None:
    """Make every later question about this text go to an engine with a user's cues."""
    known.memo[Engine] = engine


def engine_for(known: Analysis) -> Engine:
    return known.memo.get(Engine) or _builtin_engine()


def engine_with(own_cues: Sequence[Cue]) -> Engine:
    return Engine(own_cues) if own_cues else _builtin_engine()


def _combine(
    passage: Passage, status: Found | None, subject: Found | None, trend: Found | None, past: bool
) -> Assertion:
    reason = status.cue.kind if status and status.cue.kind in STATUS_OF else None
    whose = subject.cue.kind if subject else "patient"
    change = trend.cue.kind if trend and not reason else None
    evidence = (status if reason else None) or subject or (trend if change else None)
    return Assertion(
        STATUS_OF[reason] if reason else "present",
        whose if whose in ("patient", "general") else "other",
        # A section's name is the cue for all that is in the section.
        (passage.typed(evidence) if evidence.end > evidence.start else evidence.cue.text)
        if evidence
        else None,
        reason,
        "past" if past else "current",
        change,
    )
