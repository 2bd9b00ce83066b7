"""Cut the raw text of a book or an export into clean cases."""

import html
import re
from collections.abc import Iterator

from tcm_spacy.text.folding import HAN
from tcm_spacy.text.sentences import TYPED_FULL_STOPS

# A line at least this long that stops short of a full stop was wrapped by the typesetter.
WRAP_LENGTH = 22
# Books that do not mark where a case begins are cut at the first paragraph past this length.
CASE_LENGTH = 1200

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
# Looser than the rule behind `extract --split cases`: a wrong cut costs a corpus little, and a
# user's table a record. Stored labels point at these cases by digest, so a change orphans them.
_CASE_START = re.compile(
    r"[\[【(（]?(?:病?例|[病医验]?案)[一二三四五六七八九十\d]"  # 例四, 案1
    r"|.{1,8}?[，,.． ](?:男|女)性?[，,。.．、 \d]"  # 杨××，女，60岁
    r"|\d{1,4}[.．，].?[男女]"
    r"|某[ （男女左右]"
    rf"|[{HAN}](?:[左右]|某某?|[×xX]+|姓|氏)[ ，,。（]"
    rf"|[{HAN}]（(?:[一二三四五六七八九十廿]{{2,3}}岁?|[氏妪女左右])）"
    rf"|一(?:人|妇|男|女|儿|小儿|老|少)|[{HAN}]{{2,3}}治一"
)


def clean(text: str) -> str:
    """Text without markup, junk characters, runs of spaces or empty lines."""
    text = _JUNK.sub("", html.unescape(_MARKUP.sub("", _LINE_BREAK.sub("\n", text))))
    text = _SPACE_AT_PUNCTUATION.sub("", _SPACES.sub(" ", text))
    return "\n".join(filter(None, map(str.strip, text.split("\n"))))


def _was_wrapped(line: str, following: str) -> bool:
    if following[0] in "，。、；）)":
        return True
    if _CASE_START.match(following) or _LABEL.match(following):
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


def book_cases(book: str) -> Iterator[str]:
    """The cases of a book, with hard wraps undone and one paragraph a line."""
    for lines in _chapters(book):
        case: list[str] = []
        length = 0
        for paragraph in _paragraphs(lines):
            if case and (length > CASE_LENGTH or _CASE_START.match(paragraph)):
                yield "\n".join(case)
                case, length = [], 0
            case.append(paragraph)
            length += len(paragraph)
        if case:
            yield "\n".join(case)
