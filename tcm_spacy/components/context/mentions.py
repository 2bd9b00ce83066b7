"""The people that a text mentions, and the part that each plays in its clause."""

import re
from collections.abc import Sequence
from enum import StrEnum
from typing import NamedTuple

from tcm_spacy.components.context.cues import PEOPLE, Found, words
from tcm_spacy.components.context.passage import ITEM

_OBJECT_OF = re.compile(f"{words('takes_object')}(?:{words('counter')})?$")
_SEES = re.compile(f"{words('sees')}(?:{words('counter')})?$")
_ACCOMPANIES = re.compile(f"们?{words('adverb')}{{0,2}}{words('accompanies')}")
_LOOKS_ON = re.compile(f"{words('adverb')}{{0,2}}{words('looks_on')}")
_FALLS_ILL = re.compile(f"们?{words('adverb')}{{0,3}}(?:{words('falls_ill')}|{ITEM})")
_OWNS = re.compile(f"(?:们?的|家的?|有)?(?:{words('counter')})?(?:好|亲|小|老|前)?")
_LISTED_WITH = re.compile(f"{words('and')}|[、跟]")
_SELF = ("writer", "patient")


class Role(StrEnum):
    SUBJECT = "subject"  # what follows is said of this person: 母亲失眠 (mother cannot sleep)
    OBJECT = "object"  # after a verb or a preposition: 照顾母亲 (cares for mother)
    COMPANION = "companion"  # brings, watches or speaks for someone else: 母亲代诉, 我问他


class Mention(NamedTuple):
    found: Found
    role: Role
    is_mine: bool  # said to be the writer's or the patient's, as in 我妈 (my mother)

    @property
    def is_other(self) -> bool:
        return self.found.cue.kind not in _SELF


def mentions_in(masked: str, cues: Sequence[Found]) -> list[Mention]:
    """Join cues that name one person, such as 我朋友的爸爸 (my friend's father), and give roles."""
    joined: list[tuple[Found, bool]] = []
    for found in cues:
        if found.cue.kind not in PEOPLE:
            continue
        if joined and _continues(masked, joined[-1][0], found):
            earlier, is_mine = joined.pop()
            # After a name, a pronoun only repeats it: 我妈她 (my mother, she).
            cue = earlier.cue if found.cue.kind == "pronoun" else found.cue
            if cue.kind == "child":
                cue = cue._replace(kind="relative")
            is_mine = is_mine or earlier.cue.kind in _SELF
            joined.append((Found(earlier.start, found.end, cue), is_mine))
        else:
            joined.append((found, found.cue.text[0] == "我" and found.cue.kind not in _SELF))
    return [Mention(found, _role(masked, found), is_mine) for found, is_mine in joined]


def _continues(masked: str, earlier: Found, later: Found) -> bool:
    if later.cue.kind in _SELF or later.start - earlier.end > 5:
        return False
    gap = masked[earlier.end : later.start]
    if later.cue.kind == "pronoun":
        return not gap and earlier.cue.kind not in _SELF
    is_listed = earlier.cue.kind not in _SELF and _LISTED_WITH.fullmatch(gap)
    return bool(is_listed or _OWNS.fullmatch(gap))


def _role(masked: str, found: Found) -> Role:
    before = max(found.start - 6, 0), found.start
    if found.cue.kind == "patient":
        return Role.SUBJECT
    # What someone is seen or heard to have is theirs: 发现孩子失眠.
    if _OBJECT_OF.search(masked, *before) and not _SEES.search(masked, *before):
        return Role.OBJECT
    onlooker = _LOOKS_ON if found.cue.kind == "writer" else _ACCOMPANIES
    return Role.COMPANION if onlooker.match(masked, found.end) else Role.SUBJECT


def falls_ill(masked: str, mention: Mention) -> bool:
    """Whether an illness, or a verb of having one, follows the mention."""
    return bool(_FALLS_ILL.match(masked, mention.found.end))
