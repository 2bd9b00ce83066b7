"""Which quantities the rules leave without a sure name, and what the tagger's names change."""

import re
from bisect import bisect_left, bisect_right

from tcm_spacy.components.quantities.gaps import MAX_GAP, is_filler
from tcm_spacy.components.quantities.mentions import merge_mentions
from tcm_spacy.components.quantities.names import words
from tcm_spacy.components.quantities.naming import is_prose
from tcm_spacy.components.quantities.quantity import Mention, Quantity, style_of
from tcm_spacy.text.reading import Span

_BEFORE, _AFTER, _AFTER_SIZE = 24, 8, 16
_FOLLOWS_WITHIN = 1
_NOT_IN_A_NAME = re.compile("[,。、;:()]|^[无行药饮]")
_LABELS = {"dose": "SUBSTANCE", "size": "LESION"}


def unnamed(chars: str, quantities: list[Quantity], mentions: list[Mention]) -> list[Quantity]:
    """The measures that have no sure name just before them, nor any head noun near."""
    ends = [mention.end for mention in mentions]
    found, last_end = [], 0
    for quantity in quantities:
        if quantity.kind != "measure":
            continue
        start = quantity.start
        at = bisect_right(ends, start) - 1
        name = mentions[at] if at >= 0 else None
        if name and name.sure and (name.end == start or _is_beside(chars, name.end, start)):
            settled = at == 0 or mentions[at - 1].sure or mentions[at - 1].start < last_end
        elif style_of(quantity) == "size":
            settled = any(
                m.label == "LESION" and abs(m.end - start) < MAX_GAP
                for m in mentions[max(at - 2, 0) : at + 2]
            )
        else:
            # A bare or vague number is worth a look only where a name could end just before it.
            vague = (
                quantity.dimension is not None
                or not chars[start - 2 : start].strip(" :")[-1:].isalpha()
            )
            guessed = name and _is_beside(chars, name.end, start)
            settled = start - last_end <= 1 or (quantity.needs_entity and vague and not guessed)
        if not settled:
            found.append(quantity)
        last_end = quantity.end
    return found


def _is_beside(chars: str, end: int, start: int) -> bool:
    return 0 <= start - end <= MAX_GAP and is_filler(chars[end:start])


def stretches_around(chars: str, quantities: list[Quantity]) -> list[Span]:
    """The stretches to tag for these quantities, joined where they meet."""
    stretches: list[Span] = []
    for quantity in quantities:
        start = max(0, quantity.start - _BEFORE)
        end = min(
            len(chars), quantity.end + (_AFTER_SIZE if style_of(quantity) == "size" else _AFTER)
        )
        if stretches and start <= stretches[-1][1]:
            start, last_end = stretches.pop()
            end = max(end, last_end)
        stretches.append((start, end))
    return stretches


def label_for(quantity: Quantity) -> str:
    """The label of a name that is in no lexicon, from what is measured of it."""
    return _LABELS.get(style_of(quantity), "TEST")


def with_tagged_names(
    chars: str, doubts: list[Quantity], mentions: list[Mention], tagged: list[Span]
) -> list[Mention]:
    """The rules' names, and the tagger's beside the quantities in doubt.

    The tagger may lengthen a guess. Where it shortens one, it is wrong more often than not.
    """
    guesses = {mention.end: mention for mention in mentions if not mention.sure}
    ends = [end for _, end in tagged]
    longer, new = [], []
    for quantity in doubts:
        span = _tagged_beside(chars, quantity, tagged, ends)
        if span is None or not _is_plausible(chars[span[0] : span[1]], quantity):
            continue
        guess = guesses.get(span[1])
        if guess is None:
            new.append(Mention(*span, label_for(quantity)))
        elif 0 < guess.start - span[0] <= (1 if style_of(quantity) == "dose" else _BEFORE):
            longer.append(Mention(*span, guess.label))
    if not longer and not new:
        return mentions
    return merge_mentions([m for m in mentions if m.sure], longer, list(guesses.values()), new)


def _tagged_beside(
    chars: str, quantity: Quantity, tagged: list[Span], ends: list[int]
) -> Span | None:
    before, after = bisect_right(ends, quantity.start) - 1, bisect_left(tagged, (quantity.end,))
    if before >= 0 and _is_beside(chars, ends[before], quantity.start):
        return tagged[before]
    reach = _AFTER_SIZE if style_of(quantity) == "size" else _FOLLOWS_WITHIN
    if (
        after < len(tagged)
        and tagged[after][0] - quantity.end <= reach
        and not quantity.needs_entity
    ):
        return tagged[after]
    return None


def _is_plausible(name: str, quantity: Quantity) -> bool:
    if _NOT_IN_A_NAME.search(name) or is_prose(name):
        return False
    if quantity.dimension == "ratio":  # a share is as often of people as of a test
        return name.isascii() or name.endswith(words("test ending"))
    return quantity.dimension is not None or quantity.end - quantity.start > 1
