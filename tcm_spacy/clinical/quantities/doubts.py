"""Which quantities the rules leave without a sure name, and what the tagger's names change."""

from bisect import bisect_left, bisect_right

from tcm_spacy.clinical.quantities.gaps import MAX_GAP, is_filler
from tcm_spacy.clinical.quantities.mentions import merge_mentions
from tcm_spacy.clinical.quantities.quantity import Mention, Quantity, style_of

Span = tuple[int, int]

_BEFORE, _AFTER, _AFTER_SIZE = 24, 8, 16
_FOLLOWS_WITHIN = 1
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
    """The rules' names, with the tagger's in place of the guesses beside quantities in doubt."""
    added: dict[Span, Mention] = {}
    ends = [end for _, end in tagged]
    for quantity in doubts:
        before, after = bisect_right(ends, quantity.start) - 1, bisect_left(tagged, (quantity.end,))
        reach = _AFTER_SIZE if style_of(quantity) == "size" else _FOLLOWS_WITHIN
        if before >= 0 and _is_beside(chars, ends[before], quantity.start):
            span = tagged[before]
        elif (
            after < len(tagged)
            and tagged[after][0] - quantity.end <= reach
            and not quantity.needs_entity
        ):
            span = tagged[after]
        else:
            continue
        if not any(other.start < span[1] and span[0] < other.end for other in (quantity,)):
            added[span] = Mention(*span, label_for(quantity))
    if not added:
        return mentions
    labels = {mention.end: mention.label for mention in mentions if not mention.sure}
    names = [name._replace(label=labels.get(name.end, name.label)) for name in added.values()]
    sure = [mention for mention in mentions if mention.sure]
    return merge_mentions(sure, names, [mention for mention in mentions if not mention.sure])
