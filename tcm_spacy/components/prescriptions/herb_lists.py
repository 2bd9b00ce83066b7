"""Read the herbs of one list: which words make a name, and which dose and remarks each has."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import groupby

from tcm_spacy.components.prescriptions.doses import Dose
from tcm_spacy.components.prescriptions.herb_names import herbs_named
from tcm_spacy.components.prescriptions.name_spans import Span, is_prose, name_spans
from tcm_spacy.components.prescriptions.tokens import (
    AFFIX,
    BRACKET,
    DOSE,
    GAP,
    LINK,
    NAME,
    NOTE,
    PROCESSING,
    UNKNOWN,
    Kind,
    Token,
    tokens_of,
)
from tcm_spacy.components.prescriptions.words import words

_IN_A_NAME = (NAME, UNKNOWN, AFFIX, PROCESSING)
_REMARKS = (NOTE, PROCESSING)
_LONGEST_DOSED, _LONGEST_UNDOSED = 7, 5  # characters in a name that the lexicon lacks
_MARGIN = 12  # characters beyond the tagger's span, in case it has cut a name or a dose
_PIECE = re.compile(r"[^\s,、;。]+")
_GARBLED = Dose(None, None)


@dataclass(slots=True)
class Item:
    """A name in a list, with its dose and remarks. `stop` is past all of them."""

    start: int
    end: int
    stop: int
    dose: Dose | None = None
    dose_start: int = 0
    each: int = 0  # how many names share the dose through 各 (each), if they do
    remarks: list[Span] = field(default_factory=list)


def read_list(chars: str, span: Span, limits: Span, own_names: Iterable[Span] = ()) -> list[Item]:
    """The items of the list at `span`, which may reach a little further, within `limits`."""
    first, last = max(span[0] - _MARGIN // 2, limits[0]), min(span[1] + _MARGIN, limits[1])
    own = [(start - first, end - first) for start, end in own_names if first <= start < end <= last]
    tokens = tokens_of(chars[first:last], first, own)
    items = _Reader(chars, _clipped(tokens, *span)).items
    short = () if any(item.dose for item in items) else words("abbreviation")
    return [i for i in items if i.dose or i.end - i.start > 1 or chars[i.start] in short]


def _clipped(tokens: list[Token], start: int, end: int) -> list[Token]:
    """The tokens that touch the span, and the dose and remarks that directly follow it."""
    kept: list[Token] = []
    for token, following in zip(tokens, [*tokens[1:], None], strict=True):
        if token.end > start and token.start < end:
            if token.kind is UNKNOWN:
                token = token._replace(start=max(token.start, start), end=min(token.end, end))
            kept.append(token)
        elif kept and token.start == kept[-1].end:
            is_blank = token.kind is GAP and _size(token) == 1
            if _completes(kept[-1], following if is_blank else token):
                kept.append(token)
    return kept


def _completes(last: Token, token: Token | None) -> bool:
    if token is None or last.kind is GAP:
        return token is not None and token.kind is not GAP
    if token.kind is DOSE:
        return last.kind is not DOSE
    is_close = token.start == last.end
    return (token.kind is BRACKET and is_close) or (token.kind is NOTE and _size(token) > 1)


class _Reader:
    """Goes through the tokens once. `waiting` are the names since the last dose."""

    def __init__(self, chars: str, tokens: list[Token]) -> None:
        self.chars = chars
        self.items: list[Item] = []
        self.waiting: list[Item] = []
        self.each = False
        self.is_spaced = any(token.kind is GAP for token in tokens[1:-1])
        groups = [list(group) for _, group in groupby(tokens, key=_group)]
        doses: list[Token] = []
        for at, group in enumerate(groups):
            kind = group[0].kind
            if kind is DOSE:
                doses += group
            elif kind is not GAP:
                doses = self._give(doses)
                if kind is BRACKET:
                    for bracket in group:
                        self._bracket(bracket)
                else:
                    after = (g[0].kind for g in groups[at + 1 : at + 3] if g[0].kind is not GAP)
                    is_dosed = next(after, None) in (DOSE, BRACKET)
                    self._words(group, groups[at - 1][-1] if at else None, is_dosed)
        self._give(doses)
        self._check_order(tokens)

    def _text(self, token: Token) -> str:
        return self.chars[token.start : token.end]

    def _give(self, doses: list[Token]) -> list[Token]:
        """Give doses that follow one another to the names that wait for one."""
        waiting, each = self.waiting, self.each
        if not doses:
            return doses
        self.waiting, self.each = [], False
        if len(doses) > 1 and len(waiting) > 1 and not each:
            # A line of names over a line of doses. Unless the counts agree, any pairing is a guess.
            given = doses if len(doses) == len(waiting) else [doses[0]._replace(dose=_GARBLED)]
            for at, item in enumerate(waiting):
                _set_dose(item, given[at % len(given)])
        elif waiting:
            for item in waiting if each else waiting[-1:]:
                _set_dose(item, doses[0])
                item.each = len(waiting) * each
            doses = doses[1:]
        if self.items and doses and not waiting[1:] and self.items[-1].dose:
            self._restate(self.items[-1], doses[-1])
        return []

    def _restate(self, item: Item, token: Token) -> None:
        """A second dose is the new one in 10g→20g, and otherwise leaves the dose in doubt."""
        if re.search("[→>至到为成]|改", self.chars[item.stop : token.start]):
            _set_dose(item, token)
        elif item.dose and token.dose and token.dose.unit and item.dose.unit is None:
            _set_dose(item, token._replace(dose=_GARBLED))  # 1 5克 and 4。5克

    def _bracket(self, bracket: Token) -> None:
        """In 黄芩(炒，三钱) a piece that is only a dose is the dose, and the others are remarks."""
        for piece in _PIECE.finditer(self.chars, bracket.start + 1, bracket.end - 1):
            inner = tokens_of(piece[0], piece.start())
            kinds = {token.kind for token in inner}
            is_dose = DOSE in kinds and NAME not in kinds and self.waiting
            if piece[0] == "各" and self.items and not self.waiting:
                self.items[-1].each = 1
            elif is_dose:
                self.each |= "各" in piece[0]
                self._give([token for token in inner if token.dose][:1])
                self._remark(*(token for token in inner if token.kind in _REMARKS))
            elif piece[0] == "各":
                self.each = True
            else:
                self._remark(Token(*piece.span(), NOTE))
        if self.items:
            self.items[-1].stop = bracket.end

    def _remark(self, *tokens: Token) -> None:
        for token in tokens if self.items else ():
            remarks, start = self.items[-1].remarks, token.start
            if remarks and remarks[-1][1] == start:
                start = remarks.pop()[0]
            remarks.append((start, token.end))
            self.items[-1].stop = max(self.items[-1].stop, token.end)

    def _words(self, tokens: list[Token], before: Token | None, is_dosed: bool) -> None:
        """Read a run of words between doses and punctuation."""
        tokens = self._without_trailers(tokens, before)
        has_name = any(token.kind is NAME for token in tokens)
        if not has_name and is_prose(self.chars, tokens):
            self.waiting = []  # in 甘草，每服三钱 the dose is of the whole remedy
        # Before 各 (each) a lone run must be several names, even if only one of them is known.
        is_several = has_name and not self.waiting and self._text(tokens[-1]) == "各"
        leading: list[Span] = []  # remarks that stand before their herb: 先煎石膏
        for in_name, group in groupby(_without_stray_remarks(tokens), key=_may_be_in_a_name):
            run = list(group)
            longest = _LONGEST_DOSED if is_dosed else _LONGEST_UNDOSED * self.is_spaced
            if is_several and any(t.kind is UNKNOWN and _size(t) > 1 for t in run):
                longest = 0
            names = list(name_spans(self.chars, run, longest, is_dosed)) if in_name else []
            for start, end in names:
                self._add(Item(start, end, end, remarks=leading))
                leading = []
            for token in run:
                self.each |= token.kind is LINK and self._text(token)[0] in "各俱均"
                if token.kind not in _REMARKS or (names and token.start < names[-1][1]):
                    continue
                if has_name and token.start == tokens[0].start and not (before and before.dose):
                    leading.append(token[:2])
                else:
                    self._remark(token)

    def _without_trailers(self, tokens: list[Token], before: Token | None) -> list[Token]:
        """Take from the front of a run what still belongs to the herb before it."""
        if before is None:
            return tokens
        if before.dose and not before.dose.unit and tokens[0].kind is UNKNOWN:
            return tokens[_size(tokens[0]) == 1 :]  # a garbled unit
        # Where herbs run together, a comma sets off a remark: 薄荷5克，后下连翘9克.
        items = self.items
        if "," in self._text(before) and items[1:] and items[-2].stop == items[-1].start:
            while tokens and (tokens[0].kind is NOTE or _is_long_processing(tokens[0])):
                self._remark(tokens[0])
                tokens = tokens[1:]
        return tokens

    def _add(self, item: Item) -> None:
        last = self.waiting[-1] if self.waiting else None
        if last and last.end - last.start == 1 and self.chars[last.end : item.start] == "、":
            is_fused = len(herbs_named(self.chars[last.start : item.end], True)) > 1
            if is_fused:  # 赤、白芍
                last.end = last.stop = item.end
                return
        if self.each:  # 各等分 is equal parts, and no dose follows
            self.waiting = []
        self.each = False
        self.items.append(item)
        self.waiting.append(item)

    def _check_order(self, tokens: list[Token]) -> None:
        """In 10g黄芪、15g党参 each dose stands before its herb."""
        doses = [token for token in tokens if token.dose]
        if doses and self.items and doses[0].start < self.items[0].start:
            pairs = list(zip(self.items, doses, strict=False))
            if len(doses) == len(self.items) and all(d.start < item.start for item, d in pairs):
                for item, dose in pairs:
                    item.dose = dose.dose


def _size(token: Token) -> int:
    return token.end - token.start


def _is_long_processing(token: Token) -> bool:
    return token.kind is PROCESSING and _size(token) > 1


def _group(token: Token) -> Kind:
    return token.kind if token.kind in (DOSE, GAP, BRACKET) else NAME


def _may_be_in_a_name(token: Token) -> bool:
    return token.kind in _IN_A_NAME


def _without_stray_remarks(tokens: list[Token]) -> list[Token]:
    """A one-character remark or link before unknown characters is part of an unknown name."""
    return [
        token._replace(kind=UNKNOWN)
        if token.kind is NOTE and _size(token) == 1 and following and following.kind is UNKNOWN
        else token
        for token, following in zip(tokens, [*tokens[1:], None], strict=False)
    ]


def _set_dose(item: Item, token: Token) -> None:
    item.dose, item.dose_start, item.stop = token.dose, token.start, max(item.stop, token.end)
