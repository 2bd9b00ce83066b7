"""Whom and what time each stretch of a text is about. This is worked out once for a text."""

import re
from bisect import bisect_right
from collections.abc import Iterable

from tcm_spacy.components.cases.results import layout_of
from tcm_spacy.components.context.cues import Cue, CueFinder, Found, words
from tcm_spacy.components.context.lists import list_end
from tcm_spacy.components.context.mentions import Mention, Role, falls_ill, mentions_in
from tcm_spacy.components.context.passage import (
    CLAUSE_END,
    ITEM,
    NEW_LINE,
    NUMBER,
    SENTENCE_END,
    passage_of,
    scope_end,
)
from tcm_spacy.components.context.posts import Post
from tcm_spacy.text.analysis import Analysis
from tcm_spacy.text.labels import labels_with

_KIND_OF_SECTION = {"家族史": "other", "按语": "general", "既往史": "past"}
_REMEDIES = ("HERB", "FORMULA")
_OF_A_CASE = frozenset({*labels_with("case_record"), "SYNDROME"})
_COMMENTARY_HEADING = re.compile(f"(?:按[语曰]?|析|体会|讨论|方解|述评) ?[:】\\]〕){NEW_LINE}]")
_EVERYDAY = re.compile(words("everyday"))
_INTRODUCES_PATIENT = re.compile(r"某|[男女]性?[, ]\d{1,3}岁")
# In an old case, 王某之母 (Mr Wang's mother) is the patient's name.
_NAMES_PATIENT = re.compile(r"(?:[某姓君氏]之?|之)$")
_NARRATOR = re.compile(words("narrator"))
_UPSETS = re.compile(words("upsets"))
_UNWELL = re.compile(f"{words('unwell')}|{ITEM}")
_HAS = re.compile(words("falls_ill"))
_DESCRIBED = re.compile(rf"{words('adverb')}{{0,2}}(?:[,:(]|{NUMBER}岁|{words('described')})")
_GOES_ON = re.compile(rf"[\s,{NEW_LINE}]*+{words('same_person')}")
_LIST_ENTRY = re.compile(rf"[\s{NEW_LINE}]*+(?:\d{{1,2}}[.、)]|\(\d{{1,2}}\)|[①-⒛•·*□☑-])")
_CONSEQUENCE = re.compile(words("consequence"))
_QUOTATION = re.compile(r"[:,]?[“\"][^”\"]{0,300}")
_UNTIL_NOW = re.compile(words("until_now"))


