"""Make new queries from real ones, by changing what they are about and keeping how they ask."""

import random
from collections import Counter
from collections.abc import Sequence

import rjieba

from tcm_spacy.components.intent.keywords import TOPIC_LABELS
from tcm_spacy.components.intent.question import QUERY_CHARS
from tcm_spacy.text.analysis import Analysis

# A noun in fewer of the queries than this names a topic. Commoner ones, like 费用, do the asking.
_ASKING_NOUN_SHARE = 0.001


class Variations:
    """Learns topics and words from folded queries."""

    def __init__(self, queries: Sequence[str], rng: random.Random) -> None:
        self._queries, self._rng = queries, rng
        counts = Counter(word for query in queries for word in set(rjieba.cut(query)))
        common = max(3, _ASKING_NOUN_SHARE * len(queries))
        self._asking_words = {word for word, count in counts.items() if count >= common}
        self._spans: dict[str, list[tuple[int, int, str]]] = {}
        self._topics: dict[str, list[str]] = {}
        for query in queries:
            for start, end, kind in self._topic_spans(query):
                self._topics.setdefault(kind, []).append(query[start:end])
        self._any_topic = [topic for topics in self._topics.values() for topic in topics]

    def with_other_topics(self, query: str) -> str:
        """The same question about something else: 痛风怎么治 (how to treat gout) about eczema."""
        for start, end, kind in reversed(self._topic_spans(query)):
            alike = self._topics.get(kind) if self._rng.random() < 0.7 else None
            topic = self._rng.choice(alike or self._any_topic or [query[start:end]])
            query = query[:start] + topic + query[end:]
        return query[-QUERY_CHARS:]

    def altered(self, query: str) -> str:
        """A query near this one, whose intent may differ: a teacher has to label it."""
        choice = self._rng.random()
        if choice < 0.5:
            return self.with_other_topics(query)
        words = rjieba.cut(query)
        if choice < 0.65:
            return "".join(word for word in words if self._rng.random() > 0.2) or query
        opening = rjieba.cut(self._rng.choice(self._queries))
        kept = opening[: self._rng.randint(1, max(1, len(opening) * 2 // 3))]
        return "".join(kept + words[self._rng.randint(0, len(words) * 2 // 3) :])[-QUERY_CHARS:]

    def _topic_spans(self, query: str) -> list[tuple[int, int, str]]:
        if query not in self._spans:
            kinds, start = [""] * len(query), 0
            for word, tag in rjieba.tag(query):
                if tag.startswith("n") and len(word) > 1 and word not in self._asking_words:
                    kinds[start : start + len(word)] = ["NOUN"] * len(word)
                start += len(word)
            for term in Analysis(query).terms:
                if term.label in TOPIC_LABELS:
                    kinds[term.start : term.end] = [term.label] * (term.end - term.start)
            spans: list[tuple[int, int, str]] = []
            for index, kind in enumerate(kinds):
                if kind:
                    joined = spans and spans[-1][1] == index
                    spans.append((spans.pop()[0] if joined else index, index + 1, kind))
            self._spans[query] = spans
        return self._spans[query]
