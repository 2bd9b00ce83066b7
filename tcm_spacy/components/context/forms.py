"""Tick boxes, as in □发热 ☑咳嗽 (no fever, a cough) and 发热:□有 ☑无 (fever: no)."""

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from tcm_spacy.components.context.cues import Cue, Found, words
from tcm_spacy.components.context.passage import ITEM, NEW_LINE

_BOX_SIGNS = "□☐☑☒✓✔✅√✗✘■○●"
_ANY_BOX = re.compile(r"[□☐☑☒✓✔✅√✗✘○]|\[[ x×]?\]|\(×\)")
_EMPTY = r"[□☐]|\[ ?\]"
_TICKED = r"[□☐]? ?[✓✔√]|[☑✅]|[\[(][✓✔√][\])]"
_CROSSED = r"[✗✘]|\(×\)"
_ROW = re.compile(f"[^{NEW_LINE}。]+")
_ANSWER = re.compile(
    rf"(?P<affirmed>{words('yes')})|(?P<denied>{words('no')})|(?P<uncertain>{words('unknown')})"
)
_FIRST_WORD = re.compile(r" ?([^\s,;、/:()]*)")
_LAST_WORD = re.compile(r"([^\s,;、/:()]*) ?$")
# An old book prints □ for a lost character. A box stands at the edge of a word.
_BESIDE_ITEM = re.compile(rf"(?<![\w□])(?:{_EMPTY}) ?{ITEM}|{ITEM} ?(?:{_EMPTY})(?![\w□])")


class Ticked(NamedTuple):
    """A stretch of text whose status a box gives."""

    start: int
    end: int
    box: Found


class _Option(NamedTuple):
    box: Found  # its cue is of the kind affirmed or denied
    start: int  # of the words that go with the box
    end: int


def without_boxes(chars: str, spans: list[tuple[int, int]]) -> list[tuple[int, int]]:
    """Trim the boxes that a recogniser has taken into the edges of its spans."""
    if not _ANY_BOX.search(chars):
        return spans
    trimmed = []
    for start, end in spans:
        first = end - len(chars[start:end].lstrip(_BOX_SIGNS))
        trimmed.append((first, first + len(chars[first:end].rstrip(_BOX_SIGNS))))
    return trimmed


def read_boxes(masked: str) -> tuple[str, list[Ticked]]:
    """Return the text with a semicolon for each box and answer, and what the boxes say.

    An answer such as 无 (none) belongs to its box, and must not deny the next option.
    """
    if not _ANY_BOX.search(masked):
        return masked, []
    boxes = _box_pattern(masked)
    if not any(box["ticked"] for box in boxes.finditer(masked)) and not _BESIDE_ITEM.search(masked):
        return masked, []
    chars, ticked = list(masked), []
    for row in _ROW.finditer(masked):
        question = row.start()
        answers: list[tuple[_Option, re.Match[str]]] = []
        for option in _options(masked, list(boxes.finditer(masked, *row.span())), *row.span()):
            box = option.box
            chars[box.start : box.end] = ";" * (box.end - box.start)
            answer = _answer(masked, option)
            first = min(box.start, answer.start() if answer else option.start)
            if answers and (not answer or ITEM in masked[_end(*answers[-1]) : first]):
                ticked.append(_answered(question, answers))
                question, answers = _end(*answers[-1]), []
            if answer:
                chars[answer.start() : answer.end()] = ";" * len(answer[0])
                answers.append((option, answer))
            else:
                ticked.append(Ticked(option.start, option.end, box))
                question = max(option.end, box.end)
        if answers:
            ticked.append(_answered(question, answers))
    return "".join(chars), ticked


def _box_pattern(masked: str) -> re.Pattern[str]:
    """Some signs are boxes only beside their opposite. A cross is a tick where there is none."""
    ticked, unticked = [_TICKED], [_CROSSED, _EMPTY]
    if re.search(_TICKED, masked):
        unticked += ["☒", r"\[[x×]\]", r"\( ?\)", r"×(?![ ×]?\d)"]
    else:
        ticked += ["☒", r"\[[x×]\]"]
    if re.search(_EMPTY, masked):
        ticked.append("■")
    if "○" in masked and re.search("[●◉⊙]", masked):
        ticked.append("[●◉⊙]")
        unticked.append("○")
    return re.compile(f"(?P<ticked>{'|'.join(ticked)})|{'|'.join(unticked)}")


def _options(masked: str, boxes: list[re.Match[str]], start: int, end: int) -> Iterator[_Option]:
    """Each box with its words. They stand before the boxes if the row ends with a box."""
    if not boxes:
        return
    words_first = not masked[boxes[-1].end() : end].strip(" ,;、)")
    edges = [start, *(edge for box in boxes for edge in box.span()), end]
    gaps = list(pairwise(edges))[::2]
    for box, (first, last) in zip(boxes, gaps if words_first else gaps[1:], strict=False):
        kind = "affirmed" if box["ticked"] else "denied"
        found = Found(*box.span(), Cue(box[0], kind, "both", "next"))
        if words_first:
            word = _LAST_WORD.search(masked, max(first, last - 30), last)
        else:
            word = _FIRST_WORD.match(masked, first, last)
        assert word
        # A list such as 恶心、呕吐 (nausea, vomiting) may share one box.
        head, tail = word.span(1)
        while words_first and head - 1 > first and masked[head - 1] in f"、/{ITEM}":
            head -= 1
        while not words_first and tail < last and masked[tail] in f"、/{ITEM}":
            tail += 1
        yield _Option(found, head, tail)


def _answer(masked: str, option: _Option) -> re.Match[str] | None:
    """The yes or no that a box stands for, if it does. In 发热有☑ it touches its question."""
    label = masked[option.start : option.end]
    start = option.start
    if option.end <= option.box.start:
        start = option.end - len(label.rpartition(ITEM)[2])
    return _ANSWER.fullmatch(masked, start, option.start + len(label.rstrip("、/")))


def _end(option: _Option, answer: re.Match[str]) -> int:
    return max(option.box.end, answer.end())


def _answered(question: int, answers: list[tuple[_Option, re.Match[str]]]) -> Ticked:
    """The question takes the one answer that is ticked. Without one, it is open."""
    chosen = [(one.box, answer) for one, answer in answers if one.box.cue.kind == "affirmed"]
    first_option, first_answer = answers[0]
    box, kind = first_option.box, "uncertain"
    if len(chosen) == 1:
        box, kind = chosen[0][0], str(chosen[0][1].lastgroup)
    end = min(first_option.box.start, first_answer.start())
    return Ticked(question, end, box._replace(cue=box.cue._replace(kind=kind)))
