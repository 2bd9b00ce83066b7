"""Tell the line breaks that a writer made from those that a page's width forced."""

import re
from collections import Counter

from tcm_spacy.text.folding import HAN
from tcm_spacy.text.jieba import jieba

# A line, the blanks up to its line break, and any blanks after that.
_LINE = re.compile(r"([^\r\n]*+)(?:\r\n|[\r\n])(\s*)")
_HALF_WIDTH = re.compile(r"[0-9a-z ./%-]")
_NARROWEST_PAGE = 12  # in Chinese characters
_LONG_LINE = 20

# A list mark, an open bracket, "and", or a denial that still lacks its object.
_MUST_GO_ON = re.compile(r"(?:[、(“]|以及|否认|(?:[,;。][并亦也]?(?:无|未见|不伴)|无明显))$")
_MAY_GO_ON = re.compile(r"(?:[,伴]|(?<![未可触扪闻调缓平温])[及和与或]|[并亦]无|[并而]且|但是)$")
_CANNOT_OPEN = re.compile(r"[,、;。)”]")
_CLOSED = re.compile(r"[。!?][”)]?$")
# "History", "none" and the particles that end a spoken sentence.
_CLOSING_WORD = re.compile(r"(?:史|没有|[:;了吗呢吧啊)]|: ?无)$")
# A numbered item, a bullet, a tick box or a heading.
_OPENS_ITEM = re.compile(
    rf"\d{{1,2}}[.、)](?!\d)|\(\d{{1,2}}\)|[一二三四五六七八九十]、|[①-⒛•●■□☐☑☒【]|[{HAN}]{{2,6}}:"
)


def line_starts(folded: str) -> list[int]:
    """Return where the writer began a new line, as opposed to where a long one was wrapped.

    A text is wrapped if several of its lines stop at one width, in the middle of a sentence.
    Where the lines show no such width, the words on both sides of each break decide.
    """
    last_break = max(folded.rfind("\n"), folded.rfind("\r"))
    breaks = list(_LINE.finditer(folded, 0, last_break + 1))
    if not breaks:
        return []
    lines = [*(found[1].strip() for found in breaks), folded[last_break + 1 :].strip()]
    widths = [len(line) - len(_HALF_WIDTH.findall(line)) // 2 for line in lines]
    page = _page_width(lines, widths)
    starts = []
    for index, found in enumerate(breaks):
        has_blank_line = "\n" in found[2] or "\r" in found[2]
        width = widths[index]
        fills_page = page is not None and abs(width - page) <= 2 * _slack(page)
        is_long = width >= _LONG_LINE
        if has_blank_line or not _is_wrap(lines[index], lines[index + 1], fills_page, is_long):
            starts.append(found.end())
    return starts


def _slack(width: int) -> int:
    """How much wrapped lines differ, since punctuation and Latin words are kept whole."""
    return 1 + width // 24


def _page_width(lines: list[str], widths: list[int]) -> int | None:
    """The width at which the text is wrapped, or None if it is not."""
    unfinished = Counter(
        width
        for line, width in zip(lines[:-1], widths, strict=False)
        if width >= _NARROWEST_PAGE and not (_CLOSED.search(line[-2:]) or _closes(line))
    )
    if not unfinished:
        return None

    def lines_near(width: int) -> int:
        slack = min(_slack(width), 4)
        return sum(unfinished[other] for other in range(width - slack, width + slack + 1))

    page = max(unfinished, key=lambda width: (lines_near(width), unfinished[width]))
    wider = sum(width > page + 2 * _slack(page) for width in widths)
    # Two lines may be about as long by chance, but seldom exactly.
    is_shared = lines_near(page) >= 3 or (unfinished[page] == 2 and page >= _LONG_LINE)
    return page if is_shared and lines_near(page) > 4 * wider else None


def _closes(line: str) -> bool:
    return bool(_CLOSING_WORD.search(line[-3:]))


def _is_wrap(line: str, following: str, fills_page: bool, is_long: bool) -> bool:
    """Whether a sentence runs on over the break between two lines."""
    if not line or not following:
        return False
    tail = line[-6:]
    if _CANNOT_OPEN.match(following):
        return True
    if _OPENS_ITEM.match(following):
        return fills_page and _cuts_a_word(tail, following)
    if _MUST_GO_ON.search(tail):
        return True
    if not fills_page and not is_long:
        return False
    if _MAY_GO_ON.search(tail) or _cuts_a_word(tail, following):
        return True
    if fills_page:
        return not tail.endswith("史")
    # A writer who ends the other sentences with a full stop would have ended this one too.
    return "。" in line[:-1] and "。" in following and not _closes(line)


def _cuts_a_word(tail: str, following: str) -> bool:
    """Whether a dictionary word lies across the break."""
    reached = 0
    for word in jieba().cut(tail + following[:4], False):
        reached += len(word)
        if reached >= len(tail):
            return reached > len(tail) and not word.isascii()
    return False
