"""Whose symptom it is in someone's own account, where Chinese leaves out a known subject.

In 我妈总是哭。整夜睡不着 (my mother keeps crying; cannot sleep all night) the second sentence is
still about the mother. In 他走了,想死 (he left; want to die) it is about the writer. No word list
separates the two, so a classifier weighs the mentions around each span.
"""

import re
from bisect import bisect_left, bisect_right

from tcm_spacy.components.context.cues import Found, words
from tcm_spacy.components.context.linear import says_yes
from tcm_spacy.components.context.mentions import Mention, Role, falls_ill
from tcm_spacy.components.context.passage import ITEM, NEW_LINE, SENTENCE_END
from tcm_spacy.text.sentences import CLAUSE_ENDS

_PAUSE = re.compile(f"[{CLAUSE_ENDS}{NEW_LINE} ~…]+")
_UPSETS = re.compile(words("upsets"))
_UNWELL = re.compile(f"{words('unwell')}|{ITEM}")
_HELPS_ANOTHER = re.compile(words("helps_another"))
_ASKS_FOR_ANOTHER = re.compile(f"{words('helps_another')}|{words('asks_for_another')}")
_DIED, _OF_THE_DEAD = re.compile(words("died")), re.compile(words("of_the_dead"))
_REPORTS = re.compile(words("reports"))
_ONLY_ADVERBS = re.compile(
    f"们?(?:{words('adverb')}|{words('falls_ill')}|{words('feels')}|[的了很好想要]|{ITEM}|、)*+"
)
_DESCRIBES = re.compile("(?:倾向|想法|念头)?的")
_WRITER_IS = re.compile(f"(?:是|成了?|像)[^{CLAUSE_ENDS}]*$")
_FEARED_FOR = ("怕", "让", "担心")
_TOWARDS = re.compile("(?<![面应])对$")
_REACH = 80  # how many characters are searched for the words that the features name
_TITLE = 40  # characters at most


