"""Take out the spaces that PDFs and OCR put inside words, and keep those that part two items."""

import re
from collections.abc import Iterator
from functools import cache
from itertools import accumulate, pairwise

from tcm_spacy.text.edits import Edit
from tcm_spacy.text.folding import HAN
from tcm_spacy.text.headings import listed_headings
from tcm_spacy.text.jieba import jieba, word_bounds
from tcm_spacy.text.lexicon import builtin_lexicon

_LONE_PAIR = re.compile(f" (?<=[{HAN}] )(?<![{HAN}]{{2}} ) {{0,7}}[{HAN}](?![{HAN}])")
# A stretch in which no two Chinese characters touch.
_STRETCH = re.compile(f"(?:[^{HAN}]|(?<![{HAN}])[{HAN}](?![{HAN}])){{3,}}")
_TABBED = re.compile(r"(?<![^\r\n])\S(?:\t\S){2,}+(?=\t?(?:[\r\n]|\Z))")  # a whole line
_PIECE = re.compile(r"\S+")
_HAN = re.compile(f"[{HAN}]")
_SPACED_SIGN = re.compile(f"[{HAN}] +[{HAN}](?: [,。、;?!]| ?[:】])")
_BARE_LINE = re.compile(r"(?<![^\r\n\t])[0-9. ]++(?![^\r\n\t])")
_INNER_SPACE = re.compile(f" (?<=[{HAN}] )(?=[{HAN}])")
_HAN_RUN = re.compile(f"[{HAN}]*")
_REACH = 8  # characters on each side of a space that decide on it


def tabbed_characters(text: str, folded: str) -> Iterator[Edit]:
    """Turn a tab after every character into a space, unless they spell no term, as in a table."""
    for run in _TABBED.finditer(folded) if "\t" in folded else ():
        if any(end - start > 1 for start, end, *_ in builtin_lexicon().occurrences(run[0][::2])):
            yield from ((at, at + 1, " ") for at in range(run.start() + 1, run.end(), 2))


def spaced_characters(text: str, folded: str) -> Iterator[Edit]:
    """Close up text that has a space after every character, like 否 认 高 血 压."""
    if not _LONE_PAIR.search(folded):
        return
    for stretch in _STRETCH.finditer(folded):
        if _LONE_PAIR.search(stretch[0]):
            yield from _close_up(folded, *stretch.span())


def _close_up(folded: str, start: int, end: int) -> Iterator[Edit]:
    pieces = list(_PIECE.finditer(folded, start, end))
    gaps = [folded[left.end() : right.start()] for left, right in pairwise(pieces)]
    between_han = [
        at
        for at, (left, right) in enumerate(pairwise(pieces))
        if not gaps[at].strip(" ") and _HAN.match(left[0][-1]) and _HAN.match(right[0])
    ]
    # The narrowest gap is the spacing. A wider one was a space before the text was spaced.
    spacing = min((gaps[at] for at in between_han), key=len)
    joined = "".join(
        piece[0] + (gap != spacing) * (gap.strip(" ")[:1] or " ")
        for piece, gap in zip(pieces, [*gaps, ""], strict=True)
    )
    sizes = [len(piece[0]) + (gap != spacing) for piece, gap in zip(pieces, gaps, strict=False)]
    places = list(accumulate(sizes))  # of each gap, in `joined`
    terms = builtin_lexicon().occurrences(joined)
    inside = _inside_words(joined) | {at for a, b, *_ in terms for at in range(a + 1, b)}
    narrow = [places[at] for at in between_han if gaps[at] == spacing]
    # A list of one-character names, like 芍 桂 草 姜, makes few words.
    is_spaced = 3 * len(inside.intersection(narrow)) >= len(narrow)
    is_heading = any(run in listed_headings() for run in _HAN_RUN.findall(joined))
    if not (is_spaced or is_heading or _SPACED_SIGN.search(folded, start, end)):
        return
    herbs = [term for term in terms if term[2] == "HERB"]
    between_herbs = {term[0] for term in herbs} & {term[1] for term in herbs}
    between_herbs -= {at for a, b, *_ in terms for at in range(a + 1, b)}
    splits_numbers = all(len(piece[0]) == 1 for piece in pieces)
    # Digits alone on a line may be a row of doses, so 9 6 must not become 96.
    bare = {at for line in _BARE_LINE.finditer(joined) for at in range(*line.span())}
    for (left, right), gap, place in zip(pairwise(pieces), gaps, places, strict=True):
        if gap != spacing:
            if not gap.strip(" "):
                yield left.end(), right.start(), " "
        elif place not in between_herbs and _belong_together(
            left[0], right[0], splits_numbers and place not in bare
        ):
            yield left.end(), right.start(), ""


def _belong_together(left: str, right: str, splits_numbers: bool) -> bool:
    if _HAN.match(right):
        return len(left) == 1 or not left[-1].isalpha() or not left[0].isdigit()  # not 10g 陈皮
    is_latin = left[-1].isascii() and left[-1].isalnum() and right.isascii() and right[0].isalnum()
    return splits_numbers or not is_latin or (left[-1].isdigit() and right[0].isalpha())


def _inside_words(chars: str) -> set[int]:
    return set(range(len(chars))) - word_bounds(chars)


@cache
def _pairs_in_terms() -> frozenset[str]:
    return frozenset(map("".join, pairwise("\0".join(builtin_lexicon().terms))))


def broken_words(text: str, folded: str) -> Iterator[Edit]:
    """Take a stray space out of a word, as in 否 认高血 压."""
    for space in _INNER_SPACE.finditer(folded):
        at = space.start()
        pair = folded[at - 1] + folded[at + 1]
        if pair in _pairs_in_terms() or jieba().has_word(pair):
            left = _han_run(folded[max(at - _REACH, 0) : at][::-1])[::-1]
            right = _han_run(folded[at + 1 : at + 1 + _REACH])
            before = folded[max(at - len(left) - 1, 0) : at - len(left)]
            # A space is expected after a short item, such as 三诊 (third visit) or 9克 (9 g).
            is_item = len(left) <= 3 and (
                before.isspace() or before.isdigit() or (not before and len(left) > 1)
            )
            if _breaks_a_word(left, right, only_terms=is_item):
                yield at, at + 1, ""


def _han_run(chars: str) -> str:
    found = _HAN_RUN.match(chars)
    return found[0] if found else ""


def _breaks_a_word(left: str, right: str, *, only_terms: bool) -> bool:
    """Whether a word lies across the space, made of pieces that mean nothing where they stand."""
    joined, at = left + right, len(left)
    terms = [term[:2] for term in builtin_lexicon().occurrences(joined) if term[1] - term[0] > 1]
    ends_before = any(end == at for _, end in terms)
    starts_after = any(start == at for start, _ in terms)
    if ends_before and starts_after:
        return False
    bounds = word_bounds(joined)
    across = [(start, end) for start, end in terms if start < at < end]
    if not (only_terms or at in bounds or ends_before or starts_after):
        across.append((max(b for b in bounds if b < at), min(b for b in bounds if b > at)))
    apart = word_bounds(left) | {at + bound for bound in word_bounds(right)}
    for start, end in across:
        crosses = any(a < start < b <= at or at <= a < end < b for a, b in terms)
        # In 血糖高 血压高 (high sugar, high pressure), 高 belongs to the term before it.
        is_predicate = starts_after and any(b == start for _, b in terms)
        is_term = (start, end) in terms
        has_fragment = 1 in (at - start, end - at) or (
            is_term and not ends_before and not starts_after
        )
        if has_fragment and {start, end} <= apart and not crosses and not is_predicate:
            return True
    return False
