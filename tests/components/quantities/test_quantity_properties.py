import re
import sys
from re import _constants as codes
from re import _parser

import pytest
import spacy
from hypothesis import given, settings
from hypothesis import strategies as st
from spacy.tokens import Doc

from tcm_spacy.components.quantities import grammar, numbers
from tcm_spacy.components.quantities.results import MEASUREMENTS
from tcm_spacy.components.quantities.training.evaluate import link_to_nearest
from tcm_spacy.text.folding import fold
from tcm_spacy.text.numerals import read_numeral

SIGNS = [*"0123456789０５.。,，、 -~/×*^%()（）<+:\n", "10⁹", "e"]
NUMERALS = [*"零一二两三五十百千万半点"]
WORDS = [*"克g钱两分片剂天次各去加", "mm", "mmHg", "/L", "黄芪", "赤白芍", "血压", "结节", "分别"]
BLANK = spacy.blank("zh")
DIGITS = "零一二三四五六七八九"


def strings(*alphabets):
    pieces = st.sampled_from([piece for alphabet in alphabets for piece in alphabet])
    return st.lists(pieces, max_size=24).map("".join)


def read(text):
    doc = Doc(BLANK.vocab, [text], [False])
    link_to_nearest([doc])
    return MEASUREMENTS.read(doc)


def spelt(number):
    """A reference speller for 1 to 9999."""
    pairs = zip(f"{number:04}", ["千", "百", "十", ""], strict=True)
    spelling = "".join(DIGITS[int(d)] + place if d != "0" else "零" for d, place in pairs)
    return re.sub("零+", "零", spelling).strip("零")


@settings(max_examples=600)
@given(strings(SIGNS, NUMERALS, WORDS).filter(len))
def test_nothing_raises_and_offsets_hold(text):
    for row in read(text):
        assert row.text == text[row.start : row.end] != ""
        assert not (row.doubtful and row.value is not None)
        assert row.value_max is None or row.value <= row.value_max


@settings(max_examples=60)
@given(strings(SIGNS, NUMERALS, WORDS))
def test_the_trained_components_take_any_such_string(measure, text):
    assert all(row["text"] == text[row["start"] : row["end"]] for row in measure(text))


@settings(max_examples=500)
@given(strings(SIGNS, ["克", "mm", "mmHg"]))
def test_an_arabic_value_is_a_whole_number_of_the_text(text):
    """Never a piece of one, as 5 is of 4.5, nor two run together."""
    text = f"黄芪{text}克"
    folded = fold(text)
    number = r"(?<![0-9])(?<![0-9]\.)(?=({0}(?:\.[0-9]+)?(?:e[+-]?[0-9]+)?)"
    number += r"(?:10[⁹^~*e]|(?![0-9]|\.[0-9])))"
    forms = ("[0-9]+", "[0-9]+?", r"[0-9]+(?:[,\s]+[0-9]{3})+")
    found = [m for form in forms for m in re.findall(number.format(form), folded)]
    found += re.findall(r"([0-9]+\.[0-9]+?)10[⁹^~*e]", folded)
    found += re.findall(r"[芪克]([0-9]+\.\s+[0-9])克", folded)
    held = {float(re.sub(r"[,\s]", "", spelling)) for spelling in found}
    for row in read(text):
        values = row.value if isinstance(row.value, list) else [row.value, row.value_max]
        is_fraction = "/" in fold(row.text) and not isinstance(row.value, list)
        assert is_fraction or {value for value in values if value is not None} <= held


@settings(max_examples=600)
@given(strings(NUMERALS))
def test_a_chinese_value_uses_only_the_digits_that_are_written(text):
    written = {DIGITS.find(char) for char in text} | {0}
    written |= {2} if "两" in text else set()
    written |= {1} if set(text) & set("十百千两") else set()
    written |= {5} if "半" in text else set()
    for row in read(f"黄芪{text}克"):
        for value in filter(None, (row.value, row.value_max)):
            assert set(map(int, f"{value:f}".replace(".", ""))) <= written


@given(st.integers(1, 9999))
def test_chinese_integers_round_trip(number):
    assert read_numeral(spelt(number)) == number
    [row] = read(f"黄芪{spelt(number)}克")
    assert row.value == number


def calls_made(text):
    count = 0

    def tally(frame, event, argument):
        nonlocal count
        count += 1

    sys.setprofile(tally)
    try:
        read(text)
    finally:
        sys.setprofile(None)
    return count


@settings(max_examples=20)
@given(strings(SIGNS, NUMERALS, WORDS).filter(len))
def test_work_grows_linearly(piece):
    piece *= 1 + 150 // len(piece)  # longer than any stretch that a rule looks back over
    read(piece * 12)  # fills the caches
    assert calls_made(piece * 12) <= 5 * calls_made(piece * 3) + 200


def repeats(node):
    """The upper bound of each repetition in a parsed pattern."""
    if isinstance(node, tuple) and node and node[0] in (codes.MAX_REPEAT, codes.MIN_REPEAT):
        yield node[1][1]
    if isinstance(node, tuple | list | _parser.SubPattern):
        for child in node:
            yield from repeats(child)


@pytest.mark.parametrize(("pattern", "unbounded"), [(numbers._pattern(), 2), (grammar._RESULT, 0)])
def test_a_scan_does_bounded_work_at_each_character(pattern, unbounded):
    """Calls do not show backtracking. The two open repeats swallow over-long runs of digits."""
    bounds = list(repeats(_parser.parse(pattern.pattern)))
    assert len(bounds) > 10
    assert sum(bound > 20 for bound in bounds) == unbounded