class Post:
    """The mentions of a text in everyday language.

    Args:
        chars: The text of a Passage.
        masked: The same, with its terms masked.
        mentions: The people in it, in order.
    """

    def __init__(self, chars: str, masked: str, mentions: list[Mention]) -> None:
        self._chars, self._masked, self._mentions = chars, masked, mentions
        self._starts = [mention.found.start for mention in mentions]
        self._others = [mention for mention in mentions if mention.is_other]
        # A writer who only asks or looks on does not take the story over.
        self._topics = [
            mention
            for mention in mentions
            if mention.role is Role.SUBJECT or (mention.is_other and mention.role is Role.COMPANION)
        ]
        self._writers = [mention.found.start for mention in self._topics if not mention.is_other]
        self._asks_for_another = bool(_ASKS_FOR_ANOTHER.search(chars))
        self._pauses = [pause.start() for pause in _PAUSE.finditer(chars)]
        self._stops = [stop.start() for stop in SENTENCE_END.finditer(chars)]

    def owner(self, start: int, end: int) -> Found | None:
        """The mention of the other person whom a span is about, or None for the writer."""
        if described := self._described(start, end):
            return described
        other = self.other_before(start)
        if other is None:
            return self._others[0].found if self._is_told_for_another(start) else None
        if self._touches(other, start) and not self._holds_writer(max(start, other.found.end), end):
            return other.found
        topic = _last_before(self._topics, start + 1)
        if topic and topic.is_other and self._has_died(topic, start):
            return None
        # 没有朋友很自卑 (has no friends and feels worthless) is not about the friends.
        is_in_clause = not _PAUSE.search(self._chars, other.found.end, start)
        if other.role is Role.OBJECT and is_in_clause and not (topic and topic.is_other):
            return None
        if not says_yes("subject", self.features(start, end)):
            return None
        return topic.found if topic and topic.is_other else other.found

    def _is_told_for_another(self, start: int) -> bool:
        """Whether an account that opens without a subject turns out to be about "her" or "him".

        The writer then appears only to ask, as in 我怎么帮她 (how can I help her).
        """
        if not (self._others and self._asks_for_another):
            return False
        if self._writers and self._writers[0] < start:
            return False
        asks = {self._clause(a.start()): a.start() for a in _HELPS_ANOTHER.finditer(self._chars)}
        writers = (one.found.start for one in self._topics if one.found.cue.kind == "writer")
        return all(at < asks.get(self._clause(at), 0) for at in writers)

    def _clause(self, offset: int) -> int:
        return bisect_left(self._pauses, offset)

    def other_before(self, start: int) -> Mention | None:
        """The last mention of someone else that begins no later than a span."""
        return _last_before(self._others, start + 1)

    def _described(self, start: int, end: int) -> Found | None:
        """The noun that a span describes, as in 想自杀的朋友 (a friend who wants to die)."""
        link = _DESCRIBES.match(self._chars, end)
        if not link or _WRITER_IS.search(self._chars, max(start - 14, 0), start):
            return None
        after = _last_before(self._others, link.end() + 1)
        if not after or after.found.start < link.end() - 1:
            return None
        # "People who" are others only where they open a clause: 自杀的人都在想什么.
        opens_clause = not self._chars[start - 1 : start].isalpha()
        is_person = after.found.cue.kind in ("relative", "child")
        return (
            after.found if is_person or (after.found.cue.text == "的人" and opens_clause) else None
        )

    def _touches(self, mention: Mention, start: int) -> bool:
        """Whether only words like "often" lie between a person and a span, or "'s" does."""
        first, end = mention.found.start, min(mention.found.end, start)
        if self._chars[end:start] == "的":
            # In 对父亲的愧疚 (guilt towards father) the feeling is the writer's.
            return not _TOWARDS.search(self._chars, max(first - 2, 0), first)
        # In 怕妈妈难过 (afraid that mother will be sad) the object is a subject too.
        is_subject = mention.role is Role.SUBJECT or self._chars.endswith(_FEARED_FOR, 0, first)
        is_near = is_subject and start - end <= 12
        # In 看见他就烦 (annoyed at the sight of him) the person is what is seen.
        is_near = is_near and not self._chars.endswith(("见", "到"), 0, first)
        return is_near and bool(_ONLY_ADVERBS.fullmatch(self._masked, end, start))

    def _has_died(self, topic: Mention, start: int) -> bool:
        """What is told after someone's death befalls the writer, unless it is how they died."""
        first = topic.found.end
        death = _DIED.search(self._chars, first, min(start, first + _REACH))
        if not death or death.start() - first > 12:
            return False
        return not _OF_THE_DEAD.search(self._chars, max(first, start - _REACH), start)

    def _holds_writer(self, start: int, end: int) -> bool:
        return "我" in self._chars[start:end].replace("自我", "")

    def features(self, start: int, end: int) -> list[str]:
        """Describe a span for the classifier. Someone else must be mentioned before it."""
        chars = self._chars
        index = bisect_right(self._starts, start)
        last = self._mentions[index - 1]
        topic = _last_before(self._topics, start + 1)
        clause = self._clause(start)
        clause_start = max(self._pauses[clause - 1] + 1 if clause else 0, start - 12)
        lead = chars[max(clause_start, min(last.found.end, start)) : start]
        who, whose = _describe(last), _describe(topic) if topic else "nobody"
        distance = self._distance(last, start)
        writers = bisect_right(self._writers, start)
        opener = self._mentions[0]
        opening = _describe(opener) if opener.found.start <= 8 else "late"
        share = round(4 * len(self._writers) / max(len(self._topics), 1))
        is_topic_other = bool(topic and topic.is_other)
        # A title or a chat message names the people who caused the trouble, and leaves out "I".
        is_title = len(chars) <= _TITLE
        features = [
            f"last={who}",
            f"last={who} {distance}",
            f"last other={last.is_other} {last.role} {distance}",
            f"last={who} then={chars[last.found.end : min(last.found.end + 1, start)]}",
            f"last={who} after={chars[last.found.start - 1 : last.found.start]}",
            f"topic={whose}",
            f"opening={opening}",
            f"writers before={min(writers, 3)}",
            f"writer's share={share}",
            f"writer's share={share} last other={last.is_other}",
            f"writer's share={share} topic other={is_topic_other}",
            f"asks for another={self._asks_for_another} topic other={is_topic_other}",
            f"opening other={opener.is_other} writers before={min(writers, 2)}",
            f"span holds writer={self._holds_writer(start, end)}",
            f"span is a term={self._masked.startswith(ITEM, start)} last other={last.is_other}",
            f"span={chars[start:end][-2:]}",
            f"is a title={is_title} last={who}",
            f"is a title={is_title} topic other={is_topic_other} {distance}",
            f"lead={lead[-2:]}",
            *(f"lead holds={lead[at : at + 2]}" for at in range(len(lead) - 1)),
        ]
        if index < len(self._mentions):
            later = self._mentions[index]
            apart = min(self._clause(later.found.start) - clause, 2)
            features.append(f"next={_describe(later)} clauses={apart} last other={last.is_other}")
        if topic and topic.is_other:
            features += self._topic_features(topic, start, opening)
        elif topic and (other := self.other_before(start)):
            # After "I took him to the doctor" or "I do not know why", the story often goes on.
            since = self._masked[max(topic.found.end, start - _REACH) : start]
            features += [
                f"writer is topic, opening={opening}",
                f"writer is topic, other {self._distance(other, start)}",
                f"writer is topic, then={chars[topic.found.end : topic.found.end + 1]}",
                f"writer is topic, reports={bool(_REPORTS.search(since))} opening={opening}",
            ]
        return [name for name in features if name.isprintable()]

    def _topic_features(self, topic: Mention, start: int, opening: str) -> list[str]:
        first = min(topic.found.end, start)
        since = self._masked[first : min(start, first + _REACH)]
        distance = self._distance(topic, start)
        upsets, unwell = bool(_UPSETS.search(since)), bool(_UNWELL.search(since))
        opens_clause = not self._chars[topic.found.start - 1 : topic.found.start].isalpha()
        acts_on_writer = "我" in since
        return [
            f"topic {distance}",
            f"topic {distance} upsets={upsets}",
            f"topic word={topic.found.cue.text}",
            f"topic mine={topic.is_mine}",
            f"topic opening={opening}",
            f"topic upsets={upsets} unwell={unwell}",
            f"topic falls ill={falls_ill(self._masked, topic)}",
            f"topic acts on writer={acts_on_writer} reports={bool(_REPORTS.search(since))}",
            f"topic opens clause={opens_clause}",
            f"topic then={self._chars[first : min(first + 2, start)]}",
            *(f"since topic={since[at : at + 2]}" for at in range(min(len(since), 16) - 1)),
        ]

    def _distance(self, mention: Mention, start: int) -> str:
        end = min(mention.found.end, start)
        clauses = self._clause(start) - self._clause(end)
        if not clauses:
            return "near in clause" if start - end <= 6 else "far in clause"
        sentences = bisect_left(self._stops, start) - bisect_left(self._stops, end)
        return f"{'near' if clauses <= 2 else 'far'} in {'text' if sentences else 'sentence'}"


def _describe(mention: Mention) -> str:
    return f"{mention.found.cue.kind} {mention.role}"


def _last_before(mentions: list[Mention], offset: int) -> Mention | None:
    index = bisect_left(mentions, offset, key=lambda mention: mention.found.start)
    return mentions[index - 1] if index else None
