"""Cut the raw text of a book or an export into clean cases."""

import html
import re
from collections.abc import Iterator
from itertools import pairwise

from tcm_spacy.core.tables import DECLARED
from tcm_spacy.text.folding import HAN
from tcm_spacy.text.sentences import TYPED_FULL_STOPS

# A line at least this long that stops short of a full stop was wrapped by the typesetter.
WRAP_LENGTH = 22

_HEADING = re.compile(r"<(篇名|目录)>|(书名|作者|朝代|年份)[:：]|#{1,6} |中医瑰宝苑")
_LINE_BREAK = re.compile(r"<br\s*/?>|</(?:p|div|tr|h\d)>|\r\n?|\|", re.IGNORECASE)
_MARKUP = re.compile(
    r"</?[A-Za-z][A-Za-z0-9]*(?: +[\w-]+=[^<>\n]{0,200})? */?>|\\x|https?://[!-~]+"
    rf"|^(?:属性|内容)：|(?<=[{HAN}])[HK]T(?=[{HAN}])",  # HT and KT stand for glyphs that GBK lacks
    re.MULTILINE,
)
_JUNK = re.compile(
    r"[\x00-\x08\x0b-\x1f\x7f\u200b-\u200f\ufeff\ufffd\ue000-\uf8ff\ud800-\udfff■□┉]"
)
_SPACES = re.compile(r"[^\S\n]+")
_SPACE_AT_PUNCTUATION = re.compile(r" (?=[，。、；：？！）])|(?<=[，。、；：？！（]) ")

_FULL_STOP = re.compile(rf"[{TYPED_FULL_STOPS}：∶:][）)”’]?$")
_DOSE_END = re.compile(r"[克g）)]$")
_HERB_LIST = re.compile(rf"(?:[{HAN}]{{1,5}} ){{4,}}[{HAN}]{{2,5}}")
_LABEL = re.compile(r"[\[【〔]|(?:[初复二三四五六七八九十]诊|处方|.?按语?)[ :：∶]|又 ")


def clean(text: str) -> str:
    """Text without markup, junk characters, runs of spaces or empty lines."""
    text = _JUNK.sub("", html.unescape(_MARKUP.sub("", _LINE_BREAK.sub("\n", text))))
    text = _SPACE_AT_PUNCTUATION.sub("", _SPACES.sub(" ", text))
    return "\n".join(filter(None, map(str.strip, text.split("\n"))))


def _was_wrapped(line: str, following: str) -> bool:
    if following[0] in "，。、；）)":
        return True
    if _LABEL.match(following):
        return False
    if len(line) <= 2:  # the tail of a word, on a line of its own
        return following[0] == "（"
    return len(line) >= WRAP_LENGTH and not (_FULL_STOP.search(line) or _HERB_LIST.fullmatch(line))


def _paragraphs(lines: list[str]) -> Iterator[str]:
    parts: list[str] = []
    for line, following in zip(lines, [*lines[1:], ""], strict=False):
        parts.append(line)
        if not following or not _was_wrapped(line, following):
            yield "".join(parts)
            parts = []
        elif _DOSE_END.search(line) and following[0].isalpha():
            parts.append(" ")


def _chapters(book: str) -> Iterator[list[str]]:
    lines: list[str] = []
    for line in clean(book).split("\n"):
        if _HEADING.match(line):
            yield lines
            lines = []
        elif line:
            lines.append(line)
    yield lines


def unwrapped(text: str) -> str:
    """Clean text with its hard wraps undone, and one paragraph a line."""
    return "\n".join(_paragraphs(clean(text).splitlines()))


def book_cases(book: str) -> Iterator[str]:
    """The cases of a book, cut where `extract --split cases` cuts them, and unwrapped."""
    for lines in _chapters(book):
        chapter = "\n".join(lines)
        bounds = [0, *DECLARED.splitters["cases"](chapter), len(chapter)]
        yield from filter(None, (unwrapped(chapter[start:end]) for start, end in pairwise(bounds)))
