"""Parent terms, under which the many wordings of a finding can be counted together.

胃脘隐痛 (a dull pain in the upper belly) has the parent 胃痛 (stomach ache). A tongue or pulse
finding has one parent for each feature: 脉细弦 has 脉弦 (wiry) and 脉细 (thin).
"""

from collections import defaultdict
from collections.abc import Iterator
from functools import cache, lru_cache

from ahocorasick_rs import AhoCorasick, MatchKind

from tcm_spacy.text.features import FEATURED_LABELS, features_of
from tcm_spacy.text.lexicon import builtin_lexicon
from tcm_spacy.text.tables import DATA, data_rows, expand_choices

_ANY_PART, _NO_SITE, _NOTHING = "*", "", "-"


class _SymptomGrammar:
    """Reads a symptom as sites and qualities, by symptom_sites.tsv and symptom_parents.tsv."""

    def __init__(self) -> None:
        sites = data_rows(DATA / "symptom_sites.tsv")
        self._sites = {word: site for site, _, words in sites for word in expand_choices(words)}
        self._body = {site for site, kind, _ in sites if kind == "body"}
        self._parents: defaultdict[tuple[str, str], list[str]] = defaultdict(list)
        for parent, places, words in data_rows(DATA / "symptom_parents.tsv"):
            for word in expand_choices(words):
                for place in places.split() or [_NO_SITE]:
                    self._parents[place, word].append(parent)
        self._qualities = {word for _, word in self._parents}
        self._automaton = AhoCorasick(
            [*{*self._sites, *self._qualities}], MatchKind.LeftmostLongest
        )

    def parents(self, chars: str) -> Iterator[str]:
        words = self._automaton.find_matches_as_strings(chars)
        sites: list[str] = []
        follows_site = False
        for at, word in enumerate(words):
            if word in self._sites:
                # A quality applies to each site before it: 头身痛 (head and body ache).
                sites = [*sites, self._sites[word]] if follows_site else [self._sites[word]]
            follows_site = word in self._sites
            if word in self._qualities:
                # It may also stand before its site, as in 黄痰 (yellow sputum).
                later = (self._sites[other] for other in words[at + 1 :] if other in self._sites)
                ahead = self._parents.get((next(later, _NOTHING), word), [])
                found = [parent for site in sites for parent in self._at_site(site, word)]
                yield from found or ahead or self._parents.get((_NO_SITE, word), [])

    def _at_site(self, site: str, word: str) -> list[str]:
        general = self._parents.get((_ANY_PART, word), []) if site in self._body else []
        return self._parents.get((site, word)) or [name.replace("*", site) for name in general]


@cache
def _grammar() -> _SymptomGrammar:
    return _SymptomGrammar()


@cache
def listed_parents() -> frozenset[str]:
    """Every parent that the tables of symptoms can give."""
    sites = [site for site, *_ in data_rows(DATA / "symptom_sites.tsv")]
    parents = {parent for parent, *_ in data_rows(DATA / "symptom_parents.tsv")} - {_NOTHING}
    return frozenset(parent.replace("*", site) for parent in parents for site in sites)


def _symptom_parents(normal: str) -> list[str]:
    parents = [parent for parent in _grammar().parents(normal) if parent != _NOTHING]
    if parents or normal in builtin_lexicon().terms:
        return parents
    inside = [term for term in builtin_lexicon().occurrences(normal) if term[2] == "SYMPTOM"]
    longest = max(inside, key=lambda term: term[1] - term[0], default=None)
    is_denied = longest and normal.endswith(("不", "无"), 0, longest[0])
    return list(parent_terms(longest[3], "SYMPTOM")) if longest and not is_denied else []


def full_name(mention: str) -> str:
    """Return the usual name of a symptom that is written as one character: 咳嗽 (cough) for 嗽."""
    return parent_terms(mention, "SYMPTOM")[0] if len(mention) == 1 else mention


@lru_cache(maxsize=16384)
def parent_terms(normal: str, label: str) -> tuple[str, ...]:
    """Return the terms under which a finding is counted.

    Args:
        normal: The normal form of an entity.
        label: Its label. Only SYMPTOM, TONGUE and PULSE have parents.

    Returns:
        One term, or several for a compound such as 头晕头痛 (dizziness and headache).
        A finding with no known parent is its own.
    """
    if label == "SYMPTOM":
        return tuple(dict.fromkeys(_symptom_parents(normal))) or (normal,)
    if label in FEATURED_LABELS:
        return features_of(normal, label) or (normal,)
    return ()