class Setting:
    """Answers, for any place in a text's Passage, whom it is about and whether it is past."""

    def __init__(self, known: Analysis, finder: CueFinder) -> None:
        passage = passage_of(known)
        self._chars, self._masked = passage.chars, passage.without_terms
        # For each character, the cue that holds there. A list is made only when one is needed.
        self._subjects: list[Found | None] = []
        self._pasts: list[Found | None] = []
        self._terms = passage.terms
        self.post: Post | None = None
        # Commentary needs a case to comment on. In a post it would hide the writer's own symptoms.
        is_case = _COMMENTARY_HEADING.search(self._chars) or any(
            label in _OF_A_CASE for _, label in self._terms
        )
        sections = [one for one in layout_of(known)[0] if is_case or one.name != "按语"]
        places = passage.spans_of((section.start, section.end) for section in sections)
        self._section_edges = [edge for place in places for edge in place]
        headings = [
            (Found(start, start, Cue(section.name, kind, "forward", "sentence")), end)
            for section, (start, end) in zip(sections, places, strict=True)
            if (kind := _KIND_OF_SECTION.get(section.name))
        ]
        cues = finder(self._masked)
        kinds = {found.cue.kind for found in cues} | {found.cue.kind for found, _ in headings}
        if "past" in kinds:
            self._mark_past(
                cues, [heading for heading in headings if heading[0].cue.kind == "past"]
            )
        if not kinds.isdisjoint(("other", "relative", "child", "pronoun", "anyone")):
            examined = [span[0] for span, label in passage.terms if label in ("TONGUE", "PULSE")]
            family = [found for found, _ in headings if found.cue.kind == "other"]
            self._mark_others(cues, family, examined)
        if "general" in kinds:
            self._mark_general(cues)
            for found, end in headings:
                if found.cue.kind == "general":
                    self._mark(self._subjects, found, end)

    def subject(self, start: int, end: int) -> Found | None:
        """The cue that gives a span to someone else or to nobody; None if it is the patient's."""
        marked = self._subjects[start] if self._subjects else None
        return marked or (self.post.owner(start, end) if self.post else None)

    def is_past(self, start: int) -> bool:
        return bool(self._pasts and self._pasts[start])

    def _mark(self, marks: list[Found | None], found: Found, end: int) -> None:
        if not marks:
            marks += [None] * (len(self._chars) + 1)
        marks[found.start : end] = [found] * (end - found.start)

    def _stops(self, places: Iterable[int]) -> list[int]:
        return sorted({*places, *self._section_edges, len(self._chars)})

    def _mark_past(self, cues: list[Found], headings: list[tuple[Found, int]]) -> None:
        masked = self._masked
        for heading, end in headings:
            self._mark(self._pasts, heading, end)
        timed = [found for found in cues if found.cue.kind in ("past", "now", "ongoing")]
        stops = self._stops(found.start for found in timed)
        for found in timed:
            limit = _next(stops, found.start)
            if found.cue.kind != "past":
                if self._pasts:  # a history may also say what goes on: 现服阿司匹林
                    end = scope_end(masked, found, limit)
                    self._pasts[found.start : end] = [None] * (end - found.start)
                continue
            end = scope_end(masked, found, limit)
            if found.cue.scope == "list":
                end = list_end(self._chars, masked, found, end, limit)
            if not _UNTIL_NOW.match(masked, end + masked.startswith(",", end)):
                self._mark(self._pasts, found, end)

    def _mark_general(self, cues: list[Found]) -> None:
        marked = [found for found in cues if found.cue.kind in ("general", "patient", "now")]
        stops = self._stops(found.start for found in marked)
        for found in marked:
            if found.cue.kind == "general":
                quoted = _QUOTATION.match(self._masked, found.end)
                limit = _next(stops, found.start)
                end = quoted.end() if quoted else scope_end(self._masked, found, limit)
                self._mark(self._subjects, found, end)

    def _mark_others(self, cues: list[Found], family: list[Found], examined: list[int]) -> None:
        mentions = mentions_in(self._masked, cues)
        is_record = self._is_record(mentions, examined)
        selves = [m.found.start for m in mentions if not m.is_other and m.role is Role.SUBJECT]
        returns = [*selves, *examined, *(f.start for f in cues if f.cue.kind == "now")]
        declared = [found for found in cues if found.cue.kind == "other"]
        stops = self._stops([*returns, *(found.start for found in declared)])
        for found in declared:
            if not self._closes_its_list(found):
                self._mark(self._subjects, found, self._declared_end(found, stops))
        for found in family:
            self._mark(
                self._subjects, found, self._family_end(found, _next(stops, found.start + 1))
            )
        has_writer = any(m.is_mine or m.found.cue.kind == "writer" for m in mentions)
        if not is_record and (has_writer or _EVERYDAY.search(self._chars)):
            self.post = Post(self._chars, self._masked, mentions)
            return
        # In a record, 她 (she) and 孩子 (the child) are the patient.
        kinds = ("relative",) if is_record else ("relative", "child", "pronoun", "anyone")
        relatives = [mention for mention in mentions if mention.found.cue.kind in kinds]
        if relatives and _NARRATOR.search(self._chars):
            # An old case opens with the patient as somebody's wife or son, and calls them so.
            patient, first_term = relatives[0].found, self._masked.find(ITEM)
            if patient.start < first_term:
                relatives = [one for one in relatives if one.found.cue != patient.cue]
        stops = self._stops([*returns, *(mention.found.start for mention in relatives)])
        for mention in relatives:
            end = self._relative_end(mention, _next(stops, mention.found.end - 1))
            if end > mention.found.end:
                self._mark(self._subjects, mention.found, end)

    def _is_record(self, mentions: list[Mention], examined: list[int]) -> bool:
        """Whether a clinician wrote the text about a patient, and not someone about themselves."""
        for mention in mentions:
            if self._chars.startswith(("我", "本人"), mention.found.start):
                return bool(examined)
            if self._chars.startswith(("患", "病"), mention.found.start):
                return True
        names_remedies = sum(label in _REMEDIES for _, label in self._terms) >= 2
        is_introduced = _INTRODUCES_PATIENT.search(self._chars, 0, 30)
        return bool(examined or self._section_edges or names_remedies or is_introduced)

    def _closes_its_list(self, found: Found) -> bool:
        """In 高血压家族史, (a family history of hypertension,) the cue looks only back."""
        after = self._masked[found.end : found.end + 1]
        follows_term = self._masked.endswith(ITEM, 0, found.start) and after != ":"
        return found.cue.direction == "both" and (follows_term or after in ",;。")

    def _declared_end(self, found: Found, stops: list[int]) -> int:
        return scope_end(self._masked, found, _next(stops, found.end - 1))

    def _family_end(self, heading: Found, limit: int) -> int:
        """A family history lasts to the next heading, or to a line that is no part of it."""
        masked = self._masked
        at = masked.find(NEW_LINE, heading.end, limit)
        while at >= 0:
            is_entry = masked[at - 1] in ":史" or _LIST_ENTRY.match(masked, at)
            if not (is_entry or _GOES_ON.match(masked, at)):
                return at
            at = masked.find(NEW_LINE, at + 1, limit)
        return limit

    def _relative_end(self, mention: Mention, limit: int) -> int:
        """How far a record goes on about a relative: not at all, a clause, or some sentences."""
        masked, (start, end, _) = self._masked, mention.found
        is_ill = falls_ill(masked, mention)
        names_patient = start < 12 and _NAMES_PATIENT.search(masked, 0, start)
        if names_patient or mention.role is Role.COMPANION:
            return end
        if mention.role is Role.OBJECT and not _HAS.match(masked, end):
            return end
        stop = CLAUSE_END.search(masked, end, limit)
        clause_end = stop.start() if stop else limit
        # What follows from a relative's illness or death befalls the patient: 母亲去世后失眠.
        upset = _UPSETS.search(masked, end, clause_end)
        if upset and not is_ill and not _GOES_ON.match(masked, clause_end + 1):
            return end
        is_topic = upset or _DESCRIBED.match(masked, end) or _UNWELL.search(masked, end, clause_end)
        reached = clause_end
        if mention.role is Role.SUBJECT and (is_ill or is_topic):
            reached = self._topic_end(end, limit)
        effect = _CONSEQUENCE.search(masked, end, reached)
        return effect.start() if effect else reached

    def _topic_end(self, start: int, limit: int) -> int:
        """A relative is the topic until their health is told, and then while "also" follows."""
        masked, has_finding = self._masked, False
        for stop in SENTENCE_END.finditer(masked, start, limit):
            has_finding = has_finding or bool(_UNWELL.search(masked, start, stop.start()))
            if (has_finding or stop[0] == NEW_LINE) and not _GOES_ON.match(masked, stop.end()):
                return stop.start()
            start = stop.end()
        return limit


def _next(stops: list[int], offset: int) -> int:
    """The first stop after an offset. The last stop is the end of the text."""
    return stops[min(bisect_right(stops, offset), len(stops) - 1)]
