"""Find the terms of the lexicon and of the tongue and pulse grammar, and settle their overlaps."""

import re
from collections.abc import Iterable
from functools import cache, lru_cache
from operator import itemgetter

from tcm_spacy.text import drugs, herbs, tongue_pulse
from tcm_spacy.text.features import FEATURED_LABELS, in_fixed_order
from tcm_spacy.text.folding import fold
from tcm_spacy.text.jieba import jieba
from tcm_spacy.text.lexicon import Lexicon, Match, Term, builtin_lexicon, lexicon_from
from tcm_spacy.text.parents import full_name
from tcm_spacy.text.word_lists import WordLists, installed

_Candidate = tuple[int, int, str, str]
_INNER_DENIAL = re.compile(
    "(?:无|未见|没有|未诉|未感|未出现)(?:明显)?"
    "|(?P<single>已?不(?=[痛疼胀肿咳渴苦干痒红呕吐晕泻满麻]+$))"
)


class TermFinder:
    """Finds built-in terms and a user's own. It never changes, so pipelines can share it.

    Args:
        user_terms: A user's terms. One without a normal form takes the built-in one, if any.
        lists: The word lists to use. By default they are the installed ones.
    """

    def __init__(self, user_terms: Iterable[Term] = (), lists: WordLists | None = None) -> None:
        self._lists = lists or installed()
        self.builtin = lexicon_from(self._lists.only("lexicon/"))
        self._affix_edges = herbs.affix_edges(self._lists)
        self.user = Lexicon(
            Term(text, label, normal or self._builtin_normal(fold(text), label) or text)
            for text, label, normal in user_terms
        )
        self.normal_form = lru_cache(maxsize=16384)(self._normal_form)

    def __reduce__(self) -> tuple[object, tuple[list[Term]]]:
        return finder_for, (list(self.user.terms.values()),)

    def find(self, chars: str) -> list[Match]:
        """Return the terms in the `chars` of a Reading, in order and without overlaps."""
        candidates = self.builtin.occurrences(chars)
        candidates += [
            (start, end, label, self._listed_form(chars[start:end], label))
            for start, end, label in tongue_pulse.findings(chars)
        ]
        own = self.user.occurrences(chars) if self.user else []
        if not candidates and not own:
            return []
        chosen = _best_cover(own + candidates, set(own))
        before_herb, after_herb = self._affix_edges
        matches: list[Match] = []
        floor = 0
        ceilings = [candidate[0] for candidate in chosen[1:]] + [len(chars)]
        for (start, end, label, normal), ceiling in zip(chosen, ceilings, strict=False):
            if label == "HERB" and (
                (floor < start and chars[start - 1] in before_herb)
                or (end < ceiling and chars[end] in after_herb)
            ):
                start, end = herbs.widen(chars, start, end, floor, ceiling, self._lists)
            if (
                (end - start == 1 or (end - start == 2 and floor < start and end < ceiling))
                and chars[start:end] not in self.user.terms
                and _is_accident(chars, start, end)
            ):
                continue
            matches.append(Match(start, end, label, normal))
            floor = end
        return matches

    def _normal_form(self, chars: str, label: str) -> str:
        """Return the standard name for a folded mention, or the mention where none is known."""
        normal = self._listed_form(chars, label)
        if chars in self.user.terms:
            return normal
        if label == "DISEASE" and self._names_a_tcm_disease(chars):
            return chars
        if label == "SYMPTOM" and normal not in self.builtin.terms:
            plain = _ADVERBS.sub("", normal)
            if len(plain) == 1 or plain in self.builtin.terms:
                return full_name(self._listed_form(plain, label))
        return in_fixed_order(normal, label) if label in FEATURED_LABELS else normal

    def _names_a_tcm_disease(self, chars: str) -> bool:
        """Whether a symptom's word is also a diagnosis, which the lexicon lists with 病 after it.

        As a diagnosis, 泄泻 (diarrhoea) keeps its name, and does not become the symptom 腹泻.
        """
        found = (self.builtin.terms.get(spelling) for spelling in (chars, f"{chars}病"))
        return [term and term.label for term in found] == ["SYMPTOM", "DISEASE"]

    def _listed_form(self, chars: str, label: str) -> str:
        """The normal form that `find` gives. Trained models read it, so it must not change."""
        term = self.user.terms.get(chars)
        if term and term.label == label:
            return term.normal
        return self._builtin_normal(chars, label) or chars

    def _builtin_normal(self, chars: str, label: str) -> str | None:
        term = self.builtin.terms.get(chars)
        if term and (term.label == label or {term.label, label} in _ALIKE):
            return term.normal
        if label in ("HERB", "FORMULA") and (spelt := chars.translate(_NO_BRACKETS)) != chars:
            # Editors complete a shortened name in brackets, as in (黄)连 for 黄连.
            return self._builtin_normal(spelt, label)
        if label == "DRUG":
            return drugs.standard_name(chars, self.builtin)
        if label == "HERB":
            name = herbs.parse_herb(chars, self.builtin, self._lists)
            return name.normal if name else None
        plain = chars
        if label in FEATURED_LABELS:
            plain = tongue_pulse.plain_finding(chars)
        elif label == "SYNDROME" and len(chars) > 3 and chars.endswith(("证", "型")):
            plain = chars[:-1]
        elif label == "SYMPTOM" and (cue := inner_denial(chars, self.builtin)):
            plain = chars[: cue[0]] + chars[cue[1] :]
        return (self._builtin_normal(plain, label) or plain) if plain != chars else None


