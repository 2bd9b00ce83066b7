"""Whose symptom a phrase is where no cue in its clause says: Chinese drops a known subject."""

import re
from collections.abc import Sequence
from dataclasses import replace

from tcm_spacy.components.context.results import Assertion
from tcm_spacy.text.sentences import FULL_STOPS

REACH = 60  # how far a cue may stand from its phrase

_PERSON = (
    "儿子|女儿|孩子|父亲|母亲|爸爸|妈妈|爷爷|奶奶|哥哥|姐姐|弟弟|妹妹|丈夫|妻子|老公|老婆"
    "|[男女]友|室友|舍友|闺蜜|同学|(?<![男女])朋友|[男女]朋友|同事"
)
_WRITER = re.compile("我(?![的家]?[爸妈父母儿女孩哥姐弟妹老朋同室])|本人|患者")
_SENTENCE_END = re.compile(rf"[{FULL_STOPS}\n]")
_REPORTED = re.compile("[说骂嫌笑]我?")
# In 对父亲的愧疚 the feeling is the writer's.
_OWNER_BEFORE = re.compile(f"(?:(?<!对)(?<!对我)|(?<=[应面]对))((?:{_PERSON}|[他她])的)$")
_OWNER_INSIDE = re.compile(f"((?:{_PERSON})(?=跳楼|自杀|自残|轻生))")
_OWNER_AFTER = re.compile(
    "((?:倾向|想法|念头)?的(?:朋友|同学|室友|孩子|家人|新闻|消息|电影|报道|故事))"
)


def with_subjects(
    folded: str, spans: Sequence[tuple[int, int]], found: Sequence[Assertion]
) -> list[Assertion]:
    """In 她失眠，也吃不下 the second symptom is hers too."""
    settled: list[Assertion] = []
    topic, previous_end = None, 0
    for (start, end), assertion in zip(spans, found, strict=True):
        phrase = folded[start:end].replace("自我", "")
        if "我" in phrase:
            # 都是我的错 names its own subject, unless someone else is said to say it.
            if not _REPORTED.search(folded, max(start - 1, 0), start):
                cue = assertion.cue if assertion.reason else None
                assertion = replace(assertion, subject="patient", cue=cue)
        elif topic and assertion.subject == "patient" and _runs_on(folded, previous_end, start):
            assertion = replace(assertion, subject="other", cue=assertion.cue or topic.cue)
        topic, previous_end = assertion if assertion.subject == "other" else None, end
        # An owner has this phrase alone: in 目睹同学跳楼，整夜失眠 it is the writer who lies awake.
        if not topic and "我" not in phrase and (owner := _owner(folded, start, end)):
            assertion = replace(assertion, subject="other", cue=assertion.cue or owner[1])
        settled.append(assertion)
    return settled


def _runs_on(folded: str, first: int, last: int) -> bool:
    """Whether the subject at `first` still holds at `last`."""
    return last - first <= REACH and not any(
        mark.search(folded, first, last) for mark in (_SENTENCE_END, _WRITER)
    )


def _owner(folded: str, start: int, end: int) -> re.Match[str] | None:
    """A person whom the phrase touches. One farther back is no guide, as in 他走了，想死."""
    return (
        _OWNER_AFTER.match(folded, end)
        or _OWNER_BEFORE.search(folded, max(start - 8, 0), start)
        or _OWNER_INSIDE.match(folded, start, end)
    )