# "Still", "also" and words of degree: 咽喉仍痛 is 咽痛, and 嗽甚 is 咳嗽.
_ADVERBS = re.compile("依然|仍然|[仍亦尚又更略稍颇]|(?<!不)甚")
_NO_BRACKETS = str.maketrans("", "", "()")
# The same word may have either label of a pair, depending on its context.
_ALIKE = ({"SYMPTOM", "DISEASE"}, {"PRINCIPLE", "EFFICACY"})


def _best_cover(candidates: list[_Candidate], favoured: set[_Candidate]) -> list[_Candidate]:
    """The candidates that cover most characters in fewest terms, a user's terms first.

    A user's term still yields to a longer term that holds it, as the herb 大黄 does to the
    formula 大黄䗪虫丸.
    """
    candidates.sort(key=itemgetter(1))
    # Each step is (end, score, candidate, the step before): the best cover up to that end.
    steps: list[tuple] = [(0, 0, None, None)]
    for candidate in _without_crossing(candidates, favoured) if favoured else candidates:
        start, end = candidate[0], candidate[1]
        back = -1
        while steps[back][0] > start:
            back -= 1
        score = steps[back][1] + 8 * (end - start) - 1
        # Of two equal covers the later wins, so 无尿频 is 无|尿频 (no frequent urination), and
        # not 无尿|频 (anuria, often).
        last = steps[-1]
        if score > last[1] or (score == last[1] and end > last[0]):
            steps.append((end, score, candidate, steps[back]))
    chosen = []
    step = steps[-1]
    while step[2]:
        chosen.append(step[2])
        step = step[3]
    return chosen[::-1]


def _without_crossing(candidates: list[_Candidate], favoured: set[_Candidate]) -> list[_Candidate]:
    inside = {at for start, end, *_ in favoured for at in range(start + 1, end)}
    return [c for c in candidates if c in favoured or inside.isdisjoint(c[:2])]


def _is_accident(chars: str, start: int, end: int) -> bool:
    """Whether a short match is only pieces of ordinary words.

    For example, 人参 (ginseng) is no herb in 病人|参加 (the patient takes part).
    """
    has_word = jieba().has_word
    ends_a_word = start > 0 and has_word(chars[start - 1 : start + 1])
    if end - start == 1:
        return ends_a_word or chars[end : end + 1].isalpha()
    return (
        ends_a_word
        and has_word(chars[end - 1 : end + 1])
        and chars[start:end] not in jieba().cut(chars[start - 1 : end + 1], False)
    )


def inner_denial(mention: str, lexicon: Lexicon | None = None) -> tuple[int, int] | None:
    """Return the span of a denial inside a folded mention, or None if it has none.

    腹不痛 (the belly does not hurt) denies its symptom. 下肢无力 (weak legs) denies nothing.
    """
    cue = _INNER_DENIAL.search(mention)
    terms = (lexicon or builtin_lexicon()).terms
    if cue is None or mention in terms:
        return None
    rest = terms.get(mention[cue.end() :])
    return cue.span() if cue["single"] or (rest and rest.label == "SYMPTOM") else None


@lru_cache(maxsize=8)
def _finder(term_lists: WordLists) -> TermFinder:
    return TermFinder(lists=term_lists)


@lru_cache(maxsize=16)
def finder_from(lists: WordLists) -> TermFinder:
    """Word lists with the same terms share one finder, so a text is searched only once."""
    return _finder(lists.only("lexicon/", "herb_affixes"))


@cache
def builtin_finder() -> TermFinder:
    return finder_from(installed())


def finder_for(user_terms: Iterable[Iterable[str]]) -> TermFinder:
    """Return a finder with a user's saved terms, or the shared finder if there are none."""
    terms = [Term(*term) for term in user_terms]
    return TermFinder(terms) if terms else builtin_finder()
